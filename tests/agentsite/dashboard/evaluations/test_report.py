import pytest

from agentsite.dashboard.evaluations import chart
from runs_app.actions import projects, suites
from runs_app.evaluations import reports
from runs_app.models import Evaluation
from sessions_app.models import Project
from tests.agentsite.dashboard.evaluations.rows import answered, evaluated, suite_of
from tests.agentsite.rows import IN_PROCESS, client_of, queries

pytestmark = IN_PROCESS


def test_regressions_come_first_then_errors_and_flaky_cases(owner, agent):
    suite = suite_of(owner, "passes", "fixed", "fails", "flaky", "error", "<b>broke</b>")
    baseline = evaluated(owner, suite, agent, "pp ff ff pp pp pp")
    evaluation = evaluated(owner, suite, agent, "pp pp ff pf ee ff", baseline=baseline)
    verdict = {"type": "judge", "rubric": "Kind", "model": "small", "passed": False, "reason": "<i>Rude</i>"}
    evaluation.results.filter(outcome="failed").update(checks=[verdict | {"judged_by": "small"}], unrecorded=True)
    client, address = client_of(owner), f"/evaluations/{evaluation.id}/"

    def listed(**query):
        return [row.of.case.input for row in client.get(address, query).context["rows"]]

    assert listed() == ["<b>broke</b>", "error", "flaky", "fails", "fixed", "passes"]
    assert listed(only="unrecorded") == ["<b>broke</b>", "flaky", "fails"]
    assert listed(only="fix", page="x") == ["fixed"]
    for page in (address, f"{address}cases/{suite.cases.get(input='<b>broke</b>').id}/"):
        text = client.get(page).text
        assert all(words in text for words in ("Judged by the model small", "&lt;i&gt;Rude", "Unrecorded call"))
        assert "<b>broke" not in text


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ("f f f f f f p", "Worse than the baseline"),
        ("f f p p p p p", "No clear difference from the baseline, but 2 regressions"),
        ("p p p p p p p", "The same as the baseline"),
        ("p e e e e e e", "The same as the baseline on 1 of 7 cases"),
        ("e e e e e e e", "No verdict"),
        ("f f f f f f .", "6 of 7 results are in"),
    ],
)
def test_a_difference_is_called_real_only_when_it_is_complete_and_beyond_chance(owner, agent, outcomes, verdict):
    suite = suite_of(owner, *"abcdefg")
    evaluation = evaluated(owner, suite, agent, outcomes, baseline=evaluated(owner, suite, agent, "p " * 7))
    text = client_of(owner).get(f"/evaluations/{evaluation.id}/").text
    assert f"<h2>{verdict}</h2>" in text
    assert ("verdict worse" in text) == verdict.startswith("Worse")


def test_the_change_is_that_of_the_cases_that_both_have(owner, agent):
    suite = suite_of(owner, "old", "edited")
    baseline = evaluated(owner, suite, agent, "p p")
    baseline.results.update(cost=1)
    suites.update_case(owner, suite.cases.get(input="edited"), input="changed")
    suites.add_case(owner, suite, input="new")
    evaluation = evaluated(owner, suite, agent, "p f f", baseline=baseline)
    evaluation.results.update(cost=9)
    evaluation.results.filter(outcome="passed").update(cost=1.5)
    page = client_of(owner).get(f"/evaluations/{evaluation.id}/")
    assert page.context["changes"] == {"pass_rate": "No change", "mean_cost": "+50%", "is_partial": True}
    assert "2 cases are not compared" in page.text


def test_an_evaluation_that_ran_out_of_money_or_of_cases_gives_no_verdict(owner, agent):
    suite, client = suite_of(owner, *"abcdefg"), client_of(owner)
    evaluation = evaluated(owner, suite, agent, "p p p p p p e", baseline=evaluated(owner, suite, agent, "f " * 7))
    Evaluation.objects.filter(id=evaluation.id).update(detail="It reached its max_cost.")
    text = client.get(f"/evaluations/{evaluation.id}/").text
    assert "<h2>Stopped early, with a verdict for 6 of 7 results</h2>" in text
    assert "verdict better" not in text
    suite.cases.all().delete()
    assert "Its cases have been deleted." in client.get(f"/evaluations/{evaluation.id}/").text


def test_a_case_is_not_passed_before_its_last_try_and_an_error_hides_no_failure(owner, agent):
    words = ("p..", "ffe", "pfe", "ppe")
    address = f"/evaluations/{evaluated(owner, suite_of(owner, *words), agent, ' '.join(words)).id}/"
    shown = client_of(owner).get(address).context
    labels = {row.of.case.input: row.label for row in shown["rows"]}
    assert labels == {"p..": "Unfinished", "ffe": "Failed", "pfe": "Flaky", "ppe": "Error"}
    assert [(name, count) for name, _, count in shown["tabs"]][:2] == [("error", 3), ("flaky", 1)]


def test_an_open_report_is_sent_again_only_when_it_has_changed_and_closes_with_the_role(staff, other, agent):
    project = projects.save(Project(name="shop"))
    projects.set_member(project, other, "viewer")
    suite = suite_of(staff, "typed", project=project)
    suites.add_case(staff, suite, run=answered(staff, "Private words"))
    evaluation = evaluated(staff, suite, agent, ". .")
    client, address = client_of(other), f"/evaluations/{evaluation.id}/"
    page = client.get(address)
    assert "Private words" not in page.text
    assert "cases that you may not read" in page.text
    assert "cases that you may not read" not in client_of(staff).get(address).text
    assert client.get(f"{address}cases/{suite.cases.get(input='').id}/").status_code == 404
    assert client.post(f"{address}cancel/").status_code == 403
    assert client.get(address, headers={"Page-Stamp": page.context["stamp"]}).status_code == 204
    evaluation.results.update(outcome="passed")
    page = client.get(address, headers={"Page-Stamp": page.context["stamp"]})
    assert page.context["summary"].passed == 1
    assert client_of(staff).post(f"{address}cancel/").status_code == 204
    page = client.get(address, headers={"Page-Stamp": page.context["stamp"]})
    assert "Stopped after 1 of 1" in page.text
    projects.remove_member(project, other)
    assert client.get(address, headers={"Page-Stamp": page.context["stamp"]}).status_code == 404


def test_the_pages_make_no_query_for_each_case(owner, agent):
    suite, client, counts = suite_of(owner), client_of(owner), []
    for size in (2, 12):
        for _ in range(size - suite.cases.count()):
            suites.add_case(owner, suite, run=answered(owner))
        evaluation = evaluated(owner, suite, agent, "f " * size, baseline=evaluated(owner, suite, agent, "p " * size))
        pages = (f"/evaluations/{evaluation.id}/", "/suites/", "/suites/tickets/", "/suites/tickets/?tab=evaluations")
        counts.append([queries(client, page) for page in pages])
    assert counts[0] == counts[1]


def test_the_chart_shows_the_evaluation_itself_for_its_version_within_its_axis(owner, agent):
    suite = suite_of(owner, *"abcd")
    shown = evaluated(owner, suite, agent, "p p f f")
    evaluated(owner, suite, agent, "p p p p")
    drawn = chart.of(reports.series(owner, suite, agent), shown, reports.report(owner, shown).summary)
    [point] = drawn.points
    assert (point.evaluation, point.top, point.y, point.bottom) == (shown, 15, 50, 85)
    assert drawn.ticks == [(0, 100), (25, 75), (50, 50), (75, 25), (100, 0)]
    shown.model_name = "another"
    [point] = chart.of(reports.series(owner, suite, agent), shown, reports.report(owner, shown).summary).points
    assert point.summary.pass_rate == 1
