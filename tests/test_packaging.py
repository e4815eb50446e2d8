"""Agentsite works when it is installed, away from its checkout."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx2
import pytest

from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.site import clean_environment

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("This copy of the source is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_pages_and_static_files(source, tmp_path):
    programs = install(source(tmp_path), tmp_path / "venv")
    options = {"env": clean_environment() | {"AGENTSITE_HOME": str(tmp_path / "home"), "PYTHONPATH": ""}}
    options["cwd"] = tmp_path
    where = "import agentsite, runs_app, sessions_app; print(agentsite, runs_app, sessions_app)"
    assert subprocess.check_output([programs / "python", "-c", where], text=True, **options).count(str(tmp_path)) == 3

    port = free_port()
    server = Process([programs / "agentsite", "serve", "--port", port], tmp_path / "serve.log", **options)
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as http:
            server.wait_ready(lambda: http.get("/healthz").is_success)
            for path in ("/accounts/login/", "/admin/login/"):
                page = http.get(path)
                assert page.status_code == 200
                assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
                assert assets
                assert {asset: http.get(asset).status_code for asset in assets} == dict.fromkeys(assets, 200)
    finally:
        server.kill()


def install(requirement, folder):
    """Install into a new environment that borrows this one's dependencies, and return its bin folder."""
    venv.create(folder, symlinks=True)
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, requirement], check=True)
    target = ["--python", folder / "bin/python"]
    subprocess.run([*PIP, *target, "install", *OFFLINE, *folder.glob("*.whl")], check=True)
    # Python doesn't read the .pth files of a folder that a .pth file names, so the editable install stays out.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"
