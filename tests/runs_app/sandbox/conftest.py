import psutil
import pytest
from django.utils.module_loading import import_string

from tests.support.probes import unique


class Sleepers:
    """A command whose processes can be told from all others. One of them leaves the process group."""

    def __init__(self):
        self.name = unique("sleeper")
        self.one = f"bash -c 'exec -a {self.name} sleep 100'"
        self.command = f"setsid {self.one} >/dev/null 2>&1 & {self.one}"

    def count(self):
        return sum((process.info["cmdline"] or [""])[0] == self.name for process in psutil.process_iter(["cmdline"]))


@pytest.fixture
def make_workspace(transactional_db, django_user_model, settings, tmp_path):
    settings.AGENTSITE_HOME = tmp_path / "home"
    settings.AGENTSITE_HOME.mkdir()
    user = django_user_model.objects.create(username="ada")
    kind = import_string("tests.runs_app.sandbox.workspace.Workspace")  # This file is loaded before Django is set up.
    return lambda: kind(user)


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


@pytest.fixture
def sleepers():
    return Sleepers()
