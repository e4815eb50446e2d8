"""People who send runs, decide calls, cancel and retry, and who ask again when the site does not answer."""

import random
import threading
import time
from dataclasses import dataclass, field

import httpx2

from tests.support.client import ENDED
from tests.support.probes import Probe, unique
from tests.support.scripts import call, calls, invocation, say, script

TOOLS = ["charge", "refund", "look_up", "book"]
HUNG_TOOLS = {"hang": 22, "hang_in_a_transaction": 3, "block_the_loop": 1, "exit_in_a_task": 1}  # Calls of each.
REPORT = "Booked."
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
        self.errands, self.hung, self.complaints = [], {}, []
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
            except Exception as error:  # The person goes on, or the trial would wait for their other inputs.
                self.complaints.append(f"session {session}: {error!r}")

    def send_hung_tools(self):
        """Start a run with more hung calls than a worker has connections, and return it."""
        session, label = self.insist("POST", "sessions/", {"agent": "chaos"})["id"], unique("hung")
        made = [invocation(name, {"label": label}) for name, count in HUNG_TOOLS.items() for _ in range(count)]
        body, key = {"input": script(calls(*made), "".join(ANSWER))}, {"Idempotency-Key": unique()}
        self.hung[label] = self.insist("POST", f"sessions/{session}/runs/", body, key)
        return self.hung[label]

    def see_through(self, errand, dice):
        path, key = f"sessions/{errand.session}/runs/", {"Idempotency-Key": unique()}
        run = self.insist("POST", path, {"input": errand.text}, key)
        errand.runs.append(run["id"])
        if errand.cancels:
            time.sleep(dice.uniform(0, 1.5))
            self.insist("POST", f"runs/{run['id']}/cancel/")
        while (run := self.attend(run, dice))["status"] != "completed" and len(errand.runs) < 3 and dice.random() < 0.7:
            self.insist("POST", f"runs/{run['id']}/retry/")  # Refused as a second one, if its answer was lost.
            later = self.insist("GET", path)["results"]  # The retry of a retry that never began names the first run.
            retries = later[[other["id"] for other in later].index(run["id"]) + 1 :]
            assert retries, f"run {run['id']} could not be retried"
            errand.runs += [retry["id"] for retry in retries]
            run = retries[-1]

    def attend(self, run, dice):
        """Decide the run's calls until it ends."""
        deadline = time.monotonic() + PATIENCE
        while (run := self.insist("GET", f"runs/{run['id']}/?wait=10"))["status"] not in ENDED:
            assert time.monotonic() < deadline, f"run {run['id']} stays {run['status']}"
            for made in self.insist("GET", f"tool-calls/?run={run['id']}&status=waiting")["results"]:
                if made["waiting_for"] != "subagent":
                    self.insist("POST", f"tool-calls/{made['id']}/decide/", decision(made, dice))
            if run["status"] == "waiting":  # For a subagent, `wait` returns at once.
                time.sleep(0.1)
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
    """Four turns: two calls side by side, one call, another, and a streamed answer.

    A quarter of the inputs also append to a file in the shell, and a quarter also have a subagent book something.
    """
    labels = {name: unique(name) for name in dice.sample(TOOLS, len(TOOLS))}
    a, b, c, d = (invocation(name, {"label": labels[name], "seconds": dice.uniform(0, 0.6)}) for name in labels)
    turns = [[a, b], [c], [d]]
    if dice.random() < 0.25:
        labels["shell"] = unique("shell")
        command = f"echo {labels['shell']} >> log; sleep {dice.uniform(0, 0.6):.2f}"
        dice.choice(turns).append(invocation("shell", {"command": command}))
    if dice.random() < 0.25:
        labels["task"] = unique("task")
        prompt = script(call("book", label=labels["task"], seconds=dice.uniform(0, 0.6)), REPORT)
        dice.choice(turns).append(invocation("task", {"agent": "chaos", "prompt": prompt}))
    text = script(*(calls(*turn) for turn in turns), say(*ANSWER, rate=15))
    return Errand(session, text, labels, dice.random() < 0.15)


def decision(made, dice):
    """Like a careful person, look whether an interrupted call took effect before running it again.

    A retry also asks about a subagent that the cancel interrupted, which has no trace to look at.
    """
    if made["waiting_for"] == "unknown_outcome" and made["name"] != "task" and Probe(made["arguments"]["label"]).trace:
        return {"decision": "answer", "text": "It took effect."}
    return {"decision": "approve" if dice.random() < 0.8 else "deny"}
