"""The immutable tree. It outlives its session for as long as a fork reaches it."""

from typing import Any

from django.db import models
from django.utils import timezone

from sessions_app.models.base import POINTER, IdField, Metered, Row

SLOTS = 1 << 20


class Snapshot(Row):
    """Holds its own messages and points at its state and files; everything else is its parent's."""

    class Status(models.TextChoices):
        OPEN = "open"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"

    session = models.ForeignKey("Session", models.SET_NULL, null=True, related_name="snapshots")
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    depth = models.PositiveIntegerField(default=0)
    run_id = IdField("run", blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.COMPLETED)
    error = models.TextField(blank=True)
    state = models.ForeignKey("Blob", models.DO_NOTHING, null=True, related_name="+")
    files = models.ForeignKey("FileSet", models.DO_NOTHING, null=True, related_name="snapshots")
    summary = models.ForeignKey("Summary", models.DO_NOTHING, null=True, **POINTER)
    merged = models.ForeignKey(
        "self",
        models.DO_NOTHING,
        null=True,
        help_text="The snapshot whose files were merged in. It may be gone.",
        **POINTER,
    )
    outcomes = models.JSONField(
        null=True, blank=True, help_text="How its run and calls ended, where their own rows are not on this site."
    )
    created_at = models.DateTimeField(default=timezone.now)

    def position(self, slot: int) -> int:
        """The place on the branch of this snapshot's n-th message."""
        return self.depth * SLOTS + slot


class Summary(Row):
    """Models get it in the place of the branch's messages up to the position `through`, which all stay.

    The snapshot in which it was made points at it, and so do those that follow, until the next summary.
    """

    made_in = models.ForeignKey(Snapshot, models.CASCADE, related_name="summaries")
    made_at = models.PositiveBigIntegerField(help_text="The position at which that snapshot starts.")
    through = models.PositiveBigIntegerField()
    text = models.TextField()

    class Meta:
        verbose_name_plural = "summaries"


class Turn(Metered):
    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, related_name="turn")
    run_id = IdField("run", blank=True, help_text="Empty for an imported turn.")
    index = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    model = models.CharField(max_length=100)
    agent = models.CharField(max_length=100)
    model_revision = models.PositiveBigIntegerField(null=True)
    agent_revision = models.PositiveBigIntegerField(null=True)
    agent_version = models.PositiveIntegerField(null=True)
    preamble = models.ForeignKey(
        "Blob",
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_constraint=False,
        help_text="Instructions and tools, as sent.",
    )
    finish_reason = models.CharField(max_length=20, blank=True)
    first_token_ms = models.PositiveBigIntegerField(null=True)
    model_ms = models.PositiveBigIntegerField(null=True, help_text="The attempt that answered.")
    retry_ms = models.PositiveBigIntegerField(default=0, help_text="Failed attempts and the pauses between them.")
    duration_ms = models.PositiveBigIntegerField(null=True)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["started_at"], name="turn_by_age")]


class Message(models.Model):
    """`parts` lays out an assistant's message in the model's own order; it is empty for plain text.

    {"type": "text" | "thinking", "length": N}   the next N characters of that column
    {"type": "call", "id", "name", "arguments"}  the arguments as the raw text that the model wrote

    A call that was left to the client also has "client": true.
    A user's message has a part for each attachment: {"type": "file", "path", "digest", "size", "media_type"}.
    A part may carry "provider": ids and signatures that mean something only to the message's `origin`.
    """

    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        TOOL = "tool"

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveBigIntegerField()
    turn = models.ForeignKey(Turn, models.DO_NOTHING, null=True, **POINTER)
    role = models.CharField(max_length=10, choices=Role)
    # Null, and not empty, so that adding the column does not make SQLite copy the table.
    author = models.CharField(max_length=150, null=True, help_text="The user who wrote an input.")  # noqa: DJ001
    text = models.TextField(blank=True)
    thinking = models.TextField(blank=True)
    parts = models.JSONField(default=list, blank=True)
    origin = models.CharField(max_length=16, blank=True)
    interrupted = models.BooleanField(default=False)
    automatic = models.BooleanField(default=False, help_text="Said by the loop in the user's role.")
    context_tokens = models.PositiveIntegerField(null=True, help_text="The provider's count, this message included.")
    tool_call = IdField(blank=True)
    outcome = models.CharField(max_length=10, blank=True, help_text="The status that the tool call ended with.")
    duration_ms = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "position"], name="message_placed_once")]

    def __str__(self) -> str:
        return f"{self.role} message {self.pk}"

    @property
    def calls(self) -> list[dict[str, Any]]:
        return [part for part in self.parts if part["type"] == "call"]


class LongMessage(models.Model):
    """A message that is too long to be indexed whole in the transaction that stores it."""

    message = models.OneToOneField(Message, models.DO_NOTHING, primary_key=True, related_name="+")
    complete = models.BooleanField(default=False, help_text="Until then, only its start and its end are indexed.")
    terms = models.TextField(blank=True, help_text="What the search index has for it.")

    class Meta:
        indexes = [models.Index(fields=["message"], condition=models.Q(complete=False), name="long_message_pending")]

    def __str__(self) -> str:
        return f"Long message {self.pk}"
