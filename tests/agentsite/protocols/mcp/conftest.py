import pytest

from tests.agentsite.protocols.mcp.clients import NEWEST


@pytest.fixture(params=["auto", NEWEST])
def mode(request):
    """The SDK's client as it comes, and pinned to the revision that has no handshake."""
    return request.param


@pytest.fixture(scope="session")
def asker(api):
    return api.new_agent(tools=["ask_user", "ask_always", "task"])
