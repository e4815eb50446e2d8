import agentsite.client.eval
from agentsite.management.client_command import ClientCommand


class Command(ClientCommand):
    client = agentsite.client.eval
    help = client.HELP
