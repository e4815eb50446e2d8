"""One connection's view of the answer that is streaming: no gap, no repeat, and in the end the whole text."""

from django.utils import timezone

from runs_app.loop.draft import KINDS
from sessions_app.payloads import Frame, timestamp
from sessions_app.pubsub.hub import Hint


class Deltas:
    def __init__(self, session_id: str) -> None:
        self.run = self.turn = ""
        self.behind = False
        self.outputs: dict[str, tuple[int, int]] = {}
        self._session_id = session_id
        self._attempts: dict[str, int] = {}
        self._sent: dict[str, list[str]] = {}
        self._lengths: dict[str, int] = {}
        self._arguments: dict[int, int] = {}  # How much of each call's has been sent.

    def follow(self, run_id: str, turn_id: str) -> None:
        """Start on a turn, or with empty ids on none."""
        self.run, self.turn, self.behind = run_id, turn_id, False
        self._attempts = dict.fromkeys([*KINDS, "arguments"], 0)
        self._arguments = {}
        self._sent = {kind: [] for kind in KINDS}
        self._lengths = dict.fromkeys(KINDS, 0)

    def on_hint(self, hint: Hint) -> list[Frame]:
        """The part of a worker's delta that is new here. After a gap it sets `behind`, which asks for a resend."""
        kind, attempt, offset, text = hint["kind"], hint["attempt"], hint["offset"], hint["text"]
        if hint["turn"] != self.turn or attempt < self._attempts[kind]:
            return []
        if kind == "arguments" and "index" not in hint:
            return []
        if kind == "arguments":
            return self._hear_arguments(hint)
        known = self._lengths[kind] if attempt == self._attempts[kind] else 0
        if offset > known:
            self.behind = True
            return []
        self._attempts[kind] = attempt
        new = text[known - offset :]
        return [self._send(kind, known, new)] if new else []

    def hear_output(self, hint: Hint) -> list[Frame]:
        """Likewise for what a running tool shows. Nothing completes it: the call's result takes its place."""
        attempt, known = self.outputs.get(hint["call"], (0, 0))
        known = known if attempt == hint["attempt"] else 0
        if hint["offset"] > known:
            self.behind = True
        elif new := hint["text"][known - hint["offset"] :]:
            self.outputs[hint["call"]] = (hint["attempt"], known + len(new))
            return [self._frame("tool.delta", hint["run"], {"call": hint["call"], "offset": known, "text": new})]
        return []

    def complete(self, message: dict[str, str]) -> list[Frame]:
        """Whatever it takes for the deltas to add up to the stored message."""
        if message["turn"] != self.turn:
            self.follow(self.run, message["turn"])
        frames = []
        for kind in KINDS:
            whole, sent = message[kind], "".join(self._sent[kind])
            if whole != sent:
                offset = len(sent) if whole.startswith(sent) else 0
                frames.append(self._send(kind, offset, whole[offset:]))
        return frames

    def _hear_arguments(self, hint: Hint) -> list[Frame]:
        """Calls begin in their order. Nothing completes their arguments: the stored message takes their place."""
        if hint["attempt"] > self._attempts["arguments"]:
            self._attempts["arguments"], self._arguments = hint["attempt"], {}
        index, offset = hint["index"], hint["offset"]
        known = self._arguments.get(index, 0)
        if offset > known or index > len(self._arguments):
            self.behind = True
            return []
        if not (new := hint["text"][known - offset :]) and index in self._arguments:
            return []
        self._arguments[index] = known + len(new)
        data = {"turn": self.turn, "index": index, "name": hint["name"], "offset": known, "text": new}
        return [self._frame("arguments.delta", self.run, data | {"client": True} if "client" in hint else data)]

    def _send(self, kind: str, offset: int, text: str) -> Frame:
        if offset == 0:
            self._sent[kind].clear()
        self._sent[kind].append(text)
        self._lengths[kind] = offset + len(text)
        return self._frame(f"{kind}.delta", self.run, {"turn": self.turn, "offset": offset, "text": text})

    def _frame(self, kind: str, run_id: str, data: dict[str, object]) -> Frame:
        return {"type": kind, "session": self._session_id, "run": run_id, "at": timestamp(timezone.now()), "data": data}
