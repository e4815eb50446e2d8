import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, send, sign_in, visit
from tests.support.scripts import hold, say, script


@pytest.fixture(scope="module")
def signed_in(browser, site):
    """ada's cookies, since a sign-in for each test would spend its time hashing a password."""
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        sign_in(page, "ada")
        return context.storage_state()


@pytest.fixture
def page(site, open_page, signed_in):
    return open_page(site, None, storage_state=signed_in)


@pytest.fixture
def chat(page, session):
    """The page of a new session."""
    return visit(page, session)


@pytest.fixture
def busy(chat, probe):
    """That page, with a run that streams until `probe` opens."""
    send(chat, script(say("Busy", hold(probe))))
    expect(answers(chat)).to_have_text(["Busy"])
    yield chat
    probe.open()


@pytest.fixture
def can_ask(api, session):
    """Gives the session an agent that can ask questions."""
    api.patch(f"sessions/{session['id']}/", agent=api.new_agent(tools=["ask_user", "put_file"]))
