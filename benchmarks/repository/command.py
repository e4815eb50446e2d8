"""Measure a workspace that holds Django's source tree: against git, an empty workspace, and itself later on."""

import asyncio
import itertools
import statistics
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks import options, report
from benchmarks.repository import source
from benchmarks.scripted import Scripted
from benchmarks.target import Bench, Spoiled, expect, new_bench
from tests.support.scripts import call, script

CHANGES = 1_000
INTAKES = 3
REPEATS = 21
SAME = 1.25  # What "no slower" allows for noise.

Row = tuple[str, float, str, float, float]  # A figure, the one that it is compared with, and the most for their ratio.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--source", type=Path, help="a source distribution to use; default: pip downloads Django's")
    options.add_scale(parser)


def run(chosen: Namespace) -> bool:
    report.heading(chosen.scale)
    try:
        count, rows = asyncio.run(_run(chosen))
    except Exception as error:
        report.progress(f"repository: failed with {error!r}")
        return False
    header = [f"{count:,} files", "ms", "compared with", "ms", "ratio", "goal, at most", ""]
    report.table(header, ([*row[:4], *_judge(row[1] / row[3], row[4])] for row in rows))
    return True


def _judge(ratio: float, most: float) -> list[str]:
    return [f"{ratio:.2f}", f"{most:g}", report.verdict(ratio, most)]


async def _run(chosen: Namespace) -> tuple[int, list[Row]]:
    async with new_bench() as bench:
        tree = source.read(chosen.source or source.download(bench.folder / "download"), chosen.scale)
        return len(tree), _Trial(bench, tree).measure(options.scaled(CHANGES, chosen.scale))


class _Trial:
    def __init__(self, bench: Bench, tree: source.Tree) -> None:
        self._target, self._folder, self._tree = Scripted(bench), bench.folder, tree
        self._api = self._target.api
        self._numbers = itertools.count()

    def measure(self, changes: int) -> list[Row]:
        empty, new, worn = (self._target.session() for _ in range(3))
        self._take_in(new)
        self._take_in(worn)
        for path in itertools.islice(itertools.cycle(self._tree), changes):
            response = self._api.request("PUT", f"sessions/{worn}/files/{quote(path)}", content=self._new_text())
            response.raise_for_status()
        sessions = {"empty": empty, "new": new, "worn": worn}
        _medians({name: partial(self._shell, session) for name, session in sessions.items()}, 1)  # Makes the checkouts.
        shell = _medians({name: partial(self._shell, session) for name, session in sessions.items()}, REPEATS)
        fork = _medians({name: partial(self._fork, session) for name, session in sessions.items()}, REPEATS)
        intake = _medians(
            {
                "git": lambda: source.git_seconds(self._variant(), self._folder / f"git{next(self._numbers)}"),
                "new": lambda: self._take_in(self._target.session()),
                "worn": lambda: self._take_in(self._api.post(f"sessions/{worn}/fork/")["id"]),
            },
            INTAKES,
        )
        later = f"after {changes:,} changes"
        return [
            ("taking the archive in", intake["new"], "`git add -A && git commit`", intake["git"], 5),
            ("a run with a shell call that changes one file", shell["new"], "an empty workspace", shell["empty"], 3),
            ("a fork", fork["new"], "an empty workspace", fork["empty"], SAME),
            (f"taking it in, {later}", intake["worn"], "before them", intake["new"], SAME),
            (f"the shell call, {later}", shell["worn"], "before them", shell["new"], SAME),
            (f"a fork, {later}", fork["worn"], "before them", fork["new"], SAME),
        ]

    def _take_in(self, session: str) -> float:
        archive, began = source.packed(self._variant()), time.perf_counter()
        expect("status", 201, self._api.request("POST", f"sessions/{session}/files/", content=archive).status_code)
        return time.perf_counter() - began

    def _shell(self, session: str) -> float:
        steps, began = script(call("shell", command=f"echo {next(self._numbers)} >> changed.txt")), time.perf_counter()
        run = self._target.finish(self._api.send(session, steps))
        seconds = time.perf_counter() - began
        if not (text := self._api.texts(session, "tool")[-1]).endswith("d: changed.txt]"):
            raise Spoiled(f"The run {run['id']} did not change its file: {text}")
        return seconds

    def _fork(self, session: str) -> float:
        began = time.perf_counter()
        self._api.post(f"sessions/{session}/fork/")
        return time.perf_counter() - began

    def _variant(self) -> source.Tree:
        return source.variant(self._tree, next(self._numbers))

    def _new_text(self) -> bytes:
        return b"%d\n" % next(self._numbers)


def _medians(actions: Mapping[str, Callable[[], float]], repeats: int) -> dict[str, float]:
    """In milliseconds. The actions take turns, so that a change in the machine's load meets them all."""
    rounds = [{name: action() for name, action in actions.items()} for _ in range(repeats)]
    return {name: 1000 * statistics.median(each[name] for each in rounds) for name in actions}
