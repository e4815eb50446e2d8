"""Suites of cases, and evaluations of an agent on them."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app.models import validators
from runs_app.models.catalog import Agent, LanguageModel
from runs_app.models.runs import Run
from sessions_app.models import Project
from sessions_app.models.base import Row


class Suite(models.Model):
    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+")
    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="suites")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Case(Row):
    """A past run or a typed input, and the checks that its answer must pass."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="cases")
    name = models.CharField(max_length=200, blank=True)
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="cases")
    input = models.TextField(blank=True, help_text="Empty for a case that has a run.")
    checks = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)


class Evaluation(Row):
    """Each case of a suite, run with one version of an agent."""

    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        CANCELLED = "cancelled"

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="evaluations")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="evaluations")
    agent_name = models.CharField(max_length=100)
    agent_version = models.PositiveIntegerField()
    model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True, related_name="+")
    model_name = models.CharField(max_length=100, blank=True, help_text="Empty: the version's own.")
    repeats = models.PositiveSmallIntegerField(default=1)
    max_cost = models.FloatField(null=True, help_text="USD, for all of its runs and judges.")
    baseline = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(ended_at=None), name="evaluation_unended")]


class Result(Row):
    """One try of one case in an evaluation."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        ERROR = "error"

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="results", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="results")
    repeat = models.PositiveSmallIntegerField(default=0)
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="evaluation_result")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, help_text="Empty until it is known.")
    checks = models.JSONField(default=list, help_text="The case's, each with `passed` and `reason`.")
    detail = models.TextField(blank=True, help_text="Why it is an error.")
    unrecorded = models.BooleanField(default=False, help_text="A call had no recorded result, and was not run.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "case", "repeat"], name="case_counted_once")]
