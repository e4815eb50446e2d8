"""`agentsite ask`: send one message to an agent, and follow its run."""

import io
import secrets
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import partial

from agentsite.client import terminal
from agentsite.client.output import Output
from agentsite.client.site import Failure, Json, Refused, Site, segment
from agentsite.client.waits import Waits

HELP = "Send a message to an agent at AGENTSITE_URL, with AGENTSITE_TOKEN, and print its answer."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("agent", help="The agent's name.")
    parser.add_argument("text", help="The message, or - to read it from standard input.")
    parser.add_argument(
        "--session",
        metavar="ID",
        help="Go on in this session. The text answers a question that waits there; an empty one shows the latest run.",
    )


def main(arguments: Sequence[str]) -> int:
    add_arguments(parser := ArgumentParser("agentsite ask", description=HELP))
    options = parser.parse_args(arguments)
    return ask(options.agent, options.text, options.session)


def ask(agent: str, text: str, session_id: str | None) -> int:
    """Return the exit code, which is 0 only if the run completed."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    output = Output()
    try:
        with closing(Site.from_environment(output.note)) as site:
            keyboard = terminal.Keyboard.find(stdin_is_used=text == "-")
            _Exchange(site, output, keyboard).run(_utf8(agent), _read(text), session_id and _utf8(session_id))
    except Failure as failure:
        output.note(f"agentsite: {failure}")
    except KeyboardInterrupt:
        output.note("agentsite: Interrupted.")
    else:
        return 0
    return 1


class _Exchange:
    def __init__(self, site: Site, output: Output, keyboard: terminal.Keyboard | None) -> None:
        self._site, self._output, self._keyboard = site, output, keyboard
        self._run: Json | None = None
        self._send: Callable[..., Json] | None = None
        self._shown_until: datetime | None = None  # An earlier command has shown the run up to its question.

    def run(self, agent: str, text: str, session_id: str | None) -> None:
        """Raises Failure unless the run completes."""
        if session_id == "" or not (text.strip() or session_id):
            raise Failure("The session's id is empty." if session_id == "" else "The message is empty.")
        session = self._session(agent, session_id)
        self._output.note(f"session: {session['id']}")
        self._output.streams = not self._has_schema(agent)
        waits = Waits(self._site, session["id"], self._keyboard)
        try:
            self._run = self._go_on(session, text, waits) if session_id else self._start(session, text)
            if session_id:
                waits.attend(self._run["id"])
            ended = self._follow(self._run["id"], waits)
        except KeyboardInterrupt:
            raise Failure(self._cancel()) from None
        except OSError as error:
            terminal.discard(sys.stdout.fileno())
            page = self._site.page_of(session["id"])
            raise Failure(f"The answer cannot be written: {error.strerror}. The run is at {page}") from None
        finally:
            with suppress(OSError):
                self._output.end_line()
        if ended["status"] != "completed":
            state = "failed" if ended["status"] == "failed" else "was cancelled"
            raise Failure(f"The run {state} ({ended['end_reason']}). {ended.get('detail') or ''}".strip())

    def _session(self, agent: str, session_id: str | None) -> Json:
        if not session_id:
            return self._site.request("POST", "sessions/", {"agent": agent})
        missing = Failure(f"There is no session {session_id!r}, or it is not yours.")
        if not (session_id.isascii() and session_id.isalnum()):
            raise missing
        try:
            session = self._site.get(f"sessions/{session_id}/")
        except Refused as refusal:
            raise (missing if refusal.status == 404 else refusal) from None
        if session["agent"] != agent:
            raise Failure(f"That session is with the agent {session['agent']!r}, not {agent!r}.")
        return session

    def _has_schema(self, agent: str) -> bool:
        """Whether the answer must fit a schema. Its failed tries would then spoil the JSON on standard output."""
        with suppress(Refused):  # An end user may not read agents.
            return self._site.get(f"agents/{segment(agent)}/").get("output_schema") is not None
        return False

    def _start(self, session: Json, text: str) -> Json:
        try:
            return self._send_input(session, text)
        except Refused:
            with suppress(Failure):
                self._site.request("DELETE", f"sessions/{session['id']}/")
            raise

    def _go_on(self, session: Json, text: str, waits: Waits) -> Json:
        """Return the latest run, the one whose question the text answers, or a new one."""
        question = next((call for call in waits.calls() if call["waiting_for"] == "answer"), None)
        if text.strip() and not question:
            return self._send_input(session, text)
        runs = self._site.rows(f"sessions/{session['id']}/runs/")
        if not runs:
            raise Failure("The message is empty, and the session has no run to show.")
        if not (text.strip() and question):
            return runs[-1]
        self._run = next((run for run in runs if not run["ended_at"]), runs[-1])
        waits.decide(question, "answer", text)
        self._shown_until = datetime.fromisoformat(question["created_at"])
        return self._run

    def _send_input(self, session: Json, text: str) -> Json:
        path, key = f"sessions/{session['id']}/runs/", secrets.token_hex(16)
        self._send = partial(self._site.request, "POST", path, {"input": text}, key=key)
        return self._send(repeatable=True)

    def _follow(self, run_id: str, waits: Waits) -> Json:
        """Show the run's frames, and return it once it has ended. The stream is closed while the run waits."""
        after = 0
        while True:
            with closing(self._site.frames(f"runs/{run_id}/stream/", after)) as frames:
                for frame in frames:
                    if not self._shown_until or datetime.fromisoformat(frame["at"]) > self._shown_until:
                        self._output.show(frame)
                    if frame["type"] == "run.ended":
                        return dict(frame["data"])
                    if frame["type"] == "run.waiting":
                        after = frame["seq"]
                        break
            waits.attend(run_id)

    def _cancel(self) -> str:
        """Cancel the run, and say how that went. If its input was on the way, the same key tells which run it is."""
        try:
            if (run := self._run or (self._send and self._send())) is None:
                return "Interrupted. Nothing was sent."
            status = self._site.request("POST", f"runs/{run['id']}/cancel/")["status"]
        except Failure as failure:
            return f"The run could not be cancelled, and may go on. {failure}"
        return "The run was cancelled." if status.startswith("cancel") else f"The run had already {status}."


def _read(text: str) -> str:
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape") if sys.stdin else ""
    return _utf8(text)


def _utf8(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Failure("What you gave is not text in UTF-8.") from None
    return text
