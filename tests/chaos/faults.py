"""What goes wrong, in an order that the seed decides."""

import random
import time
from collections import Counter

from tests.support.waiting import wait_until

WORKERS = 3
PATIENCE = 180
WEIGHTS = {
    "kill_worker": 6,
    "freeze_worker": 8,
    "restart_postgres": 2,
    "restart_redis": 2,
    "stop_worker": 1,
    "kill_web": 1,
    "hang_tools": 2,
    "fill_disk": 2,
}
KINDS = list(WEIGHTS)
BUSIEST_FIRST = """
    SELECT pid, count(run.id) FROM runs_app_worker worker LEFT JOIN runs_app_run run ON run.worker_id = worker.id
    WHERE lease_until > now() GROUP BY pid ORDER BY 2 DESC
"""


class Faults:
    def __init__(self, cluster, disk, crowd, seed):
        self.cluster, self.disk, self.crowd, self.dice = cluster, disk, crowd, random.Random(seed)
        self.lease = float(cluster.env["AGENTSITE_LEASE_SECONDS"])
        self.workers = [cluster.worker() for _ in range(WORKERS)]
        self.done, self.runs_hit, self.complaints = Counter(), 0, []

    def plan(self, count, kinds):
        """One of each kind as far as they go, and the rest by weight."""
        more = self.dice.choices(kinds, [WEIGHTS[kind] for kind in kinds], k=max(0, count - len(kinds)))
        return self.dice.sample(kinds[:count] + more, count)

    def strike(self, kind):
        time.sleep(self.dice.uniform(0.1, 0.8))
        getattr(self, kind)()
        self.done[kind] += 1

    def kill_worker(self):
        (worker := self.busiest()).kill()
        self.replace(worker)

    def stop_worker(self):
        if code := (worker := self.busiest()).terminate():
            self.complaints.append(f"worker {worker.pid} exited with {code} on SIGTERM")
        self.replace(worker)

    def freeze_worker(self):
        """Mostly for longer than its lease."""
        (worker := self.busiest()).freeze()
        time.sleep(self.lease * self.dice.uniform(0.8, 2))
        worker.thaw()

    def restart_postgres(self):
        self.cluster.postgres.stop(crash=self.dice.random() < 0.5)
        time.sleep(self.lease * self.dice.uniform(0, 1.2))
        self.cluster.postgres.start()

    def restart_redis(self):
        self.cluster.redis.stop()
        time.sleep(self.lease * self.dice.uniform(0, 1.2))
        self.cluster.redis.start()

    def kill_web(self):
        self.cluster.crash_and_restart()

    def hang_tools(self):
        """They go on hanging during the faults that follow."""
        self.crowd.send_hung_tools()

    def fill_disk(self):
        with self.disk.filled():
            time.sleep(self.lease * self.dice.uniform(0.5, 1.5))

    def wait_for_workers(self):
        wait_until(lambda: len(self.leased()) == WORKERS, "every worker to hold a lease", seconds=PATIENCE)

    def busiest(self):
        worker, held = wait_until(self.leased, "a worker that holds a lease", seconds=PATIENCE)[0]
        self.runs_hit += held
        return worker

    def leased(self):
        """The workers that hold a lease, each with the number of its runs."""
        for worker in [worker for worker in self.workers if not worker.alive]:
            # One that finds no database as it starts says so and exits, and a supervisor would start it again.
            assert "The database cannot be used" in worker.log, f"A worker exited by itself:\n{worker.log[-3000:]}"
            self.replace(worker)
        workers = {str(worker.pid): worker for worker in self.workers}
        rows = (row.split("|") for row in self.cluster.postgres.sql(BUSIEST_FIRST, self.cluster.database))
        return [(workers[pid], int(held)) for pid, held in rows if pid in workers]

    def replace(self, worker):
        self.workers[self.workers.index(worker)] = self.cluster.worker()
