"""The HTTP API as one user sees it."""

import json
from contextlib import contextmanager

import httpx2
from websockets.sync.client import connect

from tests.support.probes import unique
from tests.support.waiting import PATIENCE, wait_until

ENDED = {"completed", "failed", "cancelled"}


def id_of(thing):
    """Helpers take an object as the API returned it, or its id."""
    return thing["id"] if isinstance(thing, dict) else thing


class Api:
    """get, post, patch and delete insist on success and return the JSON; `request` returns any response."""

    def __init__(self, url, username, token):
        self.url, self.username, self.token = url, username, token
        self.authorization = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.Client(
            base_url=f"{url}/api/v1/", headers=self.authorization, timeout=PATIENCE + 5, trust_env=False
        )

    def request(self, method, path, body=None, *, headers=None, **options):
        if body is not None:  # Encoded here, since httpx2 refuses the NaN and lone surrogates that tests send.
            options["content"], headers = json.dumps(body), {"Content-Type": "application/json", **(headers or {})}
        return self.http.request(method, path, headers=headers, **options)

    def get(self, path, /, **query):
        return self._succeed("GET", path, params=query or None)

    def post(self, path, /, **body):
        return self._succeed("POST", path, body)

    def patch(self, path, /, **body):
        return self._succeed("PATCH", path, body)

    def delete(self, path):
        return self._succeed("DELETE", path)

    def refused(self, status, method, path, body=None, **options):
        """Insist on this status, and return the error object."""
        __tracebackhide__ = True
        response = self.request(method, path, body, **options)
        assert response.status_code == status, f"{method} {path} gave {response.status_code}: {response.text[:1000]}"
        return response.json()["error"]

    def rows(self, path, /, **query):
        """A whole list, across its pages."""
        pages = [self.get(path, **query)]
        while pages[-1]["next"]:
            pages.append(self.get(pages[-1]["next"]))
        return [row for page in pages for row in page["results"]]

    def new_agent(self, **fields):
        """Return the name of a new agent. Needs staff."""
        return self.post("agents/", **{"name": unique("agent"), "model": "chat", **fields})["name"]

    @contextmanager
    def end_user(self, name=None, *agents, **fields):
        """A client with a new token for one of this user's end users, by default a new one with the agent tester."""
        name = name or unique("customer")
        token = self.post("end-user-tokens/", end_user=name, agents=agents or ["tester"], **fields)["token"]
        client = Api(self.url, name, token)
        with client.http:
            yield client

    def new_session(self, **fields):
        """It has a title, so that no model is asked for one; pass title="" for that."""
        return self.post("sessions/", **{"agent": "tester", "title": "A test", **fields})

    def session(self, session):
        return self.get(f"sessions/{id_of(session)}/")

    def send(self, session, text, **fields):
        """Start a run and return it at once."""
        return self.post(f"sessions/{id_of(session)}/runs/", input=text, **fields)

    def ask(self, session, text, **fields):
        """Start a run and return it once it has ended or waits for a person."""
        return self.wait_for(self.send(session, text, **fields), "waiting", *ENDED)

    def run(self, run):
        return self.get(f"runs/{id_of(run)}/")

    def wait_for(self, run, *statuses, seconds=PATIENCE):
        """Return the run once it has one of the statuses; with none given, once it has ended."""
        __tracebackhide__ = True
        wanted = set(statuses) or ENDED

        def arrived():
            current = self.run(run)
            return current["status"] in wanted | ENDED and current

        current = wait_until(arrived, f"run {id_of(run)} to be {' or '.join(sorted(wanted))}", seconds=seconds)
        assert current["status"] in wanted, f"The run ended first: {current}"
        return current

    def cancel(self, run):
        """Cancel the run and return it once it has ended."""
        return self.wait_for(self.post(f"runs/{id_of(run)}/cancel/"))

    def retry(self, run, **fields):
        return self.post(f"runs/{id_of(run)}/retry/", **fields)

    def rewind(self, session, snapshot):
        return self.post(f"sessions/{id_of(session)}/rewind/", snapshot=id_of(snapshot))

    def fork(self, session, **fields):
        return self.post(f"sessions/{id_of(session)}/fork/", **fields)

    def messages(self, session, **query):
        return self.rows(f"sessions/{id_of(session)}/messages/", **query)

    def texts(self, session, role=None):
        return [message["text"] for message in self.messages(session) if role in (None, message["role"])]

    def turns(self, session):
        return self.rows(f"sessions/{id_of(session)}/turns/")

    def snapshots(self, session):
        return self.rows(f"sessions/{id_of(session)}/snapshots/")

    def events(self, session, **query):
        return self.rows(f"sessions/{id_of(session)}/events/", **query)

    def tool_calls(self, run, **query):
        return self.rows("tool-calls/", run=id_of(run), **query)

    def decide(self, call, decision, **fields):
        return self.post(f"tool-calls/{id_of(call)}/decide/", decision=decision, **fields)

    @contextmanager
    def stream(self, path, body=None, **options):
        """Server-sent events. With a body the request is a POST."""
        with self.http.stream("GET" if body is None else "POST", path, json=body, **options) as response:
            assert response.is_success, f"{path} gave {response.status_code}: {response.read()[:1000]!r}"
            yield Events(read_events(response))

    @contextmanager
    def websocket(self, session, after=0, **options):
        """The session's WebSocket. Options go to `websockets`, for instance origin or additional_headers."""
        url = f"{self.url.replace('http', 'ws', 1)}/ws/v1/sessions/{id_of(session)}/?after={after}"
        defaults = {"additional_headers": self.authorization, "proxy": None, "max_size": None, "max_queue": None}
        with connect(url, **defaults | options) as socket:
            yield Events(map(json.loads, iter(lambda: socket.recv(PATIENCE), None)))

    def _succeed(self, method, path, body=None, **options):
        __tracebackhide__ = True
        response = self.request(method, path, body, **options)
        assert response.is_success, f"{method} {path} gave {response.status_code}: {response.text[:1000]}"
        return response.json() if response.content else None


class Events:
    """An open stream. Iterating reads on; `seen` keeps all that was read."""

    def __init__(self, source):
        self.source, self.seen = source, []

    def __iter__(self):
        for event in self.source:
            self.seen.append(event)
            yield event

    def until(self, kind):
        """Read up to the next event of this type, and return it."""
        __tracebackhide__ = True
        for event in self:
            if event["type"] == kind:
                return event
        raise AssertionError(f"The stream closed without {kind}, after {self.types}")

    @property
    def types(self):
        return [event["type"] for event in self.seen]

    def text(self, kind="text.delta"):
        """What the deltas read so far add up to in the latest turn. A gap or an overlap fails."""
        text = ""
        for delta in (event["data"] for event in self.seen if event["type"] == kind):
            assert delta["offset"] in (0, len(text)), f"A delta at {delta['offset']} follows {len(text)} characters"
            text = text[: delta["offset"]] + delta["text"]
        return text


def read_events(response):
    # Split as bytes: iter_lines() also breaks at characters such as U+2028, which JSON may hold unescaped.
    unread = b""
    for chunk in response.iter_bytes():
        *frames, unread = (unread + chunk).split(b"\n\n")
        for frame in frames:
            fields = {name: value.strip() for name, _, value in (line.partition(b":") for line in frame.splitlines())}
            if b"data" in fields:
                event = json.loads(fields[b"data"])
                assert fields[b"event"].decode() == event["type"], frame
                assert int(fields.get(b"id", 0)) == (event.get("seq") or 0), frame
                yield event
