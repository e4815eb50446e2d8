"""Making the agents and sessions of tests."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth import get_user_model

from runs_app.actions import catalog, sessions, workspaces
from runs_app.loop.types import WorkspaceRef
from runs_app.models import Agent, LanguageModel
from runs_app.testing import database
from sessions_app.files import Content
from sessions_app.ids import new_id
from sessions_app.models import Session
from sessions_app.users import User


def create_agent(**fields: Any) -> Agent:
    """Make an agent and its model, which is free and has an address that is never asked."""
    database.require_commits()
    name = f"scripted-{new_id()}"
    model = LanguageModel(name=name, provider="openai-compatible", model_id="scripted", input_price=0, output_price=0)
    model.base_url = "http://scripted.invalid/v1"
    return catalog.save_agent(Agent(name=name, model=catalog.save_model(model), subagents=[], **fields))


def create_user(**fields: Any) -> User:
    users = get_user_model()
    return users.objects.create(**{users.USERNAME_FIELD: f"tester-{new_id()}"}, **fields)


def create(agent: Agent, files: Mapping[str, bytes | str] | None, user: User | None, **fields: Any) -> Session:
    """Make a session with these files and fields. By default it has a new owner, who has no memories."""
    owner = user or create_user()
    # With a title, none is asked for.
    session = sessions.create(owner, Session.Source.API, agent=agent, title="Test", **fields)
    if files:
        contents = {path: Content(data.encode() if isinstance(data, str) else data) for path, data in files.items()}
        workspaces.put_files(session.id, contents)
    return session


def place(session_id: str) -> WorkspaceRef:
    """The session's files and state as they are now, also in the middle of a turn."""
    session = Session.objects.get(id=session_id)
    snapshot = session.draft or session.head
    return WorkspaceRef(snapshot.files_id, snapshot.state_id)
