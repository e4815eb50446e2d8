from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from sessions_app.models.base import POINTER, IdField, Metered

LONGEST_END_USER = 200
_SERVED = models.Q(end_user__gt="")
_IN_PROJECT = models.Q(project__isnull=False)


def of_end_user(name: str) -> models.Q:
    """Match an end user's sessions, in the words that let SQLite use the partial index of them."""
    return models.Q(end_user=name) & _SERVED


def end_user_field(help_text: str = "The owner's own id for a person who has no account here.") -> Any:
    return models.CharField(max_length=LONGEST_END_USER, blank=True, default="", db_default="", help_text=help_text)


class VisibleSessions(models.Manager["Session"]):
    """Leaves out the imports that are still being written."""

    def get_queryset(self) -> models.QuerySet["Session"]:
        return super().get_queryset().filter(importing=False)


class Session(Metered):
    class Status(models.TextChoices):
        IDLE = "idle"
        RUNNING = "running"
        WAITING = "waiting"
        ENDED = "ended"

    class Source(models.TextChoices):
        WEB = "web"
        API = "api", "API"
        SCHEDULE = "schedule"
        SUBAGENT = "subagent"
        IMPORT = "import"

    class Purpose(models.TextChoices):
        LIVE = "live"
        REPLAY = "replay"
        EVALUATION = "evaluation"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="agent_sessions", db_index=False)
    project = models.ForeignKey(
        "Project", models.PROTECT, null=True, blank=True, related_name="sessions", db_index=False
    )
    title = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.IDLE)
    source = models.CharField(max_length=10, choices=Source)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.LIVE, db_default=Purpose.LIVE)
    end_user = end_user_field()
    metadata = models.JSONField(default=dict, blank=True)
    head = models.ForeignKey("Snapshot", models.DO_NOTHING, related_name="+")
    draft = models.ForeignKey(
        "Snapshot", models.DO_NOTHING, null=True, related_name="+", help_text="The open turn's snapshot."
    )
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    forked_from = models.ForeignKey("Snapshot", models.DO_NOTHING, null=True, related_name="forks")
    rewound_from = models.ForeignKey(
        "Snapshot",
        models.DO_NOTHING,
        null=True,
        help_text="The end of the branch that the head went back on.",
        **POINTER,
    )
    importing = models.BooleanField(default=False, help_text="Nobody sees it until its last line is written.")
    last_seq = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = VisibleSessions()
    with_imports = models.Manager["Session"]()

    class Meta:
        permissions = [("review_session", "Can read everyone's sessions and decide their calls")]
        indexes = [
            models.Index(fields=["owner", "-created_at"], name="session_by_owner"),
            models.Index(fields=["owner", "-updated_at"], name="session_by_activity"),
            # With the id, these give a list's whole order. SQLite would otherwise walk all of the owner's sessions.
            models.Index(fields=["end_user", "owner", "-created_at", "-id"], name="session_by_end_user"),
            models.Index(
                fields=["end_user", "owner", "-updated_at", "-id"], condition=_SERVED, name="end_user_activity"
            ),
            models.Index(fields=["project", "-created_at", "-id"], condition=_IN_PROJECT, name="session_by_project"),
            models.Index(fields=["project", "-updated_at", "-id"], condition=_IN_PROJECT, name="project_activity"),
            models.Index(fields=["-created_at"], name="session_by_age"),
            models.Index(fields=["-updated_at"], name="all_sessions_by_activity"),
            models.Index(fields=["updated_at"], condition=models.Q(importing=True), name="session_importing"),
        ]

    def __str__(self) -> str:
        return self.title or f"Session {self.id}"

    @property
    def tip_id(self) -> str:
        """The snapshot that shows the most: the open turn's, or else the head."""
        return self.draft_id or self.head_id


class Event(models.Model):
    """An event about a message or an ended run names it as its `subject` instead of copying it into `data`."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveBigIntegerField()
    type = models.CharField(max_length=40)
    run_id = IdField("run", blank=True)
    subject = models.CharField(max_length=20, blank=True)
    data = models.JSONField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "seq"], name="event_numbered_once")]

    def __str__(self) -> str:
        return f"{self.seq} {self.type}"


class Title(models.Model):
    """A session's title as the search index last got it, under the number that the index needs."""

    session = models.OneToOneField(Session, models.CASCADE, related_name="+")
    text = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.text


class Label(models.Model):
    """One short value of a session's metadata, as text, for filters and sums.

    It names its session by id and outlives it, as the ledger does, so that deleting a session changes no bill.
    """

    session_id = IdField("session")
    key = models.CharField(max_length=100)
    value = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session_id", "key"], name="label_set_once")]
        indexes = [models.Index(fields=["key", "value", "session_id"], name="label_by_value")]

    def __str__(self) -> str:
        return f"{self.key}={self.value}"
