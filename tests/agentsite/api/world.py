"""One of everything that a route can name, in this process and without a worker, so that nothing is ever called."""

import json
import socket
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from django.contrib.auth.models import Permission, User
from django.db import transaction
from knox.models import AuthToken

from agentsite.auth import tokens
from runs_app import encryption
from runs_app.actions import (
    catalog,
    comparisons,
    end_users,
    evaluations,
    feedback,
    memories,
    projects,
    runs,
    schedules,
    sessions,
    shares,
    tool_servers,
    versions,
    webhooks,
    workspaces,
)
from runs_app.models import (
    Agent,
    Bisection,
    Case,
    Delivery,
    EndUserAllowance,
    Environment,
    LanguageModel,
    Memory,
    Repository,
    Run,
    Schedule,
    Skill,
    Suite,
    ToolCall,
    ToolServer,
    Webhook,
)
from sessions_app import recording
from sessions_app.changes import changing
from sessions_app.files import Content
from sessions_app.models import Project, Session
from tests.agentsite.api.rights import IN_PROJECT, WITHOUT_PROJECT

PRIVATE = "zzprivatezz"  # In all that the owner wrote in the session.
FORKED = "zzforkedzz"  # The input of its comparison.
PERSONAL = "zzpersonalzz"  # In their memory, schedule, webhook, skill and end user's caps.
TYPED = "zztypedzz"  # In their suite's cases.
PROMPT = "zzpromptzz"  # In the instructions of a project's agents.


@contextmanager
def a_world(settings, folder, *, in_project=False):
    """Its one address is a port that it holds and does not listen on. Its tool server's program does not exist."""
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield make_world(folder, f"http://127.0.0.1:{reserved.getsockname()[1]}", in_project=in_project)


def lay_out(folder, address):
    """Fill a site's database, with the owner as staff, and leave a row's name for each resource in world.json."""
    world = make_world(Path(folder), address)
    User.objects.filter(username="owner").update(is_staff=True)
    rows = {"sessions": world.session, "snapshots": world.snapshot, "runs": world.run, "tool-calls": world.call}
    rows |= {"memories": world.memory, "schedules": world.schedule, "webhooks": world.webhook}
    rows["end-user-allowances"] = world.end_user_allowance
    rows |= {"cases": world.case, "evaluations": world.evaluation, "bisections": world.bisection}
    known = {name: row.id for name, row in rows.items()} | {"delivery": world.delivery.id, "path": "notes.txt"}
    known |= {"models": "spare", "agents": "spare", "tool-servers": "program", "allowances": "outsider"}
    known |= {"environments": "python", "repositories": "shop", "skills": "tidy"}
    known |= {"suites": "refunds", "projects": "support", "users": "invited"}
    known |= {"address": address, "command": world.command, "token": world.tokens["owner"]}
    Path(folder, "world.json").write_text(json.dumps(known))


def make_world(folder, address, *, in_project=False):
    """With `in_project`, all that can belong to a project does. Without, the project is there and has nothing."""
    world = SimpleNamespace(in_project=in_project, address=address, command=str(folder / "absent"))
    world.users = {
        name: User.objects.create(username=name, is_staff=name == "staff")
        for name in (*(IN_PROJECT if in_project else WITHOUT_PROJECT.keys() - {"nobody"}), "colleague")
    }
    world.users["reviewer"].user_permissions.add(Permission.objects.get(codename="review_session"))
    world.tokens = {name: AuthToken.objects.create(user)[1] for name, user in world.users.items()}
    world.token = AuthToken.objects.get(user=world.users["owner"])
    world.token_id = tokens.id_of(world.token)
    world.invited = User.objects.create_user("invited")
    world.keys = ["sk-of-the-model", "in-the-environment", "in-a-header", *world.tokens.values()]
    add_project(world)
    add_catalog(world)
    add_work(world, world.users["owner"])
    add_automation(world, world.users["owner"])
    add_repository(world, world.users["owner"])
    add_evaluation(world, world.users["owner"])
    add_shares(world)
    return world


@contextmanager
def undone():
    """Whatever is written inside is rolled back, and nothing that waits for a commit happens."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def add_project(world):
    world.project = projects.save(Project(name="support"))
    world.home = world.project if world.in_project else None
    roles = {"colleague": "viewer"}
    if world.in_project:
        roles |= {"viewer": "viewer", "operator": "operator", "editor": "editor", "owner": "operator"}
        roles["former"] = "editor"
        projects.set_member(projects.save(Project(name="sales")), world.users["outsider"], "editor")
    for name, role in roles.items():
        projects.set_member(world.project, world.users[name], role)


def add_shares(world):
    roles = {"colleague": "viewer"}
    if world.in_project:
        roles |= {"shared_viewer": "viewer", "shared_operator": "operator", "former": "operator"}
    for name, role in roles.items():
        for session in (world.session, world.replay.session):
            shares.share(session.id, world.users[name], role)
    if world.in_project:
        projects.remove_member(world.project, world.users["former"])


def add_catalog(world):
    fields = {"provider": "openai-compatible", "model_id": "m", "base_url": world.address}
    world.model, world.spare_model = (
        catalog.save_model(LanguageModel(name=name, input_price=1, output_price=2, **fields), world.keys[0])
        for name in ("usual", "spare")
    )
    prompt = PROMPT if world.in_project else "Be brief."
    world.agent = catalog.save_agent(Agent(name="default", model=world.model))
    own = {"model": world.model, "project": world.home, "instructions": prompt}
    world.spare_agent = catalog.save_agent(Agent(name="spare", **own))
    if world.in_project:
        world.agent = catalog.save_agent(Agent(name="helpdesk", **own))
    versions.draft(world.agent, {"instructions": f"{prompt} Be kind."}, note=prompt)
    program = ToolServer(name="program", transport="stdio", command=world.command)
    world.tool_server = tool_servers.save(program, env={"KEY": world.keys[1]})
    tool_servers.save(ToolServer(name="remote", transport="http", url=world.address), headers={"Key": world.keys[2]})


def add_work(world, owner):
    served = {"end_user": "kim", "context": {"note": PRIVATE}, "secrets": {"shop": "a-secret-of-the-session"}}
    world.session = sessions.create(
        owner, "api", agent=world.agent, title=PRIVATE, metadata={"note": PRIVATE}, **served
    )
    for name in ("kim", "lee"):
        world.tokens[name] = end_users.create_token(owner, name, [world.agent])[0]
    world.keys += [*served["secrets"].values(), world.tokens["kim"], world.tokens["lee"]]
    world.end_user_allowance = EndUserAllowance.objects.create(owner=owner, end_user=PERSONAL, daily_cost=1)
    world.snapshot = workspaces.put_files(world.session.id, {"notes.txt": Content(PRIVATE.encode())})
    world.run = runs.send(world.session.id, runs.RunRequest(PRIVATE))
    with changing(world.session.id) as change:
        asked = recording.add_snapshot(change, world.run.id)
        prompt = recording.add_message(change, asked, 0, role="user", text=PRIVATE)
        revisions = {"model_revision": world.model.revision_id, "agent_revision": world.agent.revision_id}
        world.turn = recording.open_turn(change, world.run.id, 0, model="usual", agent=world.agent.name, **revisions)
        recording.add_message(change, world.turn.snapshot, 1, turn=world.turn, role="assistant", text=PRIVATE)
        recording.close_turn(change, world.turn, "completed")
    Run.objects.filter(id=world.run.id).update(prompt=prompt, turn=world.turn, snapshot=world.turn.snapshot)
    runs.cancel(world.run.id)
    models = [world.model, world.model]
    world.comparison, (world.queued_run, _) = comparisons.compare(world.session.id, owner, "api", FORKED, models)
    world.replay = comparisons.replay(world.run.id, owner, "api")
    waiting = {"name": PRIVATE, "status": "waiting", "waiting_for": "approval"}
    world.call = ToolCall.objects.create(session=world.replay.session, run=world.replay, index=0, **waiting)


def add_automation(world, owner):
    world.memory = memories.save(Memory(owner=owner, text=PERSONAL))
    world.schedule = schedules.save(
        Schedule(owner=owner, name=PERSONAL, cron="0 9 * * *", agent=world.agent, input="Go")
    )
    world.webhook = Webhook(owner=owner, url=f"{world.address}/{PERSONAL}")
    world.keys.append(webhooks.save(world.webhook))
    ended = {"seq": 1, "type": "run.ended", "status": "failed", "due_at": None}
    world.delivery = Delivery.objects.create(webhook=world.webhook, session=world.session, **ended)


def add_repository(world, owner):
    world.keys += ["in-a-variable", "of-the-repository"]
    variables, secret = {"KEY": encryption.encrypt(world.keys[-2])}, encryption.encrypt(world.keys[-1])
    world.environment = Environment.objects.create(name="python", encrypted_secrets=variables)
    world.repository = Repository.objects.create(
        name="shop", url=f"{world.address}/shop.git", encrypted_secret=secret, project=world.home
    )
    world.repository.users.add(owner)
    world.skill = Skill.objects.create(name="tidy", body=PERSONAL, status="draft", author=owner, run_id=world.run.id)


def add_evaluation(world, owner):
    """An evaluation under way, in which the run's case has failed, and a search for the version that broke it."""
    world.run.refresh_from_db()
    feedback.give(world.run, owner, -1, PRIVATE)
    world.suite = Suite.objects.create(name="refunds", owner=owner, project=world.home)
    checks = [{"type": "contains", "text": TYPED}]
    world.case = Case.objects.create(suite=world.suite, run=world.run, checks=checks)
    Case.objects.create(suite=world.suite, input=TYPED, checks=checks)
    pinned = {"agent": world.agent, "agent_name": world.agent.name, "agent_version": 2}
    world.evaluation = evaluations.create(world.suite.cases.all(), suite=world.suite, owner=owner, **pinned)
    session = sessions.create(owner, "api", agent=world.agent)
    tried = runs.cancel(runs.send(session.id, runs.RunRequest(FORKED)).id)
    Session.objects.filter(id=session.id).update(purpose="evaluation")
    failed = {"outcome": "failed", "checks": [checks[0] | {"passed": False, "reason": TYPED}]}
    world.case.results.update(run=tried, session_id=session.id, started_at=tried.created_at, **failed)
    world.bisection = Bisection.objects.create(evaluation=world.evaluation, case=world.case, owner=owner, good=1, bad=2)
