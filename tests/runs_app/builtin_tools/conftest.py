import pytest

from tests.runs_app.builtin_tools.steps import FILE_TOOLS
from tests.support.probes import Probe
from tests.support.site import Site


@pytest.fixture(scope="package")
def small(tmp_path_factory, model_server, template):
    """A site that carries one run at a time, with low limits and what modules.py adds."""
    env = {
        "AGENTSITE_MODULES": "tests.support.tools,tests.runs_app.builtin_tools.modules",
        "AGENTSITE_MAX_FILES": "3",
        "AGENTSITE_MAX_FILE_BYTES": "1000",
        "AGENTSITE_MAX_WORKSPACE_BYTES": "1500",
        "AGENTSITE_MAX_ATTACHMENT_BYTES": "500",
        "AGENTSITE_MAX_IMPORT_BYTES": "9000",
        "REPORT_PROBE": Probe(),
    }
    with Site(tmp_path_factory.mktemp("small"), model_server, template.postgres, template, env) as site:
        site.serve("--concurrency", "1")
        site.new_model(name="chat")
        racing = ["append_line", "count", "log", "scribble_and_fail", "put_file"]
        site.api.new_agent(name="tester", tools=[*FILE_TOOLS, *racing, "task", "unsafe"])
        yield site


@pytest.fixture(scope="package")
def agent(api):
    return api.new_agent(tools=[*FILE_TOOLS, "task", "ask_user", "put_file", "unsafe", "ask_always"])


@pytest.fixture
def session(api, agent):
    return api.new_session(agent=agent)
