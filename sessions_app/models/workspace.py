from django.db import models

from sessions_app.models.base import IdField, Row


class Blob(models.Model):
    """Bytes, stored once under their SHA-256: a file's content, a state document or a manifest.

    A large one has no `data` of its own, but pieces.
    """

    digest = models.CharField(primary_key=True, max_length=64)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Piece(models.Model):
    """A stretch of a large blob. Its bytes are a blob too, so they are stored ahead, shared and freed as any other."""

    whole = models.ForeignKey(Blob, models.CASCADE, related_name="pieces", db_index=False)
    index = models.PositiveIntegerField()
    part = models.ForeignKey(Blob, models.DO_NOTHING, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["whole", "index"], name="piece_placed_once")]

    def __str__(self) -> str:
        return f"Piece {self.index} of {self.whole_id}"


class Hold(models.Model):
    """Keeps a blob that was stored for a session ahead of the transaction that links it."""

    session_id = IdField("session")
    blob = models.ForeignKey(Blob, models.DO_NOTHING, related_name="+")
    expires_at = models.DateTimeField(null=True, help_text="Empty: it lasts as long as the session.")

    class Meta:
        indexes = [models.Index(fields=["session_id"], name="hold_by_session")]

    def __str__(self) -> str:
        return f"Hold on {self.blob_id}"


class FileSet(Row):
    """A workspace: its parent with some changes. Snapshots that change no file share one."""

    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    depth = models.PositiveIntegerField()
    count = models.PositiveIntegerField("files")
    size = models.PositiveBigIntegerField("bytes")
    manifest = models.ForeignKey(
        Blob, models.DO_NOTHING, null=True, related_name="+", help_text="The latest full listing on the way here."
    )
    replay_from = models.PositiveIntegerField(default=0, help_text="The first depth that the manifest does not cover.")
    backlog = models.PositiveIntegerField(default=0, help_text="The number of changes from that depth on.")
    prepared_for = IdField(
        null=True, blank=True, help_text="The session for which it was stored ahead of its snapshot."
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["prepared_for"], condition=models.Q(prepared_for__isnull=False), name="file_set_prepared"
            )
        ]


class FileChange(models.Model):
    """A file's new content, or without a blob its removal. A path that ends with a slash is an empty folder."""

    file_set = models.ForeignKey(FileSet, models.CASCADE, related_name="changes", db_index=False)
    path = models.CharField(max_length=1024)
    blob = models.ForeignKey(Blob, models.DO_NOTHING, null=True, related_name="+")
    size = models.PositiveBigIntegerField(default=0)
    executable = models.BooleanField(default=False)
    link = models.BooleanField(default=False, db_default=False, help_text="It is a symbolic link to its content.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file_set", "path"], name="file_changed_once")]

    def __str__(self) -> str:
        return self.path
