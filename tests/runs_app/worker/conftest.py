import threading

import pytest

from tests.support.receiver import Receiver
from tests.support.site import Site

MISBEHAVING = "tests.support.tools,tests.runs_app.worker.misbehaving"
CARELESS_TOOLS = [
    *("query_and_hang", "hang_on_a_cursor", "hang_in_a_transaction", "endless_query", "block_the_loop"),
    *("stop_the_loop", "count_async", "stall_the_worker", "write_noise", "query_from_threads", "validated"),
    *("add", "committed", "transactional", "task", "shell", "update_state"),
]


@pytest.fixture(scope="package")
def lab(tmp_path_factory, model_server, template):
    """A site with the hooks of extensions.py, short pauses and one slot for runs. Tests may crash and restart it."""
    env = {
        "AGENTSITE_MODULES": "tests.support.tools,tests.runs_app.worker.extensions",
        "AGENTSITE_ALLOWED_PRIVATE_HOSTS": "127.0.0.1",
        "AGENTSITE_WEBHOOK_RETRY_SECONDS": "0.01",
        "AGENTSITE_PROBE_SECONDS": "0.01",
        "AGENTSITE_MAX_RECALL_CHARACTERS": "100",
    }
    with Site(tmp_path_factory.mktemp("lab"), model_server, template.postgres, template, env) as site:
        site.serve("--concurrency", "1")
        site.furnish()
        yield site


@pytest.fixture(scope="package")
def crowded(tmp_path_factory, model_server, template):
    """A site with eight slots for runs, four connections in a pool, and the agent careless with misbehaving tools."""
    env = {
        "AGENTSITE_MODULES": MISBEHAVING,
        "AGENTSITE_ALLOWED_PRIVATE_HOSTS": "127.0.0.1",
        "AGENTSITE_DATABASE_CONNECTIONS": "4",
    }
    with Site(tmp_path_factory.mktemp("crowded"), model_server, template.postgres, template, env) as site:
        site.serve("--concurrency", "8")
        site.furnish()
        site.api.new_agent(name="careless", tools=CARELESS_TOOLS)
        yield site


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.01,)).start()
        yield receiver
        receiver.shutdown()
