"""An evaluation's report, as text and as JUnit's XML."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agentsite.client import terminal
from agentsite.client.command import counted
from agentsite.client.site import Json

LONGEST_LINE = 300

_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")  # Beside the control characters.
_UNFINISHED = "The evaluation ended before this result was known."


@dataclass(frozen=True)
class Report:
    """`link` is the evaluation's page, and `page_of` gives that of a session."""

    evaluation: Json
    results: list[Json]
    link: str
    page_of: Callable[[str], str]

    @property
    def passed(self) -> bool:
        counts = self.evaluation
        return bool(counts["status"] == "completed" and 0 < counts["passed"] == counts["total"])

    def text(self) -> str:
        return "".join(f"{line}\n" for line in (*self._cases(), *self._summary()))

    def junit(self) -> bytes:
        """Each result is a test. One that is unfinished is an error, since CI would take a skipped one for a pass."""
        evaluation = self.evaluation
        suite = _element(None, "testsuite", name=evaluation["suite"], timestamp=evaluation["created_at"][:19])
        properties = _element(suite, "properties")
        for name in ("id", "agent", "agent_version", "model", "status"):
            if evaluation[name]:
                _element(properties, "property", name=name, value=evaluation[name])
        _element(properties, "property", name="report", value=self.link)
        names, classname = self._names(), f"{evaluation['suite']}.{evaluation['agent']}"
        for result in self.results:
            name = names[result["case"]] + (f" [{result['repeat'] + 1}]" if evaluation["repeats"] > 1 else "")
            test = _element(suite, "testcase", classname=classname, name=name, time=f"{result['seconds'] or 0:.3f}")
            if result["outcome"] != "passed":
                causes, tag = _causes(result), "failure" if result["outcome"] == "failed" else "error"
                _element(test, tag, "\n".join(causes), message=_line(causes[0]))
            if result["session"]:
                _element(test, "system-out", self.page_of(result["session"]))
        if not self.passed and all(result["outcome"] == "passed" for result in self.results):
            _add_error(suite, self._verdict())
        return _document(suite)

    def _cases(self) -> Iterator[str]:
        """Describe each case that has a failure or an error, regressions first."""
        by_case: dict[str, list[Json]] = defaultdict(list)
        for result in self.results:
            by_case[result["case"]].append(result)
        names, regressions, flaky = self._names(), set(self.evaluation["regressions"]), set(self.evaluation["flaky"])
        for case, results in sorted(by_case.items(), key=lambda item: item[0] not in regressions):
            outcomes = Counter(result["outcome"] for result in results)
            if not (outcomes["failed"] or outcomes["error"]):
                continue
            labels = ["REGRESSION"] * (case in regressions) + ["FLAKY"] * (case in flaky)
            label = ", ".join(labels) or ("FAILED" if outcomes["failed"] else "ERROR")
            yield f"{label}: {names[case]}" + (f" ({outcomes['passed']} of {len(results)} passed)" * (len(results) > 1))
            bad = [result for result in results if result["outcome"] in ("failed", "error")]
            yield from dict.fromkeys(f"  - {_line(cause)}" for result in bad for cause in _causes(result))
            yield ""

    def _summary(self) -> Iterator[str]:
        evaluation = self.evaluation
        yield f"Results    {tally(evaluation)}" + (f", {left:,} unfinished" if (left := evaluation["pending"]) else "")
        if evaluation["interval"]:
            low, high = evaluation["interval"]
            partly = ", of the results with a verdict" * bool(evaluation["errors"] or evaluation["pending"])
            yield f"Pass rate  {_percent(evaluation['pass_rate'])} (95% interval {low:.0%} to {high:.0%}){partly}"
        if comparison := evaluation["comparison"]:
            regressions = counted(len(evaluation["regressions"]), "regression")
            yield f"Baseline   {regressions}, {len(evaluation['fixes']):,} fixed. {_significance(comparison)}"
        if evaluation["flaky"]:
            yield f"Flaky      {counted(len(evaluation['flaky']), 'case')}"
        if evaluation["unrecorded"]:
            yield f"Unrecorded {counted(evaluation['unrecorded'], 'result')} had a call that was not recorded, nor run"
        if evaluation["median_seconds"] is not None:
            yield f"Latency    {evaluation['median_seconds']:.1f} s median, {evaluation['p95_seconds']:.1f} s p95"
        yield "Cost       " + ("unknown" if (cost := evaluation["usage"]["cost"]) is None else f"${cost:,.4f}")
        yield f"Report     {self.link}"
        yield self._verdict()

    def _verdict(self) -> str:
        if self.passed:
            return "Passed."
        cause = "It was cancelled." if self.evaluation["status"] == "cancelled" else ""
        if not self.evaluation["total"]:
            cause = "It has no results."
        return f"Not passed. {_line(self.evaluation['detail'] or cause)}".strip()

    def _names(self) -> dict[str, str]:
        """Return each case's name, with its id where another has the same."""
        names = {result["case"]: _line(result["name"]) for result in self.results}
        uses = Counter(names.values())
        return {case: name if name and uses[name] == 1 else f"{name} ({case})".strip() for case, name in names.items()}


def tally(evaluation: Json) -> str:
    return f"{evaluation['passed']:,} passed, {evaluation['failed']:,} failed, {counted(evaluation['errors'], 'error')}"


def junit_without_results(suite_name: str, cause: str) -> bytes:
    _add_error(suite := _element(None, "testsuite", name=suite_name), cause)
    return _document(suite)


def _causes(result: Json) -> list[str]:
    causes = [result["detail"]] if result["detail"] else []
    for check in result["checks"]:
        if check["passed"] is not True and check["reason"] not in ("", result["detail"]):
            judge = f" (by the model {check['judged_by']})" if check.get("judged_by") else ""
            causes.append(f"{check['type']}{judge}: {check['reason']}")
    return causes or [result["outcome"] or _UNFINISHED]


def _significance(comparison: Json) -> str:
    if not (comparison["better"] or comparison["worse"]):
        return f"No difference on the {counted(comparison['cases'], 'case')} that both have."
    verdict = "is unlikely to be chance" if comparison["significant"] else "may be chance"
    return (
        f"The difference of {comparison['difference'] * 100:+.1f} points {verdict} (p = {comparison['p_value']:.2g})."
    )


def _percent(rate: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def _line(text: str) -> str:
    """Keep others' text to one line, so that it cannot pass for the report's own or for a command to a CI runner."""
    line = " ".join(terminal.printable(text).split())
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…"


def _add_error(suite: Element, cause: str) -> None:
    test = _element(suite, "testcase", classname=suite.get("name"), name="evaluation", time=0)
    _element(test, "error", cause, message=_line(cause))


def _element(parent: Element | None, tag: str, text: str = "", **attributes: object) -> Element:
    values = {name: _xml_text(str(value)) for name, value in attributes.items()}
    element = Element(tag, values) if parent is None else SubElement(parent, tag, values)
    element.text = _xml_text(text)
    return element


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", terminal.printable(text))


def _document(suite: Element) -> bytes:
    paths = {"tests": "testcase", "failures": "testcase/failure", "errors": "testcase/error"}
    totals = {name: str(len(suite.findall(path))) for name, path in paths.items()}
    totals["time"] = f"{sum(float(test.attrib['time']) for test in suite.findall('testcase')):.3f}"
    suite.attrib |= totals
    (root := Element("testsuites", totals)).append(suite)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
