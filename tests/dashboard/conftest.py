import pytest

from tests.dashboard.pages import sign_in, visit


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
