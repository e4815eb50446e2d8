from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from runs_app import access
from runs_app.models import git_names, validators
from runs_app.models.catalog import Agent, LanguageModel, require_prices
from runs_app.models.repositories import Repository
from runs_app.models.runs import Run
from sessions_app.models import Project, Session
from sessions_app.models.base import Row

time_zones = cache(available_timezones)


class Schedule(Row):
    """Starts a new session with the same input at each tick."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="schedules")
    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="schedules")
    name = models.CharField(max_length=150)
    cron = models.CharField(max_length=200, help_text="Minute, hour, day, month and weekday, as in 0 9 * * MON-FRI.")
    time_zone = models.CharField(max_length=64, default="UTC", help_text="Such as Europe/Lisbon.")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="schedules")
    model = models.ForeignKey(LanguageModel, models.PROTECT, null=True, blank=True, related_name="schedules")
    repository = models.ForeignKey(
        Repository, models.PROTECT, null=True, blank=True, related_name="schedules", help_text="Cloned first."
    )
    ref = models.CharField(
        max_length=255, blank=True, default="", db_default="", help_text="Empty: its default branch."
    )
    input = models.TextField()
    mode = models.CharField(max_length=10, choices={"chat": "Chat", "goal": "Goal"}, default=Run.Mode.CHAT)
    budget = models.JSONField(default=dict, blank=True, validators=[validators.validate_budget])
    paused = models.BooleanField(default=False)
    next_at = models.DateTimeField(null=True, editable=False, db_index=True)
    last_at = models.DateTimeField(null=True, editable=False)
    last_session = models.ForeignKey(Session, models.SET_NULL, null=True, editable=False, related_name="+")
    last_error = models.TextField(blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.budget = self.budget or {}
        if not self.input.strip():
            raise ValidationError({"input": "Write what the agent is to do."})
        if self.time_zone not in time_zones():
            raise ValidationError({"time_zone": "Give a zone's name, such as Europe/Lisbon or UTC."})
        try:
            if self.tick_after(timezone.now()) is None:
                raise ValidationError({"cron": "That time never comes."})
        except (CronSimError, ValueError) as error:
            raise ValidationError({"cron": f"{error}. Give five fields, as in 0 9 * * MON-FRI."}) from None
        if self.agent_id and any(isinstance(b, dict) and b.get("max_cost") for b in (self.budget, self.agent.budget)):
            require_prices(self.model or self.agent.model)
        self._check_project()
        self._check_repository()

    def has_moved(self) -> bool:
        """Whether it is new, or has another agent or project. The owner's role is checked then, and at each tick."""
        same = Schedule.objects.filter(id=self.id, agent=self.agent_id, project=self.project_id)
        return bool(self.agent_id) and not same.exists()

    def _check_project(self) -> None:
        """It belongs to the project of its agent and its repository, if they have one."""
        for name, part in (("agent", self.agent if self.agent_id else None), ("repository", self.repository)):
            if part and part.project_id:
                self.project = self.project or part.project
                if self.project != part.project:
                    raise ValidationError({name: f"The {name} {part} belongs to the project {part.project}."})
        if self.owner_id and self.has_moved() and not access.may_start_in(self.owner, self.project_id):
            raise ValidationError(f"The schedule's owner is no operator of the project {self.project}.")

    def _check_repository(self) -> None:
        """The owner's right is checked when a repository is chosen, and again at each tick."""
        if self.ref and not self.repository:
            raise ValidationError({"ref": "A ref needs a repository."})
        if self.ref:
            try:
                git_names.check_ref(self.ref)
            except ValueError as error:
                raise ValidationError({"ref": str(error)}) from None
        if not (self.repository and self.owner_id):
            return
        usable = access.usable_repositories(self.owner, Repository.objects.filter(pk=self.repository.pk))
        if not usable.exists() and not Schedule.objects.filter(id=self.id, repository=self.repository).exists():
            raise ValidationError({"repository": "The schedule's owner may not use this repository."})

    def tick_after(self, moment: datetime) -> datetime | None:
        """A fixed time that the clocks skip comes right after the gap, and one that they repeat comes once."""
        ticks = (tick.astimezone(UTC) for tick in CronSim(self.cron, moment.astimezone(ZoneInfo(self.time_zone))))
        return next((tick for tick in ticks if tick > moment), None)
