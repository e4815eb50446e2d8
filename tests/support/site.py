"""Agentsite, started with its own commands and reached over HTTP."""

import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from tests.support.client import Api
from tests.support.forks import Fork
from tests.support.model_server import KEY
from tests.support.probes import FOLDER_VARIABLE, unique
from tests.support.processes import CHECKOUT, Process, free_port

AGENTSITE = Path(sys.executable).with_name("agentsite")
PASSWORD = "a password for tests"
MODELS = {"chat": "openai-compatible", "responses": "openai", "claude": "anthropic", "gemini": "google"}
TOOLS = [
    *("add", "echo", "whoami", "awkward", "explode", "set_state", "get_state", "put_file", "get_file"),
    *("unsafe", "unsafe_async", "repeatable", "transactional", "committed", "impatient", "poll"),
    *("ask_always", "ask_once", "ask_over_100"),
]
PRIVATE = re.compile(
    r"(AGENTSITE(?!_TEST_)|DJANGO|CELERY|OPENAI|ANTHROPIC|GOOGLE|GEMINI|OPENROUTER|OLLAMA)_.*|.*_API_KEY|(DATABASE|REDIS)_URL"
    r"|(AWS|AZURE)_.*"
    r"|PYTHONDONTWRITEBYTECODE"  # With it, every process that a test starts would compile all its libraries anew.
)
# The clouds' SDKs would otherwise look for credentials in the developer's files, and at a metadata address.
NO_CLOUD_IDENTITY = {
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
    "CLOUDSDK_CONFIG": os.devnull,
    "NO_GCE_CHECK": "true",
}


def clean_environment():
    """This process's environment, without the developer's own keys, databases and settings."""
    kept = {name: value for name, value in os.environ.items() if name == FOLDER_VARIABLE or not PRIVATE.fullmatch(name)}
    return kept | NO_CLOUD_IDENTITY


class Site:
    """A home folder, a database, and the processes that run on them. `env` holds for processes started later."""

    forked = True  # Turn it off where a test measures a process, or sets what Python or a library reads as it loads.

    def __init__(self, folder, model_server, postgres=None, template=None, env=None):
        self.folder, self.home, self.model_server, self.postgres = folder, folder / "home", model_server, postgres
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx2.Client(base_url=self.url, trust_env=False)  # Signed in as nobody.
        self.server, self.serve_flags, self.processes, self.clients = None, (), [], {}
        self.tokens = dict(template.tokens) if template else {}
        self.env = clean_environment() | {
            "AGENTSITE_HOME": str(self.home),
            "AGENTSITE_MODULES": "tests.support.tools",
            "AGENTSITE_LEASE_SECONDS": "2",
            "PYTHONPATH": str(CHECKOUT),
            "PYTHONUNBUFFERED": "1",
        }
        if template:
            shutil.copytree(template.home, self.home)
        if postgres:
            self.database = postgres.create_database(template.database if template else "template1")
            self.env["DATABASE_URL"] = postgres.url(self.database)
        self.env |= env or {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
        for http in (self.http, *(client.http for client in self.clients.values())):
            http.close()

    @property
    def api(self):
        """The staff user ada."""
        return self.user("ada", staff=True)

    @property
    def log(self):
        return "".join(process.log for process in self.processes)

    def user(self, name=None, *, staff=False):
        """A user's API client; without a name, a new user's. The password is PASSWORD."""
        name = name or unique("user")
        if name not in self.tokens:
            self.tokens[name] = self.command("token", name, "--password", PASSWORD, *["--staff"] * staff).split()[-1]
        if name not in self.clients:
            self.clients[name] = Api(self.url, name, self.tokens[name])
        return self.clients[name]

    @contextmanager
    def new_browser(self, name):
        """An HTTP client with a staff user's cookies, and no token."""
        with httpx2.Client(base_url=self.url, trust_env=False) as http:
            form = {"csrfmiddlewaretoken": http.get("/admin/login/").cookies["csrftoken"]}
            assert http.post("/admin/login/", data=form | {"username": name, "password": PASSWORD}).is_redirect
            yield http

    def new_model(self, provider="openai-compatible", *, locked=False, **fields):
        """Return the name of a new model on the scripted server."""
        defaults = {"name": unique("model"), "model_id": "scripted", "api_key": KEY, "context_window": 200_000}
        defaults["base_url"] = self.model_server.base_url(provider, locked=locked)
        return self.api.post("models/", provider=provider, **defaults | fields)["name"]

    def furnish(self):
        """Add a model for each protocol, and the agent tester."""
        for name, provider in MODELS.items():
            self.new_model(provider, name=name, model_id=f"scripted-{name}", input_price=1, output_price=2)
        self.api.new_agent(name="tester", tools=TOOLS)

    def serve(self, *flags):
        """Start `agentsite serve`, and return its process once it answers."""
        self.serve_flags, self.server = flags, self.spawn("serve", "--port", self.port, *flags)
        return self.server.wait_ready(lambda: self.http.get("/healthz").is_success)

    def crash_and_restart(self):
        self.server.kill()
        return self.serve(*self.serve_flags)

    def another_server(self, *flags):
        """A second `serve --no-worker` on a port of its own. Returns ada's client for it."""
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        process = self.spawn("serve", "--port", port, "--no-worker", *flags)
        process.wait_ready(lambda: self.http.get(f"{url}/healthz").is_success)
        self.clients[url] = Api(url, "ada", self.api.token)
        return self.clients[url]

    def worker(self, *flags, **env):
        """Start `agentsite worker`, without waiting for it."""
        return self.spawn("worker", *flags, **env)

    def spawn(self, *arguments, **env):
        log_path = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        self.processes.append(
            Process([AGENTSITE, *arguments], log_path, forked=self.forked, env=self.env | env, cwd=self.folder)
        )
        return self.processes[-1]

    def command(self, *arguments):
        """Run an `agentsite` command that must succeed, and return what it printed."""
        with TemporaryDirectory() as scratch:
            output, errors = Path(scratch, "output"), Path(scratch, "errors")
            code = Fork(list(map(str, [AGENTSITE, *arguments])), errors, self.env, self.folder, output).wait(None)
            assert code == 0, f"agentsite {arguments[0]} failed:\n{output.read_text()}{errors.read_text()}"
            return output.read_text()


class Cluster(Site):
    """A site on a PostgreSQL and a Redis that it shares with nobody."""

    def __init__(self, folder, model_server, postgres, redis, template):
        super().__init__(folder, model_server, postgres, template, {"REDIS_URL": redis.url})
        self.redis = redis

    def worker_running(self, probe):
        """The worker in which a test tool last reached the probe."""
        probe.wait_reached()
        pid = int(probe.trace[-1].split()[-1])
        return next(process for process in self.processes if process.pid == pid)
