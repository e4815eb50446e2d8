"""No list of the API makes a query for each of its rows."""

from types import SimpleNamespace

from django.contrib.auth.models import User
from django.test import Client
from knox.models import AuthToken

from agentsite.auth import tokens
from runs_app.actions import catalog, evaluations, projects, runs, sessions, shares, versions, workspaces
from runs_app.actors import acting_as
from runs_app.models import (
    Agent,
    Case,
    Decision,
    Delivery,
    Feedback,
    LanguageModel,
    Memory,
    Result,
    Run,
    Schedule,
    Suite,
    ToolCall,
    ToolServer,
    Webhook,
)
from sessions_app.files import Content
from sessions_app.models import Message, Project
from tests.agentsite.dashboard.rows import talk
from tests.agentsite.rows import IN_PROCESS, queries
from tests.support.probes import unique

pytestmark = IN_PROCESS

OF_THE_SITE = (
    "sessions",
    "runs",
    "tool-calls",
    "models",
    "agents",
    "tool-servers",
    "projects",
    "suites",
    "users",
    "audit",
)
OF_A_USER = ("memories", "schedules", "webhooks", "tokens")
OF_A_SESSION = ("messages", "turns", "snapshots", "events", "runs", "files", "shares")


def add_to_every_list(session, webhook):
    owner = session.owner
    spare = catalog.save_model(LanguageModel(name=unique(), provider="openai", model_id="m"))
    model = catalog.save_model(LanguageModel(name=unique(), provider="openai", model_id="m", fallback=spare))
    agent = catalog.save_agent(Agent(name=unique(), model=model))
    talk(session, 1)
    workspaces.put_files(session.id, {unique(): Content(b"text")})
    sessions.fork(session.id, owner, "api", agent=agent, model=spare)
    run = runs.cancel(runs.send(session.id, runs.RunRequest("Hello", agent=agent, model=model)).id)
    *_, asked, answer, result = Message.objects.order_by("id")
    Run.objects.filter(id=run.id).update(prompt=asked, answer=answer, turn=answer.turn)
    call = ToolCall.objects.create(
        session=session, run=run, index=0, name="add", message=answer, result=result, decided_by=owner
    )
    Decision.objects.create(call=call, waiting_for="approval", decision="approve", by=owner)
    ToolServer.objects.create(name=unique(), transport="stdio", command="unused")
    Memory.objects.create(owner=owner, session=session, text=unique())
    Schedule.objects.create(owner=owner, name=unique(), cron="0 9 * * *", agent=agent, input="Go")
    Webhook.objects.create(owner=owner, url="https://example.com/hook")
    Delivery.objects.create(webhook=webhook, session=session, seq=run.seq, type="run.queued", due_at=None)
    return run


def add_to_the_lists_of_teams(session, first, run):
    """`first` has the project, the agent, the suite, the evaluation and the run whose own lists are asked for."""
    owner, colleague = session.owner, User.objects.create(username=unique())
    tokens.create(owner, unique())
    project = projects.save(Project(name=unique(), daily_cost=1))
    projects.set_member(first.project, colleague, "operator")
    shares.share(session.id, colleague, "operator")
    theirs = sessions.create(colleague, "api", agent=first.agent)
    shares.share(theirs.id, owner, "operator")
    taken_over = runs.send(theirs.id, runs.RunRequest("Hello").sent_by(owner))
    waiting = {"status": "waiting", "waiting_for": "approval", "needs_other": True}
    ToolCall.objects.create(session=theirs, run=taken_over, index=0, name="add", **waiting)
    with acting_as(owner):
        versions.draft(first.agent, {"instructions": unique()})
    Feedback.objects.create(run=first.run, user=colleague, score=1)
    Suite.objects.create(name=unique(), owner=colleague, project=project)
    case = Case.objects.create(suite=first.suite, run=run)
    Result.objects.create(evaluation=first.evaluation, case=case, outcome="passed")
    evaluation_of(first.suite, first.agent, baseline=first.evaluation)


def evaluation_of(suite, agent, **fields):
    pinned = {"agent": agent, "agent_name": agent.name, "agent_version": 1}
    return evaluations.create(suite.cases.all(), suite=suite, owner=suite.owner, **pinned, **fields)


def test_each_list_makes_as_many_queries_for_many_rows_as_for_one(staff):
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {AuthToken.objects.create(staff)[1]}"})
    session, webhook = sessions.create(staff, "api"), Webhook.objects.create(owner=staff, url="https://example.com/")
    names = [*OF_THE_SITE, *OF_A_USER, *(f"sessions/{session.id}/{name}" for name in OF_A_SESSION)]
    paths = [f"/api/v1/{name}/" for name in (*names, f"webhooks/{webhook.pk}/deliveries")]
    paths.append("/api/v1/sessions/?q=question")
    run, project = add_to_every_list(session, webhook), projects.save(Project(name="support"))
    agent = catalog.save_agent(Agent(name="helpdesk", model=LanguageModel.objects.first(), project=project))
    suite = Suite.objects.create(name="refunds", owner=staff)
    first = SimpleNamespace(project=project, agent=agent, suite=suite, run=run, evaluation=evaluation_of(suite, agent))
    names = [
        "projects/support/members",
        "agents/helpdesk/versions",
        "suites/refunds/cases",
        "suites/refunds/evaluations",
    ]
    paths += [
        f"/api/v1/{name}/" for name in (*names, f"evaluations/{first.evaluation.id}/results", f"runs/{run.id}/feedback")
    ]
    paths += [f"/api/v1/{name}/?{query}" for name in OF_THE_SITE[:3] for query in ("project=support", "shared=true")]
    add_to_the_lists_of_teams(session, first, run)
    client.get(paths[0])
    few = {path: queries(client, path) for path in paths}
    for _ in range(4):
        add_to_the_lists_of_teams(session, first, add_to_every_list(session, webhook))
    assert [path for path in paths if len(client.get(path).json()["results"]) < 5] == []
    assert {path: (few[path], many) for path in paths if (many := queries(client, path)) != few[path]} == {}
