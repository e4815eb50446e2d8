from typing import Any, TypedDict

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app.loop.output import unfenced
from runs_app.models.catalog import Agent, LanguageModel
from sessions_app.models import Message, Session, Snapshot, Turn
from sessions_app.models.base import POINTER, IdField, Metered, Row

ACTIVE = ("running", "waiting", "cancelling")
UNENDED = ("queued", *ACTIVE)
GIT_MODES = ("clone", "push")
TAKEN_OVER = Q(author__isnull=False) | Q(options__has_key="taken_over")  # As `Run.is_taken_over`.


class ClientTool(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


class RunOptions(TypedDict, total=False):
    """What a run's sender asked for besides the input. Retries and replays keep all of it."""

    context: dict[str, Any]  # Lies over its session's.
    instructions: str
    output_schema: dict[str, Any]  # In the place of its agent's.
    client_tools: list[ClientTool]
    settings: dict[str, Any]  # Lie over its agent's.
    token_agents: list[str]  # Those of the end user's token that sent it.
    arguments: dict[str, str]  # Of the one call that a clone or a push makes.
    isolated: bool  # Its calls follow an evaluation's rules.
    taken_over: bool  # It repeats a colleague's run, and gets no more than that had: no secrets and no memories.
    seen_files: str | None  # The file set that a person reviewed before they asked for a push.


class Worker(Row):
    """A process that executes runs. One lease covers all of them, so renewing it locks no run."""

    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    concurrency = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(help_text="By the database's clock.")

    def __str__(self) -> str:
        return f"{self.host}:{self.pid}"


class Run(Metered):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        CANCELLING = "cancelling"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Reason(models.TextChoices):
        """The labels are the plain words that the pages show."""

        ANSWERED = "answered", "Answered"
        DONE = "done", "Goal reached"
        USER = "user", "Cancelled"
        SUPERSEDED = "superseded", "Interrupted by a newer message"
        PARENT = "parent", "Cancelled with its parent"
        PREDECESSOR = "predecessor", "Not started, because the run before it stopped"
        DISABLED = "disabled", "Cancelled, because its owner's account was disabled"
        REVOKED = "revoked", "Cancelled, because its sender may no longer work in this session"
        BUDGET_EXHAUSTED = "budget_exhausted", "Ran out of budget"
        AGENT_STUCK = "agent_stuck", "The agent got stuck"
        CONNECTION_LOST = "connection_lost", "The model could not be reached"
        MODEL_ERROR = "model_error", "The model answered with an error"
        OUTPUT_TRUNCATED = "output_truncated", "The answer was cut off"
        REFUSED = "refused", "The provider refused to answer"
        INVALID_OUTPUT = "invalid_output", "The answer did not fit its schema"
        GIT_ERROR = "git_error", "The clone or the push failed"
        AUTH_ERROR = "auth_error", "The provider refused the key"
        CONTEXT_OVERFLOW = "context_overflow", "The history is too long for the model"
        OBSERVATION_REJECTED = "observation_rejected", "A reply broke its protocol"
        WORKER_LOST = "worker_lost", "Workers kept dying on this run"
        UNCLASSIFIED = "unclassified", "Something unexpected went wrong"

    class Mode(models.TextChoices):
        CHAT = "chat"
        GOAL = "goal"
        COMPACT = "compact"
        CLONE = "clone"
        PUSH = "push"

    session = models.ForeignKey(Session, models.CASCADE, related_name="runs", db_index=False)
    seq = models.PositiveBigIntegerField(help_text="Of its run.queued event: its place in the session's line.")
    end_seq = models.PositiveBigIntegerField(null=True, help_text="Of its run.ended event.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    end_reason = models.CharField(max_length=20, choices=Reason, blank=True)
    detail = models.TextField(blank=True)
    traceback = models.TextField(blank=True)
    goal_reached = models.BooleanField(null=True, help_text="As the agent said; empty unless it ended by `done`.")
    dismissed = models.BooleanField(default=False, help_text="It never started, and was dismissed or sent again.")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    # What was asked. The text moves into `prompt` when the run starts, so that it is stored once.
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.CHAT)
    pending_input = models.TextField(blank=True)
    prompt = models.ForeignKey(Message, models.DO_NOTHING, null=True, **POINTER)
    attachments = models.JSONField(default=list, help_text="The parts that `prompt` will get.")
    steering = models.JSONField(default=list, help_text="Inputs that join before the next turn: id, text, parts.")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="runs", db_index=False)
    agent_version = models.PositiveIntegerField(null=True, help_text="Of its own `agent`. Empty: the live one.")
    model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True, related_name="runs", db_index=False)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="Who sent it, if that was not the session's owner.",
    )
    # Null, and not empty, so that adding the column does not make SQLite copy the table.
    written_by = models.CharField(max_length=150, null=True, help_text="The `author` that `prompt` gets.")  # noqa: DJ001
    budget = models.JSONField(default=dict)
    options = models.JSONField(default=dict, db_default={}, help_text="Its context, instructions, schema and tools.")
    priority = models.SmallIntegerField(default=0, help_text="Higher goes first. Subagents and retries inherit it.")
    retry_of = models.ForeignKey("self", models.DO_NOTHING, null=True, **POINTER)
    replay_of = models.ForeignKey("self", models.DO_NOTHING, null=True, **POINTER)

    # A subagent's run.
    parent_call = models.OneToOneField("ToolCall", models.SET_NULL, null=True, related_name="child_run")
    depth = models.PositiveSmallIntegerField(default=0)
    seconds_before = models.FloatField(default=0, help_text="How long its parent had worked when it was started.")
    unreported = models.BooleanField(default=False, help_text="It has ended, and its parent has yet to hear of it.")

    # Where the loop stands.
    snapshot = models.ForeignKey(Snapshot, models.DO_NOTHING, null=True, **POINTER)
    turn = models.ForeignKey(Turn, models.DO_NOTHING, null=True, help_text="The latest.", **POINTER)
    turns = models.PositiveIntegerField(default=0)
    worked_seconds = models.FloatField(default=0)
    invalid_turns = models.PositiveSmallIntegerField(default=0)
    streaks = models.JSONField(default=dict)
    summing_up = models.BooleanField(default=False)
    answer = models.ForeignKey(Message, models.DO_NOTHING, null=True, help_text="Holds the output.", **POINTER)
    output_json = models.JSONField(null=True, blank=True, help_text="The output's value, if it had to fit a schema.")
    output_misses = models.PositiveSmallIntegerField(default=0, db_default=0, help_text="Answers that did not fit it.")
    cancel_reason = models.CharField(max_length=20, blank=True)

    # Who may write. These change only under the session's lock.
    ready = models.BooleanField(default=False, help_text="It needs a worker and has none.")
    wake_at = models.DateTimeField(null=True, help_text="It holds no worker until then.")
    retrying_since = models.DateTimeField(null=True, help_text="When the turn's model first failed to answer.")
    worker = models.ForeignKey(Worker, models.DO_NOTHING, null=True, **POINTER)
    claim = models.PositiveIntegerField(default=0)
    deaths = models.PositiveSmallIntegerField(default=0, help_text="Workers lost since its last progress.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "seq"], name="run_lined_up_once"),
            models.UniqueConstraint(fields=["session"], condition=Q(status__in=ACTIVE), name="one_active_run"),
            models.CheckConstraint(
                name="run_ends_with_a_reason",
                condition=Q(status__in=UNENDED, end_reason="", ended_at=None)
                | Q(~Q(status__in=UNENDED), ~Q(end_reason=""), ended_at__isnull=False, ready=False, worker=None),
            ),
            models.CheckConstraint(name="failed_run_has_a_detail", condition=~Q(status="failed", detail="")),
        ]
        indexes = [
            models.Index(fields=["-created_at"], name="run_by_age"),
            models.Index(fields=["session", "seq"], condition=Q(ended_at=None), name="run_unended"),
            models.Index(fields=["depth"], condition=Q(ended_at=None), name="run_unended_by_depth"),
            models.Index(fields=["created_at"], condition=Q(ready=True), name="run_ready"),
            models.Index(fields=["created_at"], condition=Q(unreported=True), name="run_unreported"),
            models.Index(fields=["worker"], condition=Q(worker__isnull=False), name="run_held"),
            models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="run_waking"),
        ]

    @property
    def has_ended(self) -> bool:
        return self.status not in UNENDED

    @property
    def is_git(self) -> bool:
        """Whether it clones or pushes, and so calls no model."""
        return self.mode in GIT_MODES

    @property
    def is_taken_over(self) -> bool:
        """Whether it does a colleague's bidding, and so goes without the session's secrets and anybody's memories."""
        return self.author_id is not None or self.options.get("taken_over", False)

    @property
    def outcome(self) -> str:
        """How it ended, in plain words."""
        if self.end_reason == self.Reason.DONE and self.mode == self.Mode.COMPACT:
            return "Compacted"
        if self.is_git and self.end_reason == self.Reason.DONE:
            return "Cloned" if self.mode == self.Mode.CLONE else "Pushed"
        if self.is_git and self.end_reason == self.Reason.GIT_ERROR:
            return f"The {self.mode} failed"
        return "The agent gave up" if self.goal_reached is False else self.get_end_reason_display()

    @property
    def input(self) -> str:
        """For many runs, select their `prompt` with them."""
        return self.prompt.text if self.prompt else self.pending_input

    @property
    def output(self) -> str | None:
        """For many runs, select their `answer` with them. The message keeps a fence around JSON, and this drops it."""
        if not (self.answer and self.has_ended):
            return None
        return self.answer.text if self.output_json is None else unfenced(self.answer.text)


class IdempotencyKey(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)
    run_id = IdField("run")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="key_used_once")]

    def __str__(self) -> str:
        return self.key
