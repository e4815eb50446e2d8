import agentsite.client.dump
from agentsite.management.client_command import ClientCommand


class Command(ClientCommand):
    client = agentsite.client.dump
    help = client.HELP
