import pytest

from tests.agentsite.protocols.openai.clients import connect


@pytest.fixture
def sdk(api):
    with connect(api) as client:
        yield client


@pytest.fixture
def asker(api):
    """An agent that can ask questions and start subagents."""
    return api.new_agent(tools=["ask_user", "task", "ask_always", "add"])
