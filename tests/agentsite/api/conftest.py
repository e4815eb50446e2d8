import shlex
import sys
import threading

import pytest

from tests.agentsite.api import examples
from tests.runs_app.mcp.servers import OFFICIAL
from tests.support.receiver import Receiver
from tests.support.site import Site


@pytest.fixture(scope="package")
def showroom(tmp_path_factory, model_server, template):
    """A site with the docs' tools and hooks, which logs all that it can. Its `uvx` starts the tests' MCP server."""
    folder = tmp_path_factory.mktemp("showroom")
    (folder / "uvx").write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, OFFICIAL])}\n")
    (folder / "uvx").chmod(0o755)
    env = {"AGENTSITE_ALLOWED_PRIVATE_HOSTS": "127.0.0.1", "AGENTSITE_LOG_LEVEL": "debug"}
    with Site(folder, model_server, template.postgres, template, env) as site:
        site.env["AGENTSITE_MODULES"] += "," + ",".join(examples.write_modules(folder))
        site.env["PYTHONPATH"] += f":{folder}"
        site.env["PATH"] = f"{folder}:{site.env['PATH']}"
        site.serve()
        site.furnish()
        site.api.new_agent(name="default")
        yield site


@pytest.fixture
def receiver(showroom):
    """Takes the showroom's webhooks, which end with it."""
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        for webhook in showroom.api.rows("webhooks/"):
            showroom.api.delete(f"webhooks/{webhook['id']}/")
        server.shutdown()
