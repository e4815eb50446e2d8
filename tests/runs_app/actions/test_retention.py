from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from runs_app.actions import catalog, retention, runs, sessions
from runs_app.models import AuditEntry, Case, LanguageModel, Suite
from runs_app.worker.retention import RetentionJob
from sessions_app.models import Message, Project, Session
from tests.agentsite.rows import ended, queued, said

pytestmark = pytest.mark.django_db


@pytest.fixture
def user():
    catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m"))
    return User.objects.create(username="owner", is_staff=True)


@pytest.fixture
def project():
    return Project.objects.create(name="red", retention_days=7)


def aged(session_id, project, days=8, **fields):
    then = timezone.now() - timedelta(days=days)
    Session.objects.filter(id=session_id).update(project=project, updated_at=then, **fields)
    return session_id


def left():
    return set(Session.objects.values_list("id", flat=True))


def test_old_idle_sessions_go_with_their_subagents_and_cases_as_forecast(user, project):
    def below(parent, session_id, days=8):
        return aged(session_id, project, days, source="subagent", parent=parent)

    old, case = aged(said(user, "Forget me").id, project), ended(user)
    below(below(old, said(user).id), case.session_id)
    Case.objects.create(suite=Suite.objects.create(name="refunds"), run=case)
    doomed = left()
    aged(said(user).id, project, days=6)
    aged(said(user).id, None)
    aged(said(user).id, Project.objects.create(name="blue"))
    aged(queued(user).session_id, project)
    below(below(aged(said(user).id, project), said(user).id), queued(user).session_id)
    below(aged(said(user).id, project), said(user).id, days=1)
    kept = left() - doomed
    assert retention.forecast(project, 7) == retention.Forecast(sessions=1, cases=1)
    assert retention.forecast(project, 5).sessions == 2
    RetentionJob()()
    assert (left(), Case.objects.count(), Message.objects.filter(text="Forget me").count()) == (kept, 0, 0)
    entry = AuditEntry.objects.get(action="session.deleted")
    assert (entry.target, entry.actor, entry.changes["project"]) == (old, "", "red")


def test_an_evaluations_forks_go_with_their_original_and_count_as_one_with_it(user, project):
    original = aged(said(user).id, project)
    for days in (0, 8):
        aged(said(user).id, project, days, purpose="evaluation", parent=original)
    aged(said(user).id, project, purpose="evaluation")  # Of a typed case.
    assert retention.forecast(project, 7).sessions == 2
    RetentionJob()()
    assert left() == set()


def test_a_session_is_checked_again_when_its_turn_comes(user, project):
    revived, spared, twice = (aged(sessions.create(user, "web").id, project) for _ in range(3))
    assert set(retention.due(10)) == {revived, spared, twice}
    runs.send(revived, runs.RunRequest("One more thing"))
    assert [retention.expire(each) for each in (revived, twice, twice)] == [False, True, False]
    Project.objects.update(retention_days=None)
    assert not retention.expire(spared)
    assert left() == {revived, spared}


def test_the_job_goes_on_at_the_next_poll_until_nothing_is_due(user, project, monkeypatch):
    monkeypatch.setattr("runs_app.worker.retention.BATCH", 2)
    monkeypatch.setattr("runs_app.worker.retention.time.monotonic", lambda: 1000)
    for _ in range(3):
        aged(said(user).id, project)
    job, seen = RetentionJob(), []
    for _ in range(3):
        job()
        seen.append((len(left()), job.due_at))
    assert seen == [(1, 1000), (0, 1000), (0, 1060)]
