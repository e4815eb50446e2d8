"""Agentsite works when it is installed, away from its checkout."""

import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import httpx2
import pytest
from packaging.requirements import Requirement

from tests.support.client import Api
from tests.support.model_server import KEY
from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.scripts import call, script
from tests.support.site import MODELS, clean_environment

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]

FAILED_IMPORTS = """
import importlib, pkgutil
for app in map(importlib.import_module, ["agentsite", "runs_app", "sessions_app"]):
    for module in pkgutil.walk_packages(app.__path__, f"{app.__name__}."):
        try:
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
        except Exception:
            print(module.name)
"""
OF_EXTRAS = {
    "agentsite.db.postgres.base",
    "agentsite.db.postgres.watchdog",
    "agentsite.ops.monitoring.tracing",
    "runs_app.local.scripts.download",
    "runs_app.local.scripts.generate",
    "runs_app.providers.bedrock",
}


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("This copy of the source is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    """A folder of links to the packages that Agentsite requires, without those of its extras or of its tests."""
    folder = tmp_path_factory.mktemp("dependencies")
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    targets = {}
    for package in map(metadata.distribution, required(declared)):
        targets |= {file: file.locate() for file in package.files if file.parts[0] != ".."}
    # A regular package is linked whole. A namespace package, such as google, may hold others' files too.
    regular = {file.parent: target.parent for file, target in targets.items() if file.name == "__init__.py"}
    for path, target in (targets | regular).items():
        if regular.keys().isdisjoint(path.parents):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(target)
    return folder


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_pages_and_static_files(source, dependencies, tmp_path):
    programs = install(source(tmp_path), tmp_path / "venv", dependencies)
    where = "import agentsite, runs_app, sessions_app; print(agentsite, runs_app, sessions_app)"
    found = subprocess.check_output([programs / "python", "-c", where], text=True, **away(tmp_path))
    assert found.count(str(tmp_path)) == 3

    with served(programs, tmp_path) as http:
        for path in ("/accounts/login/", "/admin/login/"):
            page = http.get(path)
            assert page.status_code == 200
            assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
            assert assets
            assert {asset: http.get(asset).status_code for asset in assets} == dict.fromkeys(assets, 200)


def test_it_needs_no_package_that_it_does_not_require(dependencies, model_server, tmp_path):
    programs = install(wheel(tmp_path), tmp_path / "venv", dependencies)

    def command(*arguments):
        return subprocess.check_output([programs / "agentsite", *arguments], text=True, **away(tmp_path))

    with served(programs, tmp_path) as http:
        api = Api(str(http.base_url), "ada", command("token", "ada", "--staff").split()[-1])
        with api.http:
            for name, provider in MODELS.items():
                address = model_server.base_url(provider)
                api.post("models/", name=name, provider=provider, model_id="scripted", base_url=address, api_key=KEY)
                session = api.new_session(agent=api.new_agent(model=name, tools=["write_file"]))
                run = api.ask(session, script(call("write_file", path="a.txt", content="A"), "Written."))
                assert (run["status"], run["output"]) == ("completed", "Written.")
    assert set(command("shell", "--no-imports", "--command", FAILED_IMPORTS).split()) == OF_EXTRAS


def required(requirements, extra="", seen=None):
    """The names of the packages that installing these requirements brings."""
    seen = set() if seen is None else seen
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            for wanted in {(requirement.name, each) for each in ("", *requirement.extras)} - seen:
                seen.add(wanted)
                required(metadata.requires(requirement.name) or [], wanted[1], seen)
    return {name for name, _ in seen}


def install(requirement, folder, dependencies):
    """Install into a new environment that borrows `dependencies`, and return its bin folder."""
    venv.create(folder, symlinks=True)
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, requirement], check=True)
    target = ["--python", folder / "bin/python"]
    subprocess.run([*PIP, *target, "install", *OFFLINE, *folder.glob("*.whl")], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "dependencies.pth").write_text(str(dependencies))
    return folder / "bin"


def away(folder):
    """Options for a process that cannot see the checkout."""
    return {"env": clean_environment() | {"AGENTSITE_HOME": str(folder / "home"), "PYTHONPATH": ""}, "cwd": folder}


@contextmanager
def served(programs, folder):
    port = free_port()
    server = Process([programs / "agentsite", "serve", "--port", port], folder / "serve.log", **away(folder))
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as http:
            server.wait_ready(lambda: http.get("/healthz").is_success)
            yield http
    finally:
        server.kill()
