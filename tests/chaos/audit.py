"""Compare what the crowd asked for, what the tools say that they did, and what the site recorded."""

from collections import Counter

from tests.chaos.crowd import ANSWER
from tests.support.client import ENDED
from tests.support.probes import Probe
from tests.support.scripts import script

BOOKINGS = "SELECT split_part(name, ':', 1) FROM auth_group"
APPROVALS = "SELECT call_id || waiting_for FROM runs_app_decision WHERE decision = 'approve'"
UNKNOWN_OUTCOMES = "SELECT count(*) FROM runs_app_decision WHERE waiting_for = 'unknown_outcome'"


class Audit:
    def __init__(self, cluster):
        self.api, self.findings, self.figures = cluster.api, [], Counter()
        self.bookings = Counter(cluster.postgres.sql(BOOKINGS, cluster.database))
        self.approvals = Counter(cluster.postgres.sql(APPROVALS, cluster.database))
        self.figures["unknown outcomes decided"] = int(cluster.postgres.sql(UNKNOWN_OUTCOMES, cluster.database)[0])

    def expect(self, holds, finding):
        if not holds:
            self.findings.append(finding)

    def session(self, session, errands):
        runs = {run["id"]: run for run in self.api.rows(f"sessions/{session}/runs/", limit=500)}
        events = self.api.events(session, limit=500)
        calls = self.api.rows("tool-calls/", session=session, limit=500)
        accepted = [run for errand in errands for run in errand.runs]
        self.expect(list(runs) == accepted, f"runs lost or doubled: session {session}")
        self.expect([e["seq"] for e in events] == list(range(1, len(events) + 1)), f"event numbers: session {session}")
        self.figures.update({"sessions": 1, "events": len(events)})
        for errand in errands:
            for run in filter(None, map(runs.get, errand.runs)):
                self.run(run, errand, [event["type"] for event in events if event["run"] == run["id"]])
            for name, label in errand.labels.items():
                self.effect(name, label, [call for call in calls if call["arguments"]["label"] == label])
            if errand.runs and runs[errand.runs[-1]]["status"] == "completed":
                made = {call["name"] for call in calls if call["run"] in errand.runs}
                self.expect(made == set(errand.labels), f"calls skipped: run {errand.runs[-1]}")
        self.history(session, errands, runs)

    def run(self, run, errand, events):
        name = f"run {run['id']}"
        self.figures[f"runs ended as {run['end_reason']}"] += 1
        self.expect(run["status"] in ENDED, f"never ended: {name}")
        self.expect(events.count("run.ended") == 1, f"not ended once: {name}, {events.count('run.ended')} times")
        self.expect(events[-1] == "run.ended", f"written to after its end: {name}")
        asked = ["user"] * (errand.cancels and run["id"] == errand.runs[0])
        self.expect(run["end_reason"] in ["answered", "worker_lost", *asked], f"wrong end: {name}, {run['detail']}")
        self.expect(run["status"] != "completed" or run["output"] == "".join(ANSWER), f"wrong output: {name}")

    def effect(self, name, label, calls):
        """`calls` are one call and its copies in retried runs."""
        trace = Probe(label).trace
        succeeded = any(call["result"] == label for call in calls)
        self.figures[f"{name} ran"] += len(trace)
        self.expect(trace or not succeeded, f"result without an effect: {label}")
        self.expect(len(set(trace)) <= 1, f"idempotency key changed: {label}")
        self.expect(all(call["status"] != "failed" for call in calls) or name == "book", f"call failed: {label}")
        if name == "book":
            self.figures["book committed"] += self.bookings[label]
            self.expect(
                self.bookings[label] == succeeded, f"transactional effect: {label}, {self.bookings[label]} rows"
            )
        elif name == "look_up":
            self.figures["look_up ran again"] += len(trace[1:])
        else:
            permitted = sum(self.approvals[f"{call['id']}unknown_outcome"] for call in calls)
            permitted += name == "charge" or any(self.approvals[f"{call['id']}approval"] for call in calls)
            self.figures["unsafe calls that ran twice, by a decision"] += 1 < len(trace) <= permitted
            self.expect(len(trace) <= permitted, f"unsafe effect unasked: {label}, {len(trace)} for {permitted}")

    def history(self, session, errands, runs):
        messages = self.api.messages(session, limit=500)
        started = [errand.text for errand in errands if any(runs[run]["started_at"] for run in errand.runs)]
        said = [message["text"] for message in messages if message["role"] == "user"]
        self.expect(said == started, f"inputs lost or doubled: session {session}")
        answers = {m["text"] for m in messages if m["role"] == "assistant" and not m["interrupted"]}
        self.expect(answers <= {"", "".join(ANSWER)}, f"half an answer: session {session}")

    def goes_on(self, session):
        """The scripted model refuses a history that a provider would."""
        run = self.api.send(session, script("Still here."))
        run = self.api.get(f"runs/{run['id']}/", wait=30)
        self.expect(run["output"] == "Still here.", f"cannot go on: session {session}, {run['status']} {run['detail']}")
