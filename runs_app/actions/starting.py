"""Starting a session with its first input."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from runs_app.actions import repositories, runs, sessions
from runs_app.engine import uploads
from runs_app.models import Agent, IdempotencyKey, LanguageModel, Repository
from sessions_app.changes import writing
from sessions_app.models import Project, Session
from sessions_app.users import User

KEY_LIFE = timedelta(days=1)


def start(
    owner: User,
    source: str,
    text: str,
    key: str = "",
    agent: Agent | None = None,
    model: LanguageModel | None = None,
    attachments: Sequence[uploads.Upload] = (),
    repository: Repository | None = None,
    ref: str = "",
    project: Project | None = None,
) -> Session:
    """Return a new session that runs the text, or the one that this key started. A refused text leaves no session.

    A repository is cloned first. If that fails, the text does not run.
    """
    with writing():
        if key:
            # There is no session to lock yet, so two posts with one key queue on their owner.
            User.objects.select_for_update(no_key=True).get(pk=owner.pk)
            recent = Session.objects.filter(owner=owner, created_at__gt=timezone.now() - KEY_LIFE)
            if used := IdempotencyKey.objects.filter(session__in=recent, key=key).first():
                return used.session
        setup: sessions.Changes = {"model": model}
        if agent:  # With its agent's own model, the session goes on following the agent.
            setup = {"agent": agent, "model": None if model == agent.model else model}
        session = sessions.create(
            owner, source, project=project or (repository.project if repository else None), **setup
        )
        if repository:
            repositories.clone(session.id, repository, ref)
        runs.send(session.id, runs.RunRequest(text, attachments=attachments), key)
        return session
