import pytest

from tests.runs_app.builtin_tools.steps import FILE_TOOLS


@pytest.fixture(scope="package")
def agent(api):
    return api.new_agent(tools=[*FILE_TOOLS, "show_files", "connect", "echo", "ask_always", "shell"])


@pytest.fixture
def session(api, agent):
    return api.new_session(agent=agent)
