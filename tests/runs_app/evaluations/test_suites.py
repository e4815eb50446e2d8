"""Suites and cases: adding, rights, and what deleting takes along."""

from datetime import timedelta

from django.utils import timezone

from runs_app.actions import evaluation_steps, evaluations, pruning, runs, sessions, suites
from runs_app.models import Agent, LanguageModel, Result, Run
from runs_app.models import Suite as SuiteRow
from sessions_app.models import Message, Session
from tests.runs_app.evaluations.suites import Suite, contains, counts
from tests.support.probes import unique
from tests.support.scripts import hold, say, script


def test_a_run_is_added_once_and_only_when_it_has_ended(api, suite, session, probe):
    run, cases = api.send(session, script(say(hold(probe), "Hi"))), f"{suite.path}cases/"
    assert api.refused(409, "POST", cases, {"run": run["id"]})["code"] == "not_replayable"
    probe.open()
    case = suite.add(api.wait_for(run))
    again = api.request("POST", cases, {"run": run["id"]})
    assert (again.status_code, again.json()["id"], again.json()["checks"]) == (200, case, [{"type": "same_calls"}])
    assert api.refused(409, "POST", cases, {"run": run["id"], "checks": [contains("a")]})["code"] == "already_added"
    for bad in ({}, {"input": " "}, {"input": "a", "run": run["id"]}, {"input": "a", "checks": [{"type": "is"}]}):
        api.refused(400, "POST", cases, bad)
    api.refused(400, "PATCH", f"cases/{case}/", {"input": "Another"})
    assert api.patch(f"cases/{case}/", name="Greeting", checks=[contains("Hi")])["checks"] == [contains("Hi")]
    assert api.get(suite.path)["cases"] == 1


def test_the_runs_of_a_filter_are_added(api, suite):
    agent = api.new_agent()
    made = [api.ask(api.new_session(agent=agent), text) for text in ("one", "two", "three")]
    for run in made[:2]:
        api.post(f"runs/{run['id']}/feedback/", score=-1)
    suite.add(made[0])
    assert api.post(f"{suite.path}runs/", agent=agent, feedback=-1) == {"added": 1, "present": 1, "skipped": 0}
    assert [case["input"] for case in api.rows(f"{suite.path}cases/")] == ["one", "two"]


def test_an_import_is_all_or_nothing(api, suite):
    refusal = api.refused(400, "POST", f"{suite.path}import/", content=b"input,matches\na,b\nc,(\n")
    assert "Line 3: Check 1: that is not a regular expression" in refusal["message"]
    assert api.request("POST", f"{suite.path}import/", content=b"id,input\nFirst,a\n,b\n").json()["added"] == 2
    assert [(case["name"], case["input"]) for case in api.rows(f"{suite.path}cases/")] == [("First", "a"), ("", "b")]


def test_a_case_shows_only_to_those_who_may_read_its_run(api, outsider, session):
    project = api.post("projects/", name=unique("project"))["name"]
    suite, private = Suite(api, project=project), api.ask(session, "A secret")
    hidden, shared = suite.add(private, contains("never said")), suite.add("Hello", contains("ok"))
    whole = suite.evaluate()
    path = f"evaluations/{whole['id']}/"
    outsider.refused(404, "GET", path)
    api.request("PUT", f"projects/{project}/members/{outsider.username}/", {"role": "viewer"})
    outsider.refused(403, "POST", f"{suite.path}evaluations/", {"agent": "tester"})
    outsider.refused(403, "POST", f"{path}cancel/", {})
    outsider.refused(403, "DELETE", f"cases/{shared}/")
    api.request("PUT", f"projects/{project}/members/{outsider.username}/", {"role": "editor"})
    seen = outsider.get(path)
    assert (counts(whole), counts(seen), seen["total"], list(seen["rates"])) == ((1, 1, 0), (1, 0, 0), 1, [shared])
    assert 0 < seen["usage"]["cost"] < whole["usage"]["cost"]
    assert [result["case"] for result in outsider.rows(f"{path}results/")] == [shared]
    assert outsider.get(suite.path)["cases"] == 1
    outsider.refused(404, "GET", f"cases/{hidden}/")
    outsider.refused(404, "POST", f"{suite.path}cases/", {"run": private["id"]})
    outsider.refused(404, "POST", f"{path}bisect/", {"case": hidden})
    theirs = suite.ended(outsider.post(f"{suite.path}evaluations/", agent="tester"))
    assert (theirs["total"], theirs["passed"]) == (1, 1)
    api.delete(suite.path)
    api.request("DELETE", f"projects/{project}/members/{outsider.username}/")


def test_a_shared_run_is_evaluated_for_as_long_as_it_is_shared(site, api, session):
    reader = site.user()
    suite, share = Suite(reader), f"sessions/{session['id']}/shares/{reader.username}/"
    api.request("PUT", share, {"role": "viewer"})
    suite.add(api.ask(session, "A secret"))
    suite.add("Hello")
    evaluation = suite.evaluate()
    shared, typed = suite.results(evaluation)
    assert counts(evaluation) == (2, 0, 0)
    api.delete(share)
    reader.refused(404, "GET", f"runs/{shared['run']}/")
    assert [row["id"] for row in reader.rows("sessions/", purpose="evaluation")] == [typed["session"]]
    assert suite.results(evaluation) == [typed]


def test_deleting_a_session_in_mid_evaluation_takes_its_case_and_forks(api, suite, session, probe):
    run = api.send(session, script(say(hold(probe), "Hi")))
    probe.wait_reached()
    suite.add(api.cancel(run))
    suite.add("Hello")
    evaluation = suite.start()
    probe.wait_reached(2)
    fork = suite.results(evaluation, pending="true")[0]["session"]
    api.delete(f"sessions/{session['id']}/")
    api.refused(404, "GET", f"sessions/{fork}/")
    ended = suite.ended(evaluation)
    assert (ended["status"], ended["total"], ended["passed"]) == ("completed", 1, 1)


def test_deleting_an_evaluation_a_case_or_a_suite_frees_their_sessions(api, suite, session):
    cases = [suite.add(api.ask(session, "Hello")), suite.add("Hello")]
    first, second = suite.evaluate(), suite.evaluate()
    forks = [result["session"] for each in (first, second) for result in suite.results(each)]

    def left():
        return [api.request("GET", f"sessions/{each}/").is_success for each in (*forks, session["id"])]

    api.delete(f"evaluations/{first['id']}/")
    assert left() == [False, False, True, True, True]
    api.delete(f"cases/{cases[0]}/")
    assert left() == [False, False, False, True, True]
    api.delete(suite.path)
    assert left() == [False, False, False, False, True]
    actions = [entry["action"] for entry in api.get("audit/", limit=3)["results"]]
    assert actions == ["suite.deleted", "case.deleted", "evaluation.deleted"]


def test_prune_spares_a_case_and_finds_the_forks_of_an_interrupted_deletion(db, django_user_model):
    user = django_user_model.objects.create(username="ada")
    (model := LanguageModel(name="m", provider="openai", model_id="m")).save()
    (agent := Agent(name="a", model=model)).save()
    kept, pruned = (sessions.create(user, "api", agent=agent, messages=[{"role": "user", "text": "Hi"}]) for _ in "12")
    run = runs.cancel(runs.send(kept.id, runs.RunRequest("Hi")).id)
    Run.objects.filter(id=run.id).update(prompt=Message.objects.get(snapshot__session=kept))
    suite = suites.save(user, SuiteRow(name="s"))
    suites.add_case(user, suite, run=Run.objects.get(id=run.id))
    claim, _ = evaluation_steps.claim(evaluations.start(user, suite, agent).id, "worker")
    assert evaluation_steps.start_next(claim, 0).run_id
    assert (suites.cases_lost_with([kept.id]), suites.cases_lost_with([pruned.id])) == (1, 0)
    Result.objects.all().delete()
    for category in pruning.categories(timezone.now() + timedelta(days=1)):
        for batch in category.find():
            category.clear(batch)
    assert list(Session.objects.all()) == [kept]
