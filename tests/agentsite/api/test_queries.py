"""No list of the API makes a query for each of its rows."""

from django.test import Client
from knox.models import AuthToken

from runs_app.actions import catalog, runs, sessions, workspaces
from runs_app.models import (
    Agent,
    Decision,
    Delivery,
    LanguageModel,
    Memory,
    Run,
    Schedule,
    ToolCall,
    ToolServer,
    Webhook,
)
from sessions_app.files import Content
from sessions_app.models import Message
from tests.agentsite.dashboard.rows import talk
from tests.agentsite.rows import IN_PROCESS, queries
from tests.support.probes import unique

pytestmark = IN_PROCESS

OF_THE_SITE = ("sessions", "runs", "tool-calls", "models", "agents", "tool-servers")
OF_A_USER = ("memories", "schedules", "webhooks")
OF_A_SESSION = ("messages", "turns", "snapshots", "events", "runs", "files")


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


def test_each_list_makes_as_many_queries_for_many_rows_as_for_one(staff):
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {AuthToken.objects.create(staff)[1]}"})
    session, webhook = sessions.create(staff, "api"), Webhook.objects.create(owner=staff, url="https://example.com/")
    names = [*OF_THE_SITE, *OF_A_USER, *(f"sessions/{session.id}/{name}" for name in OF_A_SESSION)]
    paths = [f"/api/v1/{name}/" for name in (*names, f"webhooks/{webhook.pk}/deliveries")]
    paths.append("/api/v1/sessions/?q=question")
    add_to_every_list(session, webhook)
    client.get(paths[0])
    few = {path: queries(client, path) for path in paths}
    for _ in range(4):
        add_to_every_list(session, webhook)
    assert [path for path in paths if len(client.get(path).json()["results"]) < 5] == []
    assert {path: queries(client, path) for path in paths} == few
