"""What to do while a run waits: ask the person at the terminal, or say where it can be decided."""

import time

from agentsite.client import terminal
from agentsite.client.site import Failure, Json, Refused, Site

_PROMPTS = {
    "approval": "Approve? [y/n] ",
    "unknown_outcome": "Run it again? [y/n] ",
    "budget": "Go on? [y/n] ",
    "answer": "Your answer: ",
}
_STATES = {
    "approval": "waits for an approval",
    "unknown_outcome": "was interrupted, may have taken effect, and waits for a decision",
    "client": "waits for the client that offered it",
}
_DECISIONS = {"y": "approve", "yes": "approve", "n": "deny", "no": "deny"}


class Waits:
    """The calls that wait in one session and its subagents."""

    def __init__(self, site: Site, session_id: str, keyboard: terminal.Keyboard | None) -> None:
        self._site, self._session_id, self._keyboard = site, session_id, keyboard
        self._told: set[tuple[str, int]] = set()

    def calls(self) -> list[Json]:
        return self._site.rows(f"sessions/{self._session_id}/waiting/")

    def attend(self, run_id: str) -> None:
        """Return once the run works or has ended. Raises Failure if it needs a person, and there is none.

        It polls, since the run's stream does not tell of its subagents, or of the run ahead of it.
        """
        pause = 0.05
        while (status := self._site.get(f"runs/{run_id}/")["status"]) in ("queued", "waiting"):
            calls = self.calls()
            if calls and self._keyboard is None:
                raise self._unattended(calls, status)
            try:
                asked = self._ask_or_tell(calls)
            except EOFError:
                raise self._unattended([], status) from None
            time.sleep(pause := 0.05 if asked else min(pause * 1.5, terminal.POLL_SECONDS))

    def decide(self, call: Json, decision: str, text: str = "") -> None:
        """Decide the very wait that was shown. The site refuses if the call has moved on, so it can be repeated."""
        body = {"decision": decision, "text": text} | {name: call[name] for name in ("waiting_for", "wait_number")}
        self._site.request("POST", f"tool-calls/{call['id']}/decide/", body, repeatable=True)

    def _ask_or_tell(self, calls: list[Json]) -> bool:
        """Ask about the first call that the person can decide, if there is one. An end user sees no arguments."""
        for call in calls:
            if call["waiting_for"] in _PROMPTS and "arguments" in call and not _needs_other(call):
                self._ask(call)
                return True
            if _wait_of(call) not in self._told:
                self._told.add(_wait_of(call))
                terminal.note(f"{self._describe(call)}\nWaiting for it: {self._site.page_of(self._session_id)}")
        return False

    def _ask(self, call: Json) -> None:
        assert self._keyboard
        self._keyboard.tell(self._describe(call))
        decision = text = ""
        while not decision:
            line = self._keyboard.ask(_PROMPTS[call["waiting_for"]], lambda: self._still_waits(call))
            if line is None:
                self._keyboard.tell("That was settled elsewhere.")
                return
            if call["waiting_for"] == "answer":
                decision, text = "answer" if line else "", line
            else:
                word, _, text = line.partition(" ")
                decision = _DECISIONS.get(word.lower().rstrip(","), "")
        try:
            self.decide(call, decision, text)
        except Refused as refusal:
            if refusal.status not in (400, 409):
                raise
            self._keyboard.tell(f"That was not taken. {refusal}")

    def _still_waits(self, call: Json) -> bool:
        return _wait_of(call) in map(_wait_of, self.calls())

    def _describe(self, call: Json) -> str:
        own, reason = call["session"] == self._session_id, call["waiting_for"]
        who = "The agent" if own else "A subagent"
        if reason == "answer":
            return f"{who} asks: {call['arguments'].get('question', '')}"
        if reason == "budget":
            return f"{who} has used its turns, and waits for more budget."
        arguments = terminal.literal(call["arguments"]) if "arguments" in call else ""
        state = _STATES.get(reason, f"waits for {reason}")
        if call.get("result"):
            state = f"has run. Its result {terminal.literal(call['result'])} {state}"
        if _needs_other(call):
            state += " by a second person"
        words = (f"{who}'s call", call["name"], arguments, f"{state}.")
        return " ".join(filter(None, words))

    def _unattended(self, calls: list[Json], status: str) -> Failure:
        for call in calls:
            terminal.note(self._describe(call))
        state = "The run waits" if status == "waiting" else "The message is queued behind a run that waits"
        return Failure(f"{state}. Decide it at {self._site.page_of(self._session_id)}")


def _needs_other(call: Json) -> bool:
    """Whether only somebody else may decide it. The command's user is taken for the one who asked."""
    return bool(call.get("needs_other")) and call["waiting_for"] in ("approval", "unknown_outcome")


def _wait_of(call: Json) -> tuple[str, int]:
    return call["id"], call["wait_number"]
