from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.agentsite.api.people import newcomer
from tests.support.probes import unique

TOOLS = ["add", "whoami", "served", "ask_always", "task", "remember"]


@pytest.fixture(scope="package")
def staff_browser(site):
    with site.new_browser("ada") as browser:
        yield browser


@pytest.fixture
def new_user(site, staff_browser):
    """Return the API client of a new user. Its `browser` has their cookies."""

    def make():
        person = browsers.enter_context(newcomer(site, staff_browser))
        person.api.browser = person.browser
        return person.api

    with ExitStack() as browsers:
        yield make


@pytest.fixture
def team(api, new_user):
    """A project with an agent. `team.join(role)` returns the client of a new member."""
    name = api.post("projects/", name=unique("project"))["name"]

    def join(role, person=None):
        person = person or new_user()
        response = api.request("PUT", f"projects/{name}/members/{person.username}/", {"role": role})
        assert response.json() == {"user": person.username, "role": role, "from_sso": False}
        return person

    def remove(person):
        api.delete(f"projects/{name}/members/{person.username}/")

    return SimpleNamespace(name=name, agent=api.new_agent(project=name, tools=TOOLS), join=join, remove=remove)


@pytest.fixture
def share():
    def give(owner, session, person, role="operator"):
        response = owner.request("PUT", f"sessions/{session['id']}/shares/{person.username}/", {"role": role})
        assert response.status_code == 200, response.text
        return person

    return give
