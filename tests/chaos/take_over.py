"""Measure how long a run stands still after its worker is killed, with the default lease and another worker up."""

import argparse
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.model_server import ModelServer
from tests.support.probes import FOLDER_VARIABLE, Probe
from tests.support.scripts import call, script
from tests.support.servers import Postgres, Redis
from tests.support.site import Cluster


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos.take_over", description=__doc__)
    parser.add_argument("--kills", type=int, default=10)
    kills = parser.parse_args().kills
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer(Path(folder)) as model_server,
        Postgres() as postgres,
        Redis() as redis,
        Cluster(Path(folder), model_server, postgres, redis, None) as cluster,
    ):
        os.environ[FOLDER_VARIABLE] = cluster.env[FOLDER_VARIABLE] = folder
        del cluster.env["AGENTSITE_LEASE_SECONDS"]
        cluster.serve("--no-worker")
        cluster.furnish()
        cluster.worker()
        seconds = sorted(measure(cluster) for _ in range(kills))
    print(
        f"{kills} kills: least {seconds[0]:.1f} s, median {statistics.median(seconds):.1f} s, most {seconds[-1]:.1f} s"
    )


def measure(cluster):
    """From the kill until the interrupted tool has started again."""
    probe, spare = Probe(), cluster.worker()
    spare.wait_ready(lambda: "is ready" in spare.log)
    run = cluster.api.send(cluster.api.new_session(), script(call("repeatable", probe=probe, block=True)))
    worker = cluster.worker_running(probe)
    time.sleep(random.uniform(0, 2))  # Anywhere between two renewals of the lease.
    began = time.monotonic()
    worker.kill()
    probe.wait_reached(2)
    seconds = time.monotonic() - began
    probe.open()
    cluster.api.wait_for(run, "completed")
    return seconds


main()
