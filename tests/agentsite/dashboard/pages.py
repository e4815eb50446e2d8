"""What a person does on the pages."""

from playwright.sync_api import expect

from tests.support.site import PASSWORD


def sign_in(page, username, password=PASSWORD):
    page.goto("/accounts/login/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    button(page, "Sign in").click()
    page.wait_for_url(lambda url: "/accounts/login/" not in url)


def visit(page, session):
    page.goto(f"/sessions/{session['id']}/")
    return page


def button(page, name):
    return page.get_by_role("button", name=name)


def send(page, text):
    page.get_by_label("Message").fill(text)
    button(page, "Send").click()


def answers(page):
    return page.locator(".answer .prose")


def inputs(page):
    return page.locator("#steps .bubble")


def expect_status(page, status, **options):
    expect(page.locator("#heading .badge")).to_have_text(status, **options)


def session_id(page):
    page.wait_for_url("**/sessions/*/")
    return page.url.split("/")[-2]


def freeze(page):
    """Reload the page with a socket that says nothing, as in a tab that has slept."""
    page.route_web_socket("**/ws/pages/**", lambda socket: None)
    page.reload()
