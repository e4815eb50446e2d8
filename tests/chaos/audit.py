"""Compare what the crowd asked for, what the tools say that they did, and what the site recorded."""

from collections import Counter

from tests.chaos.crowd import ANSWER, PATIENCE, REPORT
from tests.support.client import ENDED
from tests.support.probes import Probe
from tests.support.scripts import script

BOOKINGS = "SELECT split_part(name, ':', 1) FROM auth_group"
APPROVALS = "SELECT call_id || waiting_for FROM runs_app_decision WHERE decision = 'approve'"
UNKNOWN_OUTCOMES = "SELECT count(*) FROM runs_app_decision WHERE waiting_for = 'unknown_outcome'"
MEGABYTES = "SELECT pg_database_size(current_database()) >> 20"
NO_SPACE = "No space left on device"


class Audit:
    def __init__(self, cluster):
        self.api, self.findings, self.figures = cluster.api, [], Counter()
        self.bookings = Counter(cluster.postgres.sql(BOOKINGS, cluster.database))
        self.approvals = Counter(cluster.postgres.sql(APPROVALS, cluster.database))
        self.figures["unknown outcomes decided"] = int(cluster.postgres.sql(UNKNOWN_OUTCOMES, cluster.database)[0])
        self.figures["MB stored"] = int(cluster.postgres.sql(MEGABYTES, cluster.database)[0])

    def expect(self, holds, finding):
        if not holds:
            self.findings.append(finding)

    def session(self, session, errands):
        runs = {run["id"]: run for run in self.api.rows(f"sessions/{session}/runs/", limit=500)}
        events = self.api.events(session, limit=500)
        calls = self.api.rows("tool-calls/", session=session, limit=500)
        children = [self.child(child["id"]) for child in self.api.rows("sessions/", parent=session)]
        log = self.api.request("GET", f"sessions/{session}/files/log").text.split()
        accepted = [run for errand in errands for run in errand.runs]
        self.expect(list(runs) == accepted, f"runs lost or doubled: session {session}")
        self.expect([e["seq"] for e in events] == list(range(1, len(events) + 1)), f"event numbers: session {session}")
        self.figures.update({"sessions": 1, "events": len(events)})
        for errand in errands:
            for run in filter(None, map(runs.get, errand.runs)):
                own = [event["type"] for event in events if event["run"] == run["id"]]
                self.run("runs", run, own, "".join(ANSWER), ["user"] * (errand.cancels and run["id"] == errand.runs[0]))
            for name, label in errand.labels.items():
                copies = [call for call in calls if label in str(call["arguments"])]
                if name == "shell":
                    self.shell(label, copies, log)
                elif name == "task":
                    self.task(label, copies, children)
                else:
                    self.effect(name, label, copies)
            if errand.runs and runs[errand.runs[-1]]["status"] == "completed":
                made = {call["name"] for call in calls if call["run"] in errand.runs}
                self.expect(made == set(errand.labels), f"calls skipped: run {errand.runs[-1]}")
        self.history(session, errands, runs)

    def run(self, kind, run, events, output, cancelled_by):
        name = f"run {run['id']}"
        reason = "a full disk" if NO_SPACE in (run["detail"] or "") else run["end_reason"]
        self.figures[f"{kind} ended as {reason}"] += 1
        self.expect(run["status"] in ENDED, f"never ended: {name}")
        self.expect(events.count("run.ended") == 1, f"not ended once: {name}, {events.count('run.ended')} times")
        last = [kind for kind in events if kind != "run.dismissed"][-1]  # That is about an ended run.
        self.expect(last == "run.ended", f"written to after its end: {name}, {events[-6:]}")
        allowed = ["answered", "worker_lost", "a full disk", *cancelled_by]
        self.expect(reason in allowed, f"wrong end: {name}, {reason}, {run['detail']}")
        self.expect(run["status"] != "completed" or run["output"] == output, f"wrong output: {name}")

    def child(self, session):
        """Check a subagent's session, and return its calls."""
        (run,) = self.api.rows(f"sessions/{session}/runs/")
        events = [event["type"] for event in self.api.events(session, limit=500) if event["run"] == run["id"]]
        self.run("subagents", run, events, REPORT, ["parent"])
        return self.api.tool_calls(run)

    def task(self, label, copies, children):
        """Each copy of the call starts one subagent at most, which books once if its own call says so."""
        started = [calls for calls in children if any(call["arguments"]["label"] == label for call in calls)]
        booked = sum(call["result"] == label for calls in started for call in calls)
        self.expect(len(started) <= len(copies), f"subagent doubled: {label}")
        self.expect(self.bookings[label] == booked, f"subagent's effect: {label}, {self.bookings[label]} rows")
        self.expect(started or all(call["result"] != REPORT for call in copies), f"report without a subagent: {label}")

    def shell(self, label, copies, log):
        """However often the command ran, the file has its line once if the call succeeded, and otherwise not."""
        succeeded = any(call["status"] == "succeeded" for call in copies)
        self.figures["shell succeeded"] += succeeded
        self.expect(log.count(label) == succeeded, f"shell's effect: {label}, {log.count(label)} lines")
        self.expect(not failures(copies), f"call failed: {label}, {failures(copies)}")

    def hung(self, label, run):
        run = self.api.wait_for(run, seconds=PATIENCE)
        events = [event["type"] for event in self.api.events(run["session"], limit=500) if event["run"] == run["id"]]
        self.run("runs with hung tools", run, events, "".join(ANSWER), [])
        statuses = {call["status"] for call in self.api.tool_calls(run, limit=500)}
        self.expect(run["status"] != "completed" or statuses == {"failed"}, f"hung call: {label}, {statuses}")
        self.expect(not self.bookings[label], f"hung transaction committed: {label}")

    def effect(self, name, label, calls):
        """`calls` are one call and its copies in retried runs."""
        trace = Probe(label).trace
        succeeded = any(call["result"] == label for call in calls)
        self.figures[f"{name} ran"] += len(trace)
        self.expect(trace or not succeeded, f"result without an effect: {label}")
        self.expect(len(set(trace)) <= 1, f"idempotency key changed: {label}")
        self.expect(not failures(calls) or name == "book", f"call failed: {label}, {failures(calls)}")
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


def failures(calls):
    """The results of the calls that failed, unless a full disk was the cause."""
    return [call["result"] for call in calls if call["status"] == "failed" and NO_SPACE not in call["result"]]
