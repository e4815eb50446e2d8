import pytest

from tests.agentsite.ops.collector import Collector
from tests.agentsite.ops.deployed import METRICS_TOKEN
from tests.agentsite.ops.nginx import Nginx
from tests.support.processes import free_port
from tests.support.site import Site


@pytest.fixture(scope="package")
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture(scope="package")
def deployed(tmp_path_factory, model_server, template, collector):
    """A site that expects TLS in front of it, with all its monitoring on. Its API also answers directly."""
    env = {
        "AGENTSITE_URL": f"https://127.0.0.1:{free_port()}",
        "AGENTSITE_MODULES": "tests.support.tools,tests.agentsite.ops.faults",
        "AGENTSITE_LOG_FORMAT": "json",
        "AGENTSITE_LOG_LEVEL": "debug",
        "AGENTSITE_METRICS_TOKEN": METRICS_TOKEN,
        "AGENTSITE_MAX_SIGN_IN_ATTEMPTS": "1",
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
    }
    with Site(tmp_path_factory.mktemp("deployed"), model_server, template.postgres, template, env) as site:
        site.serve()
        site.new_model(name="chat", input_price=1, output_price=2)
        site.api.new_agent(name="tester", tools=["echo", "explode", "task", "ask_always"])
        yield site


@pytest.fixture(scope="package")
def nginx(deployed):
    with Nginx(deployed) as nginx:
        yield nginx
