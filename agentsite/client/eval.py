"""`agentsite eval`: evaluate an agent on a suite, and report as CI expects."""

import math
import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

from agentsite.client import command, terminal
from agentsite.client.command import counted
from agentsite.client.eval_report import Report, junit_without_results, tally
from agentsite.client.site import Failure, Json, Refused, Site, Unavailable, segment

HELP = "Evaluate an agent on a suite at AGENTSITE_URL, with AGENTSITE_TOKEN. Exits 1 unless every result passed."

_STOPS = (signal.SIGINT, signal.SIGTERM)
_BAR = "{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]{postfix}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", help="The suite's name.")
    parser.add_argument("--agent", required=True, metavar="NAME")
    parser.add_argument("--agent-version", type=int, metavar="N", help="Such as a draft. By default the live one.")
    parser.add_argument("--model", metavar="M", help="Use this model in place of the version's own.")
    parser.add_argument("--repeats", type=int, metavar="N", help="Run each case N times, to find the flaky ones.")
    parser.add_argument("--max-cost", type=_dollars, metavar="USD", help="For all of its runs and judges.")
    parser.add_argument(
        "--baseline", metavar="ID", help="An evaluation to compare with, or `live` for the live version's latest."
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="Write the results there as JUnit's XML.")


def main(arguments: Sequence[str]) -> int:
    add_arguments(parser := ArgumentParser("agentsite eval", description=HELP))
    return run(parser.parse_args(arguments))


def run(options: Namespace) -> int:
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return command.run(lambda site: _evaluate(site, options), _note_above_bar)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _evaluate(site: Site, options: Namespace) -> int:
    # A path that cannot be written shows before anything is paid for, and no earlier report outlives a failure.
    _save(options.junit, junit_without_results(options.suite, "The command stopped before it had the results."))
    try:
        report, interrupted = _run(site, options)
    except Failure as failure:
        _save(options.junit, junit_without_results(options.suite, str(failure)))
        raise
    try:
        command.write(report.text())
    finally:
        _save(options.junit, report.junit())
    return 0 if report.passed and not interrupted else 1


def _run(site: Site, options: Namespace) -> tuple[Report, bool]:
    """Return the report of a new evaluation, and whether a signal cancelled it."""
    body = {name: getattr(options, name) for name in ("agent", "agent_version", "model", "repeats", "max_cost")}
    evaluation, interrupted = None, False
    try:
        body["baseline"] = _live_baseline(site, options) if options.baseline == "live" else options.baseline
        with _uninterrupted():
            evaluation = _start(site, options.suite, body)
        evaluation = _follow(site, evaluation)
    except KeyboardInterrupt:
        if evaluation is None:
            raise
        evaluation, interrupted = _cancel(site, evaluation), True
    results = site.rows(f"evaluations/{evaluation['id']}/results/", pending="true")
    return Report(evaluation, results, _link(site, evaluation), site.page_of), interrupted


def _live_baseline(site: Site, options: Namespace) -> str | None:
    with _naming("agent", options.agent):
        live = site.get(f"agents/{segment(options.agent)}/")["version"]
    with _naming("suite", options.suite):
        earlier = site.rows(f"suites/{segment(options.suite)}/evaluations/")
    wanted = {"agent": options.agent, "agent_version": live, "model": None, "status": "completed"}
    if matching := [evaluation for evaluation in earlier if wanted.items() <= evaluation.items()]:
        return str(max(matching, key=lambda evaluation: evaluation["created_at"])["id"])
    terminal.note(f"The live version, {live}, has not been evaluated on this suite, so there is no baseline.")
    return None


def _start(site: Site, suite: str, body: Json) -> Json:
    given = {name: value for name, value in body.items() if value is not None}
    try:
        with _naming("suite", suite):
            evaluation = site.request("POST", f"suites/{segment(suite)}/evaluations/", given)
    except Unavailable as error:
        raise Failure(f"{error} If the request arrived, the evaluation is on the suite's page.") from None
    subject = f"version {evaluation['agent_version']} of {evaluation['agent']}"
    terminal.note(f"Evaluating {subject}, in {counted(evaluation['total'], 'run')}: {_link(site, evaluation)}")
    return evaluation


def _follow(site: Site, evaluation: Json) -> Json:
    """Show progress until it has ended."""
    path = f"evaluations/{evaluation['id']}/?wait={1 if os.isatty(2) else 5}"
    with _progress(evaluation["total"]) as show:
        while evaluation["status"] == "running":
            try:
                evaluation = site.get(path)
            except Failure as failure:
                if isinstance(failure, Refused) and failure.status == 404:
                    raise Failure("The evaluation has been deleted, or you may no longer read it.") from None
                raise Failure(f"{failure} The evaluation may go on: {_link(site, evaluation)}") from None
            show(evaluation["total"] - evaluation["pending"], tally(evaluation))
    return evaluation


def _cancel(site: Site, evaluation: Json) -> Json:
    terminal.note("Cancelling the evaluation.")
    try:
        return site.request("POST", f"evaluations/{evaluation['id']}/cancel/", repeatable=True)
    except (Failure, KeyboardInterrupt) as error:
        raise Failure(f"It was not cancelled, and may go on: {_link(site, evaluation)} {error}".strip()) from None


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int, str], None]]:
    """Give a function that shows how many results there are: as a bar on a terminal, and otherwise as lines."""
    shown = 0

    def as_line(done: int, counts: str) -> None:
        nonlocal shown
        if done != shown:
            terminal.note(f"{(shown := done)}/{total}: {counts}")

    def as_bar(done: int, counts: str) -> None:
        bar.n = done
        bar.set_postfix_str(counts)

    if not os.isatty(2) or os.environ.get("TERM") == "dumb":
        yield as_line
        return
    columns = os.get_terminal_size(2).columns or 80  # That of a container may have no size, and tqdm then hides.
    with tqdm(total=total, bar_format=_BAR, leave=False, ncols=min(columns - 1, 100), nrows=24) as bar:
        yield as_bar


def _note_above_bar(text: str) -> None:
    with tqdm.external_write_mode(file=sys.stderr, nolock=True):
        terminal.note(text)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back signals: an evaluation whose id never arrived could not be cancelled."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _naming(kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise (
            Failure(f"There is no {kind} {name!r} that you may read.") if refusal.status == 404 else refusal
        ) from None


def _link(site: Site, evaluation: Json) -> str:
    return f"{site.url}/evaluations/{evaluation['id']}/"


def _save(path: Path | None, content: bytes) -> None:
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise Failure(f"{path} cannot be written: {error.strerror}.") from None


def _dollars(text: str) -> float:
    with suppress(ValueError):
        if 0 < (amount := float(text)) < math.inf:
            return amount
    raise ArgumentTypeError("give an amount above 0, such as 2.50")
