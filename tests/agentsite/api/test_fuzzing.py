"""schemathesis against our own schema. AGENTSITE_TEST_FUZZ gives it other options, for a longer search."""

import json
import os
import re
import select
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.site import AGENTSITE

SHORT = "--seed 1 --phases fuzzing --max-examples 2"


@pytest.mark.slow
def test_generated_requests_meet_no_server_error_and_nothing_that_the_schema_does_not_say(make_site, tmp_path):
    site = make_site(serve=False, AGENTSITE_ALLOWED_PRIVATE_HOSTS="127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        site.command(
            "shell", "-c", f"from tests.agentsite.api.world import lay_out; lay_out({str(tmp_path)!r}, {address!r})"
        )
        site.serve("--no-worker")
        token = json.loads((tmp_path / "world.json").read_text())["token"]
        done = subprocess.run(
            [
                *(AGENTSITE.with_name("schemathesis"), "--config-file", Path(__file__).with_name("schemathesis.toml")),
                *("run", f"{site.url}/api/schema/?format=json", "--header", f"Authorization: Bearer {token}"),
                *shlex.split(os.environ.get("AGENTSITE_TEST_FUZZ", SHORT)),
            ],
            env=site.env | {"AGENTSITE_TEST_WORLD": str(tmp_path / "world.json"), "NO_PROXY": "*"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        print(done.stdout, done.stderr)
        assert select.select([listener], [], [], 0)[0] == [], "The site connected to an address that it was given."
    assert done.returncode == 0
    assert int(re.search(r"Tested: (\d+)", done.stdout)[1]) > 60
    assert "Traceback" not in site.log
