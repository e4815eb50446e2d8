"""Users of a running site, made through its own pages, which is much quicker than `agentsite token`."""

import re
from contextlib import contextmanager

import httpx2

from tests.support.client import Api
from tests.support.probes import unique


class Person:
    """`api` has their token, and `browser` their cookies."""

    def __init__(self, site, browser, name, pk):
        self.browser, self.name, self.pk = browser, name, pk
        page = submit(browser, "/settings/tokens/new/", days="")
        self.api = site.clients[name] = Api(site.url, name, secret_on(page))
        self.revoking = re.search(r"/settings/tokens/\w+/delete/", page.text)[0]
        self.cookie = {"Cookie": f"agentsite_session={browser.cookies['agentsite_session']}"}


@contextmanager
def newcomer(site, staff_browser, **rights):
    name = unique("user")
    link = secret_on(submit(staff_browser, "/settings/users/new/", username=name, is_active="on", **rights))
    with httpx2.Client(base_url=site.url, trust_env=False) as browser:
        browser.get(link)
        submit(browser, link)
        yield Person(site, browser, name, link.split("/")[-3])


def submit(browser, path, **form):
    response = browser.post(path, data=form, headers={"X-CSRFToken": browser.cookies["csrftoken"]})
    assert response.status_code < 400, response.text
    return response


def secret_on(page):
    return re.search(r'id="secret"[^>]* value="([^"]+)"', page.text)[1]
