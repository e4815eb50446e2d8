import pytest

from runs_app.tools import tool
from runs_app.tools.registry import TOOLS
from tests.runs_app.builtin_tools.steps import FILE_TOOLS


@pytest.fixture
def register():
    """`@tool`, for tools that last as long as the test."""
    before = dict(TOOLS)
    yield tool
    for name in TOOLS.keys() - before.keys():
        del TOOLS[name]


@pytest.fixture(scope="package")
def agent(api):
    return api.new_agent(tools=[*FILE_TOOLS, "show_files", "connect", "echo", "ask_always", "shell"])


@pytest.fixture
def session(api, agent):
    return api.new_session(agent=agent)
