"""Caps on what a user, each of their end users and a project may spend and run at once. Days are UTC."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from runs_app.models.catalog import LanguageModel
from runs_app.models.ledger import ModelCall
from runs_app.models.runs import Run
from sessions_app.db.statements import Prepared
from sessions_app.errors import TooMany
from sessions_app.models import Project, Session
from sessions_app.models.base import Row
from sessions_app.models.session import end_user_field

_LOCKED = Prepared(lambda user_id: Allowance.objects.select_for_update().filter(user=user_id), int)


class Caps(models.Model):
    """Subclasses say which model calls and sessions count."""

    daily_cost = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)], help_text="USD.")
    concurrent_runs = models.PositiveIntegerField(null=True, blank=True, help_text="Subagents' runs do not count.")

    class Meta:
        abstract = True

    def counted_calls(self) -> QuerySet[ModelCall]:
        raise NotImplementedError

    def counted_sessions(self) -> QuerySet[Session]:
        raise NotImplementedError

    def spent_today(self) -> float:
        return _spent_today(self.counted_calls())

    def is_spent(self, model: LanguageModel) -> bool:
        """A model without prices cannot be held under a cap."""
        if self.daily_cost is None:
            return False
        return not all(link.is_priced for link in model.chain()) or self.spent_today() >= self.daily_cost

    def require_room(self, model: LanguageModel, *, starts: bool, session_id: str = "") -> None:
        """Raise unless one more run is allowed. Lock this row first.

        `starts` says that it waits behind no other run that was counted, so its own session is not counted either.
        """
        if self.daily_cost is not None:
            _require_prices(model, "Your")
        if self.is_spent(model):
            raise TooMany("daily_cost", f"You have spent your ${self.daily_cost:g} for today (UTC).")
        if starts and self.concurrent_runs is not None:
            busy = self.counted_sessions().filter(status__in=["running", "waiting"]).exclude(id=session_id)
            busy = busy.exclude(source=Session.Source.SUBAGENT).exclude(purpose=Session.Purpose.EVALUATION)
            if busy.count() >= self.concurrent_runs:
                raise TooMany(
                    "concurrent_runs", f"You may have {self.concurrent_runs} runs at once. Wait, or cancel one."
                )


class Allowance(Caps):
    """The caps that staff set for one user. What their end users do counts, and what they do in others' sessions."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="allowance")

    def __str__(self) -> str:
        return f"Allowance of {self.user}"

    @staticmethod
    def locked(user_id: int) -> "Allowance | None":
        return _LOCKED.first(user_id)

    def counted_calls(self) -> QuerySet[ModelCall]:
        return ModelCall.objects.filter(owner=self.user_id)

    def counted_sessions(self) -> QuerySet[Session]:
        sent = Q(author=self.user_id) | Q(author=None, session__owner=self.user_id)
        return Session.objects.filter(id__in=Run.objects.filter(sent, ended_at=None).values("session"))


class EndUserAllowance(Row, Caps):
    """The caps that a user sets for one of their end users. Only live sessions count."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    end_user = end_user_field("Empty: each end user who has no caps of their own.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "end-user allowance"
        constraints = [models.UniqueConstraint(fields=["owner", "end_user"], name="end_user_capped_once")]

    def __str__(self) -> str:
        return f"Allowance of {self.end_user or 'each end user'}"

    @staticmethod
    def of(session: Session, *, lock: bool = False) -> "EndUserAllowance | None":
        """Return the caps that hold for the session's end user, as a row that is not to be saved."""
        if not session.end_user or session.purpose != Session.Purpose.LIVE:
            return None
        rows = EndUserAllowance.objects.filter(owner=session.owner_id, end_user__in=[session.end_user, ""])
        if found := (rows.select_for_update() if lock else rows).order_by("end_user").last():
            found.end_user = session.end_user
        return found

    def counted_calls(self) -> QuerySet[ModelCall]:
        return ModelCall.objects.filter(owner=self.owner_id, end_user=self.end_user, session_purpose="live")

    def counted_sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(owner=self.owner_id, end_user=self.end_user, purpose=Session.Purpose.LIVE)


def is_end_users_spent(session: Session, model: LanguageModel) -> bool:
    """Whether the session has an end user who has reached their daily cost."""
    return bool((caps := EndUserAllowance.of(session)) and caps.is_spent(model))


def spent_today_in(project: Project) -> float:
    return _spent_today(ModelCall.objects.filter(project_id=project.pk))


def with_spent_today(projects: QuerySet[Project]) -> QuerySet[Project]:
    """Give each project its `spent_today`, in the same query."""
    calls = _of_today(ModelCall.objects.filter(project_id=OuterRef("pk")))
    spent = calls.values("project_id").annotate(sum=Sum("cost")).values("sum")
    return projects.annotate(spent_today=Coalesce(Subquery(spent), 0.0))


def is_projects_spent(session: Session, model: LanguageModel) -> bool:
    """Whether the session has a project that has reached its daily cost."""
    if (project := session.project) is None or project.daily_cost is None:
        return False
    return not all(link.is_priced for link in model.chain()) or spent_today_in(project) >= project.daily_cost


def is_spent(session: Session, model: LanguageModel, author_id: int | None = None, *, capped: bool = True) -> bool:
    """Whether any daily cost that holds for the session's work has been reached.

    An author's caps take the place of the owner's and the end user's. `capped` is false if the owner has no daily cost.
    """
    own = Allowance.objects.filter(user=author_id or session.owner_id).first() if capped or author_id else None
    if (own and own.is_spent(model)) or is_projects_spent(session, model):
        return True
    return author_id is None and is_end_users_spent(session, model)


def require_room(session: Session, model: LanguageModel, author_id: int | None, *, starts: bool) -> None:
    """Raise unless all caps allow the session one more run, and lock them. An evaluation counts its own runs."""
    starts = starts and session.purpose != Session.Purpose.EVALUATION
    own = Allowance.locked(author_id or session.owner_id)
    for caps in (own, None if author_id else EndUserAllowance.of(session, lock=True)):
        if caps:
            caps.require_room(model, starts=starts, session_id=session.id)
    if (project := session.project) and is_projects_spent(session, model):
        _require_prices(model, "The project's")
        raise TooMany("daily_cost", f"The project {project} has spent its ${project.daily_cost:g} for today (UTC).")


def _spent_today(calls: QuerySet[ModelCall]) -> float:
    return float(_of_today(calls).aggregate(sum=Sum("cost", default=0))["sum"])


def _of_today(calls: QuerySet[ModelCall]) -> QuerySet[ModelCall]:
    return calls.filter(at__gte=timezone.now().replace(hour=0, minute=0, second=0, microsecond=0))


def _require_prices(model: LanguageModel, whose: str) -> None:
    if unpriced := [link for link in model.chain() if not link.is_priced]:
        raise ValidationError({"model": f"{whose} daily cost is capped, and the prices of {unpriced[0]} are unknown."})
