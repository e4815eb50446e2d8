"""The crowd, the faults and the audit, together."""

from concurrent.futures import ThreadPoolExecutor

from tests.chaos.audit import Audit
from tests.chaos.crowd import HUNG_TOOLS, PATIENCE, RUNS_IN_A_SESSION, TOOLS, Crowd
from tests.chaos.faults import KINDS, Faults
from tests.support.small_disk import SmallDisk
from tests.support.waiting import wait_until

PEOPLE = 40


def hold(cluster, *, runs, faults, seed, kinds=KINDS, fence=True, tell=lambda line: None):
    """Return the finished audit. The cluster must be serving, with the model chat and no workers."""
    cluster.env["AGENTSITE_MODULES"] += ",tests.chaos.tools" + ("" if fence else ",tests.chaos.no_fence")
    cluster.server.kill()
    with SmallDisk(cluster.postgres, cluster.database, megabytes=100 + runs // 8) as disk:
        return run_trial(cluster, disk, runs, faults, seed, kinds, tell)


def run_trial(cluster, disk, runs, faults, seed, kinds, tell):
    crowd = Crowd(cluster.api, seed)
    storm = Faults(cluster, disk, crowd, seed)
    cluster.serve("--no-worker")
    cluster.api.new_agent(name="chaos", tools=[*TOOLS, *HUNG_TOOLS, "shell", "task"], approvals={"shell": "never"})
    storm.wait_for_workers()
    with ThreadPoolExecutor(PEOPLE) as people:
        numbers = range(runs)
        visits = [people.submit(crowd.visit, numbers[n : n + RUNS_IN_A_SESSION]) for n in numbers[::RUNS_IN_A_SESSION]]
        told = 0
        try:
            for number, kind in enumerate(storm.plan(faults, kinds), 1):
                admit(crowd, runs * number // faults)
                storm.strike(kind)
                tell(f"fault {number}/{faults}: {kind}, after {len(crowd.errands)} runs")
                for complaint in crowd.complaints[told:]:
                    told += 1
                    tell(complaint)
            admit(crowd, runs)
            for visit in visits:
                visit.result()
        finally:
            crowd.sent_home = True
            crowd.tickets.release(runs)
    storm.wait_for_workers()
    audit = Audit(cluster)
    sessions = sorted({errand.session for errand in crowd.errands})
    for session in sessions:
        audit.session(session, [errand for errand in crowd.errands if errand.session == session])
    for label, run in crowd.hung.items():
        audit.hung(label, run)
    with ThreadPoolExecutor(8) as people:
        list(people.map(audit.goes_on, sessions))
    audit.findings += crowd.complaints + storm.complaints
    audit.expect("deadlock detected" not in (cluster.postgres.folder / "postgres.log").read_text(), "deadlock: logged")
    audit.figures.update({"inputs": len(crowd.errands), "runs held by a struck worker": storm.runs_hit})
    audit.figures.update({f"faults: {kind}": count for kind, count in storm.done.items()})
    return audit


def admit(crowd, total):
    """Runs are let in batch by batch, so that every fault falls on some that have just begun."""
    for _ in range(total - len(crowd.errands)):
        crowd.tickets.release()
    wait_until(lambda: len(crowd.errands) >= total, f"{total} runs to be sent", seconds=2 * PATIENCE)
