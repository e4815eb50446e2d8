"""Rows for the admin to show, made without a worker."""

from django.contrib.auth.models import User
from django.utils import timezone

from agentsite.auth import tokens
from agentsite.models import ClientKey, Exchange, Identity, StoredResponse
from runs_app.actions import catalog, end_users, projects, runs, sessions, shares, workspaces
from runs_app.models import (
    Agent,
    Allowance,
    Bisection,
    Case,
    Commit,
    Comparison,
    Decision,
    Delivery,
    EmailPreference,
    EndUserAllowance,
    Environment,
    Errand,
    Evaluation,
    Feedback,
    LanguageModel,
    Memory,
    ModelCall,
    Notification,
    Repository,
    Result,
    Schedule,
    Skill,
    Suite,
    ToolCall,
    ToolServer,
    Webhook,
    Worker,
)
from runs_app.models.tool_servers import OAuthRecord
from sessions_app import blobs, recording
from sessions_app.changes import changing
from sessions_app.files import Content
from sessions_app.models import LongMessage, Piece, Project, Summary
from tests.support.probes import unique


def make_model(api_key=None, **fields):
    fields = {"name": unique(), "provider": "openai", "model_id": "unused"} | fields
    return catalog.save_model(LanguageModel(**fields), api_key)


def make_session():
    agent = catalog.save_agent(Agent(name=unique(), model=make_model(fallback=make_model())))
    return sessions.create(User.objects.create(username=unique()), "api", agent=agent, model=make_model())


def fill_every_table():
    session = make_session()
    sessions.update(session.id, title="Notes", metadata={"tenant": "acme"})
    workspaces.put_files(session.id, {"notes.txt": Content(unique().encode())})
    run = runs.send(session.id, runs.RunRequest("Hello"), idempotency_key=unique())
    with changing(session.id) as change:
        turn = recording.open_turn(change, run.id, 0, model="m", agent="a")
        message = recording.add_message(change, turn.snapshot, 0, role="user", text="<b>Hello</b>")
    LongMessage.objects.create(message=message)
    whole, part = blobs.hold(session.id, [unique().encode(), unique().encode()])
    Piece.objects.create(whole_id=whole, index=0, part_id=part)
    Environment.objects.create(name=unique())
    Skill.objects.create(name=unique(), description="Tidies up.", body="Tidy up.")
    repository = Repository.objects.create(name=unique(), url="https://example.com/shop.git")
    Commit.objects.create(snapshot=turn.snapshot, repository=repository, kind="cloned", sha="0" * 40, ref="main")
    call = ToolCall.objects.create(session=session, run=run, index=0, name="add", decided_by=session.owner)
    Decision.objects.create(call=call, waiting_for="approval", decision="approve", by=session.owner)
    ModelCall.objects.create(owner=session.owner, session_id=session.id, run_id=run.id, model="m", purpose="turn")
    Worker.objects.create(host="here", pid=1, concurrency=1, lease_until=timezone.now())
    Summary.objects.create(made_in=turn.snapshot, made_at=0, through=0, text="So far")
    Allowance.objects.create(user=session.owner, daily_cost=1)
    EndUserAllowance.objects.create(owner=session.owner, daily_cost=1)
    end_users.create_token(session.owner, "kim", [session.setup.agent])
    server = ToolServer.objects.create(name=unique(), transport="stdio", command="unused")
    OAuthRecord.objects.create(server=server, key="tokens", encrypted_value="unused")
    tokens.create(session.owner, "Laptop")
    exchange = Exchange.objects.create(session=session, run=run, after_seq=run.seq)
    StoredResponse.objects.create(exchange=exchange, parameters={})
    ClientKey.objects.create(key=unique(), session=session)
    Memory.objects.create(owner=session.owner, session=session, text="Likes tea.")
    Errand.objects.create(session=session, kind="title")
    Comparison.objects.create(session=session).runs.add(run)
    Schedule.objects.create(owner=session.owner, name="Daily", cron="0 9 * * *", agent=session.setup.agent, input="Go")
    webhook = Webhook.objects.create(owner=session.owner, url="https://example.com/hook")
    Delivery.objects.create(webhook=webhook, session=session, seq=1, type="run.ended", status="failed", due_at=None)
    EmailPreference.objects.create(user=session.owner, failed=False)
    Notification.objects.create(user=session.owner, run=run, call=call, due_at=timezone.now())
    _fill_teams(session)
    _fill_evaluations(run)


def _fill_teams(session):
    colleague = User.objects.create(username=unique())
    Identity.objects.create(user=colleague, issuer="https://example.com", subject=unique())
    project = projects.save(Project(name=unique()))
    projects.set_member(project, colleague, "viewer")
    shares.share(session.id, colleague, "viewer")


def _fill_evaluations(run):
    owner, agent = run.session.owner, run.session.setup.agent
    Feedback.objects.create(run=run, user=owner, score=-1, comment="Too long.")
    suite = Suite.objects.create(name=unique(), owner=owner, project=Project.objects.latest("pk"))
    case = Case.objects.create(suite=suite, run=run)
    evaluation = Evaluation.objects.create(
        suite=suite, owner=owner, agent=agent, agent_name=agent.name, agent_version=1
    )
    Result.objects.create(evaluation=evaluation, case=case, run=run, outcome="failed")
    Bisection.objects.create(evaluation=evaluation, case=case, owner=owner, good=1, bad=2)
