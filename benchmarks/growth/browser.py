"""The dashboard as a browser asks for it, without drawing it."""

import copy
import html
import re

from benchmarks.site import Agentsite
from benchmarks.target import Spoiled
from tests.support.site import PASSWORD


class Browser:
    def __init__(self, target: Agentsite) -> None:
        self._http, self._url = target.http, target.url
        self.headers: dict[str, str] = {}

    async def sign_in(self, name: str = "ada") -> "Browser":
        url = f"{self._url}/accounts/login/"
        async with self._http.get(url) as response:
            token = response.cookies["csrftoken"].value
        form = {"csrfmiddlewaretoken": token, "username": name, "password": PASSWORD}
        async with self._http.post(url, data=form, cookies={"csrftoken": token}, allow_redirects=False) as response:
            self.headers = {"Cookie": f"agentsite_session={response.cookies['agentsite_session'].value}"}
        return self

    def at(self, url: str) -> "Browser":
        """Return a browser with the same cookies, for a copy of the site."""
        other = copy.copy(self)
        other._url = url
        return other

    async def open(self, path: str, showing: str = "") -> str:
        async with self._http.get(self._url + path, headers=self.headers, allow_redirects=False) as response:
            page = await response.text()
        if response.status != 200 or showing not in page:
            raise Spoiled(f"{path} gave {response.status}, and was to show {showing!r}.")
        return page

    async def feed_url(self, session: str) -> str:
        """Where the session's page opens its WebSocket."""
        (path,) = re.findall(r'hx-ws:connect="([^"]+)"', await self.open(f"/sessions/{session}/"))
        return self._url + html.unescape(path)
