import json

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.functional import cached_property

from runs_app.models import requesters
from runs_app.models.runs import Run
from sessions_app.models import Message, Session, Turn
from sessions_app.models.base import POINTER, IdField, Row

EXTEND_BUDGET = "extend_budget"
UNSETTLED = ("pending", "running", "waiting")


class ToolCall(Row):
    """Its arguments and its result lie in the messages that it points at. Only `extend_budget` has neither."""

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        WAITING = "waiting"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        DENIED = "denied"
        CANCELLED = "cancelled"

    class Wait(models.TextChoices):
        APPROVAL = "approval"
        ANSWER = "answer"
        UNKNOWN_OUTCOME = "unknown_outcome"
        BUDGET = "budget"
        SUBAGENT = "subagent"
        CLIENT = "client"

    class Effect(models.TextChoices):
        UNSAFE = "unsafe"
        REPEATABLE = "repeatable"
        TRANSACTIONAL = "transactional"

    class Caveat(models.TextChoices):
        """What the status alone would hide. The labels are the plain words that the pages show."""

        NONZERO_EXIT = "nonzero_exit", "Exited with an error"
        EDITS_DROPPED = "edits_dropped", "Its edits were dropped"
        REPLAYED = "replayed", "Replayed, not run"
        WITHHELD = "withheld", "Ran, result withheld"
        INTERRUPTED = "interrupted", "Interrupted, may have run"
        ANSWERED = "answered", "Result given by a person"
        UNRECORDED = "unrecorded", "Not run, and no result was recorded"

    session = models.ForeignKey(Session, models.CASCADE, related_name="calls")
    run = models.ForeignKey(Run, models.CASCADE, related_name="calls", db_index=False)
    turn = models.ForeignKey(Turn, models.DO_NOTHING, null=True, **POINTER)
    index = models.PositiveIntegerField(help_text="Its place among the calls of its message.")
    key = IdField(help_text="The idempotency key: its id, or in a retried run that of the first try.")
    name = models.CharField(max_length=200)
    message = models.ForeignKey(Message, models.DO_NOTHING, null=True, **POINTER)
    result = models.ForeignKey(Message, models.DO_NOTHING, null=True, **POINTER)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    waiting_for = models.CharField(max_length=20, choices=Wait, blank=True, help_text="What it last waited for.")
    wait_number = models.PositiveIntegerField(default=0, help_text="How many times it has begun to wait.")
    caveat = models.CharField(max_length=20, choices=Caveat, blank=True)
    traceback = models.TextField(blank=True, help_text="Of the tool's exception. For staff; no model sees it.")
    output = models.TextField(blank=True, help_text="What it had shown when it was interrupted. No model sees it.")
    cancelled_while = models.CharField(max_length=10, choices=Status, blank=True)
    effect = models.CharField(max_length=20, choices=Effect, default=Effect.REPEATABLE)
    serial = models.BooleanField(default=False)
    polls = models.BooleanField(default=False)
    network = models.BooleanField(default=False, help_text="As the agent allowed when the call was judged.")
    environment_id = models.PositiveBigIntegerField(null=True, help_text="The agent's, when the call was judged.")
    needs_other = models.BooleanField(
        default=False, db_default=False, help_text="Neither the session's owner nor the input's author may approve it."
    )
    pins_files = models.BooleanField(
        default=False, db_default=False, help_text="It has yet to ask for an approval that covers the files."
    )
    files_id = IdField(null=True, help_text="The file set that its approval covers, and that it runs on.")
    withheld = models.TextField(blank=True, help_text="A result that waits for approval before the model sees it.")
    withheld_status = models.CharField(max_length=10, choices=Status, blank=True, help_text="That result's status.")
    withheld_parts = models.JSONField(default=list, help_text="That result's media, as a message's parts.")
    changes = models.JSONField(null=True, help_text="The file set that it made, and its patch to the state.")
    invalid = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=16, blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="call_waits_for_something", condition=~Q(status="waiting", waiting_for="")),
            models.CheckConstraint(
                name="only_waiting_calls_expire", condition=Q(expires_at=None) | Q(status="waiting")
            ),
        ]
        indexes = [
            models.Index(fields=["run", "turn"], name="call_by_turn"),
            models.Index(fields=["status", "created_at"], name="call_by_status"),
            models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="call_expiring"),
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.id}"

    @property
    def is_settled(self) -> bool:
        return self.status not in UNSETTLED

    @property
    def outcome(self) -> str:
        """What became of it, in plain words."""
        if self.caveat and self.is_settled:
            return self.get_caveat_display()
        if self.status == self.Status.CANCELLED and self.turn_id:
            return self.Caveat.INTERRUPTED.label if self.may_have_run else "Never ran"
        return self.get_status_display()

    @property
    def may_have_run(self) -> bool:
        """Whether its tool was started, in this run or in one that this run retries."""
        return bool(self.started_at or self.withheld) or self.waiting_for == self.Wait.UNKNOWN_OUTCOME

    @property
    def waits_for_other(self) -> bool:
        """Whether it waits for a decision that only a second person can make in its favour."""
        is_decision = self.waiting_for in (self.Wait.APPROVAL, self.Wait.UNKNOWN_OUTCOME)
        return self.needs_other and self.status == self.Status.WAITING and is_decision

    @cached_property
    def requesters(self) -> list[str]:
        """The names of the users who may only deny it. There are none unless it `waits_for_other`."""
        return requesters.of(self.run_id) if self.waits_for_other else []

    @property
    def is_clients(self) -> bool:
        """Whether it was left to the client. For many calls, select their `message` with them."""
        return bool(self.message and self.message.calls[self.index].get("client"))

    @property
    def raw_arguments(self) -> str:
        """For many calls, select their `message` with them."""
        return str(self.message.calls[self.index]["arguments"]) if self.message else json.dumps({"turns": self.index})


class Decision(models.Model):
    """One for each time that a call waited: approved at first, it may wait again with an unknown outcome."""

    class Kind(models.TextChoices):
        APPROVE = "approve"
        DENY = "deny"
        ANSWER = "answer"

    call = models.ForeignKey(ToolCall, models.CASCADE, related_name="decisions")
    waiting_for = models.CharField(max_length=20, choices=ToolCall.Wait)
    decision = models.CharField(max_length=10, choices=Kind)
    note = models.TextField(blank=True, help_text="What was typed with an approval or a denial.")
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", help_text="Empty for an expiry."
    )
    by_end_user = models.BooleanField(default=False, db_default=False, help_text="The session's, with a token.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.decision} {self.call_id}"
