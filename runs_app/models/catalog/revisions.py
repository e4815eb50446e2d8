"""What models and agents share: a name, retirement, and a revision for each definition."""

from typing import Any, ClassVar, Self, TypeVar

from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app.models import validators
from runs_app.models.environments import Environment
from sessions_app.changes import writing


class Revision(models.Model):
    """A model or an agent as it was defined at one time. Turns name the ones that they ran with."""

    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=100)
    definition = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.name}, revision {self.pk}"


Entry = TypeVar("Entry", bound="Revised")


class CatalogQuerySet(models.QuerySet[Entry]):
    def active(self, *, keep: int | None = None) -> Self:
        """Those that are not retired, and the one whose id is `keep`, which a form has chosen already."""
        return self.filter(Q(retired=False) | Q(pk=keep))


class Revised(models.Model):
    defining_fields: ClassVar[tuple[str, ...]]

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    revision = models.ForeignKey(Revision, models.PROTECT, editable=False, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    retired = models.BooleanField(
        default=False, db_default=False, help_text="Not offered for new work. What already uses it goes on."
    )

    objects = CatalogQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        with writing():
            if changed := self.changed_fields():
                self.revised(changed)
                self.revision = self.new_revision()
            super().save(**options)

    def new_revision(self) -> Revision:
        return Revision.objects.create(kind=str(self._meta.verbose_name), name=self.name, definition=self.definition())

    def revised(self, changed: set[str]) -> None:
        """Called with the names of the changed fields, before they are saved."""

    def changed_fields(self) -> set[str]:
        """The fields that differ from the last revision. One that is newer than that revision had its default."""
        definition = self.definition()
        if self.revision_id is None:
            return set(definition)
        last = self.defaults() | self.revision.definition
        return {name for name, value in definition.items() if value != last[name]}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Return what a revision is taken to have in the fields that are newer than it."""
        return {field.name: field.get_default() for field in cls._meta.fields if field.name in cls.defining_fields}

    def definition(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ("name", *self.defining_fields)}
        named = (Revised, Environment)
        return {name: value.name if isinstance(value, named) else value for name, value in values.items()}

    def running_schedules(self) -> list[str]:
        """Name, in words, the schedules that use it and are not paused."""
        names = self.schedules.filter(paused=False).values_list("name", flat=True)  # type: ignore[attr-defined]
        return [f"the schedule {name}" for name in names]
