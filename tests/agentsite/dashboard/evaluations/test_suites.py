from django.core.files.uploadedfile import SimpleUploadedFile

from agentsite.dashboard.evaluations import check_forms
from agentsite.dashboard.feedback.figures import Rate
from runs_app.actions import feedback, suites
from runs_app.evaluations import checks
from runs_app.models import Evaluation, Feedback, Run, Suite
from tests.agentsite.dashboard.evaluations.rows import answered, evaluated, suite_of
from tests.agentsite.rows import IN_PROCESS, client_of

pytestmark = IN_PROCESS

CHECKS = [
    {"type": "contains", "text": " two\nlines"},
    {"type": "not_contains", "text": "sorry"},
    {"type": "matches", "pattern": r"\d+"},
    {"type": "calls", "tool": "refund", "arguments": {"order": 42}},
    {"type": "never_calls", "tool": "shell"},
    {"type": "same_calls"},
    {"type": "command", "command": "test -f notes.txt"},
    {"type": "judge", "rubric": "It is kind.", "model": "small"},
]


def posted(rows):
    return {name: [row[name.removeprefix("check_")] for row in rows] for name in check_forms.CONTROLS}


def test_every_kind_of_check_comes_back_from_its_form_unchanged(owner):
    assert {check["type"] for check in CHECKS} == set(checks.FIELDS)
    case, _ = suites.add_case(owner, suite_of(owner), run=answered(owner), checks=CHECKS)
    client = client_of(owner)
    rows = client.get(f"/cases/{case.id}/").context["check_rows"]

    def save(rows):
        return client.post(f"/cases/{case.id}/save/", {"edition": 1, "name": "Renamed"} | posted(rows))

    assert save(rows).status_code == 204
    case.refresh_from_db()
    assert (case.name, case.checks, case.edition) == ("Renamed", CHECKS, 1)
    assert "Check 1: write its arguments as JSON" in save([rows[3] | {"arguments": "order=42"}]).text
    assert "Check 2: that is not a regular expression" in save([rows[0], rows[2] | {"value": "("}]).text
    assert save([rows[0] | {"type": "unknown"}]).status_code == 400
    assert [save(rows[:1]).status_code, save(rows).status_code] == [204, 409]


def test_a_suite_is_made_filled_renamed_and_deleted_by_its_owner_alone(owner, other):
    client, stranger = client_of(owner), client_of(other)
    assert client.post("/create-suite/", {"name": "first"})["HX-Redirect"] == "/suites/first/"
    assert "already exists" in client.post("/create-suite/", {"name": "first"}).text
    assert client.get("/suites/first/new-case/").status_code == 200
    key = {"Idempotency-Key": "0" * 32}
    sent = [client.post("/suites/first/add-case/", {"input": "Typed"}, headers=key) for _ in range(2)]
    assert [each.status_code for each in sent] == [204, 409]
    for text, status in ((b"input,matches\nGood,a\nBad,(\n", 400), (b"input,contains\nFrom a file,yes\n", 204)):
        assert client.post("/suites/first/import/", {"file": SimpleUploadedFile("a.csv", text)}).status_code == status
    (imported, _), (typed, _) = client.get("/suites/first/").context["rows"]
    assert (imported.input, typed.input) == ("From a file", "Typed")
    for address in ("/suites/first/", f"/cases/{typed.id}/"):
        assert (stranger.get(address).status_code, stranger.post(f"{address}delete/").status_code) == (404, 404)
    client.post(f"/cases/{typed.id}/delete/")
    client.post("/suites/first/rename/", {"name": "second"})
    assert [(suite.name, count) for suite, count, *_ in client.get("/suites/").context["rows"]] == [("second", 1)]
    client.post("/suites/second/delete/")
    assert not Suite.objects.exists()


def test_adding_a_filter_takes_only_the_runs_that_its_page_counted(owner, other):
    bad, good, foreign = answered(owner, "Zanzibar"), answered(owner), answered(other)
    for run, score in ((bad, -1), (good, 1), (foreign, -1)):
        feedback.give(run, run.session.owner, score)
    client = client_of(owner)

    def counted(**query):
        return client.get("/add-to-suite/", query).context["ids"]

    assert counted(of="feedback") == counted(of="sessions", q="zanzibar") == counted(run=bad.id) == [bad.id]
    refused = client.get("/add-to-suite/", {"run": foreign.id})
    assert (refused.status_code, "that you may not read" in refused.text) == (404, True)
    ids = counted(of="overview", status="completed")
    answered(owner, "Ended after the page was opened")
    form = {"runs": " ".join([*ids, foreign.id]), "suite": "", "name": "new"}
    blank = posted([{"type": "contains", "value": "", "arguments": "", "model": ""}])
    assert client.post("/add-to-suite/save/", form | blank).status_code == 400
    assert not Suite.objects.exists()
    assert (
        "Added 2 cases. 1 could not be added"
        in client.get(client.post("/add-to-suite/save/", form)["HX-Redirect"]).text
    )
    assert {case.run for case in Suite.objects.get().cases.all()} == {bad, good}


def test_feedback_is_each_readers_own_and_the_overview_leads_to_the_bad_answers(owner, other, reviewer):
    run, liked = answered(owner), answered(owner)
    address = f"/runs/{run.id}/feedback/"
    client, second = client_of(owner), client_of(reviewer)
    for form in ({"score": 1, "comment": "<b>Wrong</b>"}, {"score": -1}, {"score": -1}):
        client.post(address, form)
    second.post(f"/runs/{liked.id}/feedback/", {"score": 1})
    assert client_of(other).post(address, {"score": 1}).status_code == 404
    own = f"/sessions/{run.session_id}/feedback/"
    assert client.get(own).json() == {run.id: {"score": -1, "comment": "<b>Wrong</b>"}}
    assert second.get(own).json() == {}
    second.post(address, {"score": -1})
    assert vars(client.get("/overview/").context["feedback"]) == {"good": 1, "bad": 2, "good_runs": 1, "bad_runs": 1}
    page = client.get("/feedback/")
    assert page.context["page"].rows == [run]
    assert "&lt;b&gt;Wrong" in page.text
    assert client.get("/feedback/", {"agent": "another"}).context["page"].rows == []
    assert client_of(other).get("/feedback/").context["page"].rows == []
    client.post(address, {"score": ""})
    assert {each.user for each in Feedback.objects.all()} == {reviewer}


def test_rounding_hides_no_rating():
    shares = [Rate(good, bad, good, bad).percent for good, bad in ((999, 1), (1, 999), (3, 0), (0, 3), (2, 1))]
    assert shares == [99, 1, 100, 0, 67]


def test_a_filter_adds_more_than_a_thousand_runs(owner):
    first, client = answered(owner), client_of(owner)
    same = {name: getattr(first, name) for name in ("session", "status", "end_reason", "ended_at", "prompt")}
    Run.objects.bulk_create(Run(seq=first.seq + number, **same) for number in range(1, 1200))
    ids = client.get("/add-to-suite/", {"of": "overview", "status": "completed"}).context["ids"]
    client.post("/add-to-suite/save/", {"runs": " ".join(ids), "suite": "", "name": "all"})
    assert Suite.objects.get().cases.count() == 1200


def test_the_form_starts_an_evaluation_beside_the_live_versions_latest(owner, agent):
    baseline, client = evaluated(owner, suite_of(owner, "Hi"), agent, "p"), client_of(owner)
    shown = client.get("/evaluate/", {"agent": "default", "agent_version": "x", "suite": "\0"}).context
    assert (shown["suite"].name, shown["number"], shown["baseline_id"]) == ("tickets", 1, baseline.id)
    form = {"suite": "tickets", "agent": "default", "agent_version": 1, "repeats": 2, "baseline": baseline.id}
    assert "from 1 to 20" in client.post("/evaluate/start/", form | {"repeats": 99}).text
    opened = client.post("/evaluate/start/", form)["HX-Redirect"]
    assert opened == f"/evaluations/{Evaluation.objects.get(baseline=baseline, repeats=2).id}/"
