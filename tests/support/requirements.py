"""What each marker needs from the machine."""

import functools
import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.servers import postgres_programs

NO_SKIPS = bool(os.environ.get("AGENTSITE_TEST_NO_SKIPS"))
DOWNLOADS = NO_SKIPS or bool(os.environ.get("AGENTSITE_TEST_DOWNLOADS"))
NODE_PACKAGES = Path(__file__).parents[1] / "agentsite/protocols/agui"
NPM_FOLDERS = (NODE_PACKAGES, Path(__file__).parent / "oidc_provider")


def require(marker):
    if reason := lack(marker):
        if NO_SKIPS:
            pytest.fail(f"{reason}, and AGENTSITE_TEST_NO_SKIPS is set", pytrace=False)
        pytest.skip(reason)


@functools.cache
def lack(marker):
    """Why a test with this marker can't run here, or None."""
    match marker:
        case "browser" if not chromium():
            return "Chromium is not on PATH"
        case "postgres" if not postgres_programs():
            return "PostgreSQL's server programs are not installed"
        case "redis" if not shutil.which("redis-server"):
            return "redis-server is not on PATH"
        case "pgbouncer" if not pgbouncer():
            return "PgBouncer is not installed"
        case "nginx" if not nginx():
            return "nginx is not installed"
        case "node" if not shutil.which("node"):
            return "Node.js is not on PATH"
        case "node" if not all((folder / "node_modules").is_dir() for folder in NPM_FOLDERS):
            return "The npm packages are not installed; `make npm-packages` installs them"
        case "bubblewrap" if not shutil.which("bwrap"):
            return "bwrap is not on PATH"
        case "bubblewrap":
            trial = subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"], capture_output=True)
            return f"bwrap can't make a sandbox: {trial.stderr.decode().strip()}" if trial.returncode else None
        case "local_model" if not importlib.util.find_spec("mistralrs"):
            return "The extra `local` is not installed"
        case "local_model" if not DOWNLOADS:
            return "Downloads a model; set AGENTSITE_TEST_DOWNLOADS=1 to allow it"
    return None


def nginx():
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def chromium():
    """The headless shell is the same engine, and opens a page for a fraction of the CPU time."""
    return shutil.which("chromium-headless-shell") or shutil.which("chromium") or shutil.which("chromium-browser")
