"""Fixtures for tests in Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.requirements import chromium
from tests.support.site import PASSWORD

TIMEOUT_MS = 15_000
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", event =>
    console.error(`CSP violation: ${event.violatedDirective} blocked ${event.blockedURI}`))"""


class Console:
    """The errors that a test's pages reported. Any that the test has not allowed fails it."""

    def __init__(self):
        self.errors, self.allowed = [], []

    def allow(self, pattern):
        self.allowed.append(pattern)

    def watch(self, context):
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", self._note)
        context.on("weberror", lambda event: self.errors.append(f"Uncaught: {event.error}"))

    @property
    def unexpected(self):
        return [error for error in self.errors if not any(re.search(pattern, error) for pattern in self.allowed)]

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running in this thread, under which the ORM and asyncio.run() refuse to work.
    # With a wider scope that would reach other modules' tests.
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def console():
    return Console()


@pytest.fixture
def open_page(browser, console):
    """open_page(site, username="ada", **context_options): a page with cookies of its own. None stays signed out."""
    contexts = []

    def open_page(site, username="ada", **options):
        contexts.append(context := browser.new_context(base_url=site.url, **options))
        context.set_default_timeout(TIMEOUT_MS)
        console.watch(context)
        page = context.new_page()
        if username:
            page.goto("/accounts/login/")
            page.locator("[name=username]").fill(username)
            page.locator("[name=password]").fill(PASSWORD)
            page.locator("[name=password]").press("Enter")
            page.wait_for_url(lambda url: "/accounts/login/" not in url)
        return page

    yield open_page
    unexpected = console.unexpected
    for context in contexts:
        context.close()
    if unexpected:
        pytest.fail("The browser reported:\n" + "\n".join(unexpected), pytrace=False)


@pytest.fixture
def page(site, open_page):
    return open_page(site)


def double_click(control, apart_ms=120):
    """Clicks twice where the control is now, whatever is there by the second click."""
    control.hover()
    box, page = control.bounding_box(), control.page
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    page.wait_for_timeout(apart_ms)
    page.mouse.click(*spot)


def slow_network(page, latency_ms=700):
    """Delays each of the page's requests from now on."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"offline": False, "latency": latency_ms, **speeds})


def posts(page):
    """A list that gathers the address of each POST that the page makes from now on."""
    made = []
    page.on("request", lambda request: request.method == "POST" and made.append(request.url))
    return made
