"""Translating the frames of a request's runs into AG-UI events."""

import json
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress

from ag_ui import core as ag
from django.db import InterfaceError, OperationalError

from agentsite.auth.credentials import Viewer
from agentsite.protocols.agui import messages, pausing, shared_state
from agentsite.protocols.agui.accepting import Accepted
from agentsite.protocols.agui.inputs import Input
from agentsite.protocols.agui.messages import Json
from agentsite.protocols.agui.transcript import Events, Transcript
from runs_app.models import Run
from sessions_app import state
from sessions_app.db import threads
from sessions_app.payloads import Frame

CLOSED = "The stream was closed: its token is no longer valid, or its session was deleted."


async def nothing(asked: Input) -> AsyncGenerator[str]:
    """Answer a request that only looks at a thread which has not begun."""
    ids = {"thread_id": asked.body.thread_id, "run_id": asked.body.run_id}
    started = ag.RunStartedEvent.model_validate(ids | {"protocol_version": ag.PROTOCOL_VERSION})
    yield _encode([started, ag.RunFinishedEvent.model_validate(ids | {"outcome": {"type": "success"}})])


class Stream:
    def __init__(self, viewer: Viewer, asked: Input, accepted: Accepted, url: str) -> None:
        self._viewer, self._asked, self._accepted, self._url = viewer, asked, accepted, url
        self._reloads = not (asked.said or asked.body.resume)
        self._transcript = Transcript([*accepted.earlier, *asked.body.messages])
        self._state, self._call_ids = accepted.state, dict(accepted.call_ids)
        self._unanswered = ""  # The turn that has begun, until its answer is stored.
        self._seen, self._waits = 0, False
        self._ended: Json | None = None
        self._paused: pausing.Outcome | None = None

    async def events(self) -> AsyncGenerator[str]:
        yield _encode(self._start())
        last = self._finished(ag.RunFinishedSuccessOutcome())
        for run in self._accepted.runs:
            async with aclosing(self._follow(run)) as texts:
                async for text in texts:
                    yield text
            if self._ended is None:
                last = self._finished(self._paused) if self._paused else ag.RunErrorEvent(message=CLOSED, code="closed")
                break
            last = self._ending(self._ended)
        thread = self._accepted.thread
        reported = self._ended is not None and self._ended["id"] == thread.streamed["unreported"]
        with suppress(OperationalError, InterfaceError):  # The stream then counts as cut, which loses nothing.
            await threads.write(thread.note_end, shared_state.fingerprint(self._state), reported)
        yield _encode([last])

    def _start(self) -> Events:
        body, runs = self._asked.body, self._accepted.runs
        ours = {"session": self._accepted.thread.session.id} | ({"run": runs[-1].id} if runs else {})
        yield ag.RunStartedEvent(
            thread_id=body.thread_id, run_id=body.run_id, protocol_version=ag.PROTOCOL_VERSION, metadata=ours
        )
        yield ag.StateSnapshotEvent(snapshot=self._state)
        if self._reloads:
            yield self._transcript.snapshot()

    async def _follow(self, run: Run) -> AsyncGenerator[str]:
        """Go on until the run ends or needs its client."""
        self._seen, self._ended = self._accepted.after.get(run.id, 0), None
        self._waits = bool(self._seen)
        async with aclosing(self._viewer.watch_run(run, self._seen, self._accepted.since)) as batches:
            async for batch in batches:
                yield _encode(event for frame in batch for event in self._translate(frame))
                while self._waits and (standing := await self._standing(run)):
                    if standing.outcome:
                        self._paused = standing.outcome
                        return
                    if not standing.subagents:
                        break
                    await pausing.wait_for_any(standing.subagents)
                    yield ""

    async def _standing(self, run: Run) -> pausing.Standing | None:
        with suppress(OperationalError, InterfaceError):  # The next quiet batch asks again.
            if await threads.read(self._viewer.may_read, run.session_id):
                return await threads.read(pausing.read, self._viewer.caller, run, self._seen, self._url)
        return None

    def _translate(self, frame: Frame) -> Events:
        data, self._seen = frame["data"], frame.get("seq", self._seen)
        match frame["type"]:
            case "text.delta":
                yield from self._transcript.add_text(data)
            case "thinking.delta":
                yield from self._transcript.add_reasoning(data)
            case "arguments.delta":
                yield from self._transcript.add_arguments(data)
            case "turn.started":
                self._unanswered = data["id"]
            case "message.created" if data["role"] == "assistant":
                self._unanswered = ""
                for index, call in enumerate(data["tool_calls"]):
                    self._call_ids[call["id"]] = messages.call_id(data["turn"], index)
                yield from self._transcript.complete(data)
            case "message.created" if data["tool_call"] in self._call_ids:
                text = data["text"] or self._accepted.own_results.get(data["tool_call"], "")
                yield from self._transcript.add_result(self._call_ids[data["tool_call"]], text)
            case "turn.ended" if self._unanswered == data["id"]:
                yield from self._transcript.complete({"turn": data["id"], "text": "", "tool_calls": []})
            case "state.patched" if self._seen > self._accepted.since.seq:
                yield from self._patch(data["patch"])
            case "run.waiting" | "run.resumed":
                self._waits = frame["type"] == "run.waiting"
            case "run.ended":
                self._ended, self._waits = data, False

    def _patch(self, patch: state.Patch) -> Events:
        with suppress(ValueError):  # It was made for another branch's state.
            self._state = state.patched(self._state, patch)
            if any(operation["path"] == "" for operation in patch):
                yield ag.StateSnapshotEvent(snapshot=self._state)
            else:
                yield ag.StateDeltaEvent.model_validate({"delta": patch})

    def _ending(self, run: Json) -> ag.BaseEvent:
        spent = run["usage"]
        counts = {"input_tokens": spent["input_tokens"], "output_tokens": spent["output_tokens"]}
        usage = [ag.TokenUsage(**counts, total_tokens=sum(counts.values()))]
        if run["status"] == Run.Status.FAILED:
            cause = ": ".join(filter(None, [Run.Reason(run["end_reason"]).label, run.get("detail")]))
            return ag.RunErrorEvent(message=cause, code=run["end_reason"], usage=usage)
        if run["status"] == Run.Status.CANCELLED:
            return self._finished(ag.RunFinishedCancelledOutcome(), usage)
        result = run["output"] if run["output_json"] is None else run["output_json"]
        return self._finished(ag.RunFinishedSuccessOutcome(), usage, result)

    def _finished(
        self, outcome: ag.RunFinishedOutcome, usage: list[ag.TokenUsage] | None = None, result: object = None
    ) -> ag.BaseEvent:
        body = self._asked.body
        return ag.RunFinishedEvent(
            thread_id=body.thread_id, run_id=body.run_id, outcome=outcome, usage=usage, result=result
        )


def _encode(events: Iterable[ag.BaseEvent]) -> str:
    """As ASCII, unlike the package's encoder, since some readers also end a line at U+2028 or U+0085."""
    plain = (event.model_dump(mode="json", by_alias=True) for event in events)
    return "".join(f"data: {json.dumps(each, separators=(',', ':'))}\n\n" for each in plain)
