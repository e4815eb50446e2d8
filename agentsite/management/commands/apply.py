import agentsite.client.apply
from agentsite.management.client_command import ClientCommand


class Command(ClientCommand):
    client = agentsite.client.apply
    help = client.HELP
