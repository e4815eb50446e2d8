import pytest

from runs_app.tools import tool
from runs_app.tools.registry import TOOLS


@pytest.fixture
def register():
    """`@tool`, for tools that last as long as the test."""
    before = dict(TOOLS)
    yield tool
    for name in TOOLS.keys() - before.keys():
        del TOOLS[name]
