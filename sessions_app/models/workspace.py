from django.db import models

from sessions_app.models.base import Row


class Blob(models.Model):
    """Bytes, stored once under their SHA-256: a file's content or a state document."""

    digest = models.CharField(primary_key=True, max_length=64)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class FileSet(Row):
    """A workspace: its parent with some changes. Snapshots that change no file share one."""

    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    depth = models.PositiveIntegerField()
    count = models.PositiveIntegerField("files")
    size = models.PositiveBigIntegerField("bytes")


class FileChange(models.Model):
    """A file's new content, or without a blob its removal."""

    file_set = models.ForeignKey(FileSet, models.CASCADE, related_name="changes", db_index=False)
    path = models.CharField(max_length=1024)
    blob = models.ForeignKey(Blob, models.DO_NOTHING, null=True, related_name="+")
    size = models.PositiveBigIntegerField(default=0)
    executable = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file_set", "path"], name="file_changed_once")]

    def __str__(self) -> str:
        return self.path
