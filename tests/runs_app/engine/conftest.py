import pytest

from tests.support.site import Site

TOOLS = ["task", "write_file", "add", "unsafe", "ask_always", "vanish", "screened", "fire", "progress", "set_active"]


@pytest.fixture(scope="package")
def lab(tmp_path_factory, model_server, template):
    """A site whose agent `tester` has the tools of extensions.py too."""
    env = {"AGENTSITE_MODULES": "tests.support.tools,tests.runs_app.engine.extensions"}
    with Site(tmp_path_factory.mktemp("engine"), model_server, template.postgres, template, env) as site:
        site.serve()
        site.furnish()
        site.api.patch("agents/tester/", tools=TOOLS)
        yield site


@pytest.fixture
def api(lab):
    return lab.api


@pytest.fixture
def session(api):
    return api.new_session()
