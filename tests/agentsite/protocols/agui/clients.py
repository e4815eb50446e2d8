"""Two clients for /agui/: the real one under Node, and plain HTTP for what that one would not send."""

import json
from contextlib import contextmanager

from ag_ui.core import Event
from pydantic import TypeAdapter

from tests.support.probes import unique

EVENT = TypeAdapter(Event)
LOCATE = {"name": "locate", "description": "Say where the browser is.", "parameters": {"type": "object"}}


def user(content, message_id=None):
    return {"id": message_id or unique("m"), "role": "user", "content": content}


def result(call_id, content, **fields):
    return {"id": unique("m"), "role": "tool", "toolCallId": call_id, "content": content, **fields}


def resolved(interrupt, **payload):
    return {"interruptId": interrupt["id"], "status": "resolved"} | ({"payload": payload} if payload else {})


def cancelled(interrupt):
    return {"interruptId": interrupt["id"], "status": "cancelled"}


class Reply:
    """The events of one request. Each must be valid, and hold no field that the protocol lacks."""

    def __init__(self):
        self.events = []

    def add(self, event):
        assert not EVENT.validate_python(event).model_extra, event
        self.events.append(event)

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    @property
    def text(self):
        return "".join(event["delta"] for event in self.of("TEXT_MESSAGE_CONTENT"))

    @property
    def results(self):
        return [event["content"] for event in self.of("TOOL_CALL_RESULT")]

    @property
    def session(self):
        return self.events[0]["metadata"]["session"]

    @property
    def run(self):
        return self.events[0]["metadata"]["run"]

    @property
    def outcome(self):
        return self.events[-1]["outcome"]

    @property
    def interrupt(self):
        (only,) = self.outcome["interrupts"]
        return only


class HttpAgent:
    """@ag-ui/client's HttpAgent in the process that runs driver.js. A warning or an error of its own fails the test."""

    def __init__(self, node, api, agent="tester", thread=None):
        self.node, self.thread, self.messages, self.state = node, thread or unique("thread"), [], {}
        self._write(create={"url": f"{api.url}/agui/{agent}/", "headers": api.authorization, "threadId": self.thread})

    def run(self, *add, **options):
        return self.start(*add, **options).finish()

    def start(self, *add, messages=None, state=None, **parameters):
        self.reply = Reply()
        added = [user(each) if isinstance(each, str) else each for each in add]
        self._write(run={"add": added, "messages": messages, "state": state, "parameters": parameters})
        return self

    def until(self, kind):
        while "event" in (line := self._read()):
            if line["event"]["type"] == kind:
                return self
        raise AssertionError(f"The run ended without {kind}: {line}")

    def abort(self):
        self._write(abort=True)
        return self.finish()

    def finish(self, may_fail=False):
        while "event" in (line := self._read()):
            pass
        self.messages, self.state = line["end"]["messages"], line["end"]["state"]
        assert line["end"]["warnings"] == []
        assert may_fail or not line["end"]["error"], line["end"]["error"]
        return self.reply

    def said(self, role="assistant"):
        return [each["content"] for each in self.messages if each["role"] == role and each.get("content")]

    def _write(self, **command):
        print(json.dumps(command), file=self.node.stdin, flush=True)

    def _read(self):
        line = json.loads(self.node.stdout.readline())
        if "event" in line:
            self.reply.add(line["event"])
        return line


class Thread:
    """Sends just the messages that it is given."""

    def __init__(self, api, agent="tester", thread=None):
        self.api, self.url, self.id = api, f"{api.url}/agui/{agent}/", thread or unique("thread")

    def body(self, messages, **fields):
        given = [user(each) if isinstance(each, str) else each for each in messages]
        return {"threadId": self.id, "runId": unique("run"), "state": {}, "messages": given, **fields}

    def post(self, *messages, **fields):
        response = self.api.request("POST", self.url, self.body(messages, **fields))
        assert response.status_code == 200, response.text
        reply = Reply()
        for line in response.text.splitlines():
            if line.startswith("data:"):
                reply.add(json.loads(line[5:]))
        assert reply.events[-1]["type"] in ("RUN_FINISHED", "RUN_ERROR")
        return reply

    def refused(self, status, *messages, **fields):
        return self.api.refused(status, "POST", self.url, self.body(messages, **fields))

    @contextmanager
    def opened(self, *messages, **fields):
        """Give the first event, and drop the connection afterwards."""
        with self.api.http.stream("POST", self.url, json=self.body(messages, **fields)) as response:
            lines, reply = response.iter_lines(), Reply()
            reply.add(json.loads(next(lines)[5:]))
            yield reply


def answer(reply, **changes):
    """The last answer of a reply, as a client would send it back."""
    return {"id": reply.of("TEXT_MESSAGE_START")[-1]["messageId"], "role": "assistant", "content": reply.text} | changes
