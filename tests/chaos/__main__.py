"""Run the chaos trial on a cluster of its own, and exit with 1 if the audit finds anything."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from tests.chaos import trial
from tests.chaos.faults import KINDS
from tests.support.model_server import ModelServer
from tests.support.probes import FOLDER_VARIABLE
from tests.support.servers import Postgres, Redis
from tests.support.site import Cluster


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="decides the faults and the inputs, but not their timing")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="the faults to choose from")
    parser.add_argument("--no-fence", dest="fence", action="store_false", help="show that the audit can fail")
    options = parser.parse_args()
    began, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="agentsite-chaos-"))
    (folder / "traces").mkdir()
    os.environ[FOLDER_VARIABLE] = str(folder / "traces")
    print(f"Logs and traces are in {folder}, and stay there if the audit fails.", flush=True)
    with (
        ModelServer(folder) as model_server,
        Postgres() as postgres,
        Redis() as redis,
        Cluster(folder, model_server, postgres, redis, None) as cluster,
    ):
        cluster.serve("--no-worker")
        cluster.new_model(name="chat")
        audit = trial.hold(cluster, **vars(options), tell=partial(print, flush=True))
    print(*(f"{count:7} {name}" for name, count in sorted(audit.figures.items())), *audit.findings[:50], sep="\n")
    kinds = Counter(finding.partition(":")[0] for finding in audit.findings)
    print(f"{len(audit.findings)} findings in {time.monotonic() - began:.0f} s", *kinds.most_common(), sep="\n")
    if audit.findings:
        sys.exit(1)
    shutil.rmtree(folder)


main()
