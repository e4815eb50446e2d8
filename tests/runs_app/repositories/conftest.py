import pytest

from tests.runs_app.repositories.project import Project
from tests.support.git_server import GitServer


@pytest.fixture
def server(tmp_path):
    with GitServer(tmp_path) as server:
        yield server


@pytest.fixture
def project(api, server):
    return Project(api, server)
