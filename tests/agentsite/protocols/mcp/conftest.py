import pytest


@pytest.fixture(params=["legacy", "auto"])
def mode(request):
    """The SDK's client with the `initialize` handshake, and with the newest revision."""
    return request.param


@pytest.fixture(scope="session")
def asker(api):
    return api.new_agent(tools=["ask_user", "ask_always", "task"])
