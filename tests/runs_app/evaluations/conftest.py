import pytest

from tests.runs_app.evaluations.suites import Suite


@pytest.fixture
def suite(api):
    return Suite(api)
