"""Chooses the database, applies the markers and reports process logs. tests/support has the guide."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.conf import settings

from tests.support.probes import FOLDER_VARIABLE
from tests.support.processes import LOGS
from tests.support.requirements import lack, require
from tests.support.servers import Postgres
from tests.support.site import NO_CLOUD_IDENTITY, clean_environment

pytest_plugins = ["tests.support.browser", "tests.support.fixtures"]

MARKER_OF_FIXTURE = {"browser": "browser", "cluster": "postgres", "nginx": "nginx", "redis": "redis"}
SLOW_FIXTURES = {"browser", "cluster", "make_site", "redis"}
DATABASE_FIXTURES = {"template", "db", "transactional_db", "live_server"}
POSTGRES = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgres"], default="sqlite", help="the database to test on")


def pytest_configure(config):
    """Give this process a home and a database of its own, before pytest-django sets Django up."""
    if settings.configured:
        raise pytest.UsageError("Unset DJANGO_SETTINGS_MODULE: the tests load the settings with a scratch home.")
    stack = ExitStack()
    config.add_cleanup(stack.close)
    for name in os.environ.keys() - clean_environment().keys():
        del os.environ[name]
    os.environ.update(NO_CLOUD_IDENTITY)
    for name in ("AGENTSITE_HOME", FOLDER_VARIABLE):
        os.environ[name] = stack.enter_context(tempfile.TemporaryDirectory(prefix="agentsite-test-"))
    runs_tests = hasattr(config, "workerinput") or not config.getoption("numprocesses")
    if config.getoption("database") == "postgres" and not lack("postgres") and runs_tests:
        config.stash[POSTGRES] = stack.enter_context(Postgres())
        os.environ["DATABASE_URL"] = config.stash[POSTGRES].url()
    os.environ["DJANGO_SETTINGS_MODULE"] = "agentsite.settings"
    database = settings.DATABASES["default"]
    if not runs_tests:  # xdist's workers would inherit it, and load the settings before they get here.
        del os.environ["DJANGO_SETTINGS_MODULE"]
    if "sqlite" in database["ENGINE"]:  # A file, since an in-memory database locks differently between threads.
        database.setdefault("TEST", {})["NAME"] = str(Path(os.environ["AGENTSITE_HOME"], "test.sqlite3"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKER_OF_FIXTURE[fixture])
        if SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("local_model"):
            item.add_marker("slow")
        if uses_chosen_database(item):
            item.add_marker("database")
            if config.getoption("database") == "postgres":
                item.add_marker("postgres")
    if "real_model" not in config.getoption("markexpr"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("real_model")])
        items[:] = [item for item in items if not item.get_closest_marker("real_model")]


def uses_chosen_database(item):
    return DATABASE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers():
        require(marker.name)
    for path in list(LOGS):
        if path.exists():
            LOGS[path] = path.stat().st_size
        else:
            del LOGS[path]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        for path, start in LOGS.items():
            if path.exists() and (written := path.read_bytes()[start:]):
                report.sections.append((f"{path.parent.name}/{path.name}", written[-8000:].decode(errors="replace")))
    return report


@pytest.fixture(scope="session")
def shared_postgres(pytestconfig):
    """The server behind --database=postgres, or None."""
    return pytestconfig.stash.get(POSTGRES, None)


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The database goes with its folder. Dropping it first would fail while any thread has a connection."""
    return True


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
