"""People who send runs, decide calls, cancel and retry, and who ask again when the site does not answer."""

import random
import threading
import time
from dataclasses import dataclass, field

import httpx2

from tests.support.client import ENDED
from tests.support.probes import Probe, unique
from tests.support.scripts import calls, invocation, say, script

TOOLS = ["charge", "refund", "look_up", "book"]
ANSWER = ["All ", "four ", "are ", "done."]
RUNS_IN_A_SESSION = 4
PATIENCE = 180


@dataclass
class Errand:
    """One input, and the runs that the site accepted for it: the first, and its retries."""

    session: str
    text: str
    labels: dict[str, str]
    cancels: bool
    runs: list[str] = field(default_factory=list)


class Crowd:
    def __init__(self, api, seed):
        self.api, self.seed = api, seed
        self.errands, self.complaints = [], []
        self.tickets = threading.Semaphore(0)
        self.sent_home = False

    def visit(self, numbers):
        """Do these errands in one session, each once there is a ticket for it."""
        session = self.insist("POST", "sessions/", {"agent": "chaos"})["id"]
        for number in numbers:
            self.tickets.acquire()
            dice = random.Random(f"{self.seed}/{number}")
            self.errands.append(errand := plan(session, dice))
            try:
                self.see_through(errand, dice)
            except AssertionError as error:
                self.complaints.append(f"session {session}: {error}")

    def see_through(self, errand, dice):
        path, key = f"sessions/{errand.session}/runs/", {"Idempotency-Key": unique()}
        run = self.insist("POST", path, {"input": errand.text}, key)
        errand.runs.append(run["id"])
        if errand.cancels:
            time.sleep(dice.uniform(0, 1.5))
            self.insist("POST", f"runs/{run['id']}/cancel/")
        while (run := self.attend(run, dice))["status"] != "completed" and len(errand.runs) < 3 and dice.random() < 0.7:
            self.insist("POST", f"runs/{run['id']}/retry/")  # Refused as a second one, if its answer was lost.
            retries = [other for other in self.insist("GET", path)["results"] if other["retry_of"] == run["id"]]
            assert retries, f"run {run['id']} could not be retried"
            errand.runs += [retry["id"] for retry in retries]
            run = retries[-1]

    def attend(self, run, dice):
        """Decide the run's calls until it ends."""
        deadline = time.monotonic() + PATIENCE
        while (run := self.insist("GET", f"runs/{run['id']}/?wait=10"))["status"] not in ENDED:
            assert time.monotonic() < deadline, f"run {run['id']} stays {run['status']}"
            for call in self.insist("GET", f"tool-calls/?run={run['id']}&status=waiting")["results"]:
                self.insist("POST", f"tool-calls/{call['id']}/decide/", decision(call, dice))
        return run

    def insist(self, method, path, body=None, headers=None):
        """The answer's JSON, or None for a 409."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not self.sent_home:
            try:
                response = self.api.request(method, path, body, headers=headers)
            except httpx2.TransportError:
                response = None
            if response is not None and response.status_code != 503:
                assert response.is_success or response.status_code == 409, f"{method} {path}: {response.text[:200]}"
                return response.json() if response.is_success else None
            time.sleep(0.3)
        raise AssertionError(f"{method} {path} got no answer")


def plan(session, dice):
    """Four turns: two calls side by side, one call, another, and a streamed answer."""
    labels = {name: unique(name) for name in dice.sample(TOOLS, len(TOOLS))}
    a, b, c, d = (invocation(name, {"label": labels[name], "seconds": dice.uniform(0, 0.6)}) for name in labels)
    return Errand(session, script(calls(a, b), calls(c), calls(d), say(*ANSWER, rate=15)), labels, dice.random() < 0.15)


def decision(call, dice):
    """Like a careful person, look whether an interrupted call took effect before running it again."""
    if call["waiting_for"] == "unknown_outcome" and Probe(call["arguments"]["label"]).trace:
        return {"decision": "answer", "text": "It took effect."}
    return {"decision": "approve" if dice.random() < 0.8 else "deny"}
