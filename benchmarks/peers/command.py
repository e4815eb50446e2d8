"""Run the same work through Agentsite and its peers, and compare them."""

import asyncio
import statistics
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from itertools import product

from benchmarks import options, report
from benchmarks.peers.targets import TARGETS
from benchmarks.peers.workloads import WORKLOADS, ten_turns
from benchmarks.report import Figures
from benchmarks.target import new_bench

# Agentsite's figure is to be at most so many times the peer's.
GOALS = (
    ("CPU ms a turn", "dbos", 0.6),
    ("CPU ms a turn", "agno", 1.15),
    ("ms a turn, alone", "dbos", 0.8),
    ("CPU µs a streamed word", "dbos", 0.95),
    ("word lag p99 ms, 100 streams", "dbos", 1),
    ("MB resident", "dbos", 1.2),
    ("ms, exchange 200", "agno", 1),
    ("bytes stored a byte said", "agno", 0.8),
    ("cancel of a stalled model, ms (5,000: never)", "dbos", 0.05),
)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_choice(parser, "--workloads", WORKLOADS)
    options.add_choice(parser, "--targets", TARGETS)
    parser.add_argument("--rounds", type=options.count, default=3, help="each figure is their median; default: 3")
    options.add_scale(parser)


def run(chosen: Namespace) -> bool:
    """The targets take turns, so that a slow spell of the machine falls on all of them."""
    samples: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    complete = True
    for number, workload, target in product(range(1, chosen.rounds + 1), chosen.workloads, chosen.targets):
        try:
            figures = asyncio.run(_measure(target, workload, chosen.scale))
            outcome = ", ".join(map(report.number, figures.values()))
        except Exception as error:
            figures, outcome, complete = {}, f"failed with {error!r}", False
        report.progress(f"Round {number}, {workload}, {target}: {outcome}")
        for name, value in figures.items():
            samples[name][target].append(value)
    medians = {name: {who: statistics.median(values) for who, values in row.items()} for name, row in samples.items()}
    report.heading(chosen.scale, f"Medians of {chosen.rounds} rounds." if chosen.rounds > 1 else "One round.")
    report.table(["", *chosen.targets], ([name, *map(row.get, chosen.targets)] for name, row in medians.items()))
    _judge(medians)
    return complete


async def _measure(name: str, workload: str, scale: float) -> Figures:
    """On a new server with an empty store, after one run to warm it."""
    async with new_bench() as bench:
        target = TARGETS[name](bench)
        await ten_turns(target)
        return await asyncio.wait_for(WORKLOADS[workload](target, scale), 400 * max(scale, 1))


def _judge(medians: dict[str, Figures]) -> None:
    rows = []
    for name, peer, most in GOALS:
        if "agentsite" in (row := medians.get(name, {})) and row.get(peer):
            ratio = row["agentsite"] / row[peer]
            rows.append([name, peer, f"{ratio:.3f}", f"{most:g}", report.verdict(ratio, most)])
    if rows:
        report.table(["Agentsite's", "over that of", "ratio", "goal, at most", ""], rows)
