"""Suites of cases, and evaluations of an agent on them."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from runs_app.models import validators
from runs_app.models.catalog import Agent, LanguageModel
from runs_app.models.runs import Run, Worker
from sessions_app.models import Project
from sessions_app.models.base import POINTER, IdField, Row

LONGEST_LABEL = 80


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
    edition = models.PositiveIntegerField(default=1, editable=False, help_text="Goes up when input or checks change.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "run"], name="run_added_once")]

    @property
    def text(self) -> str:
        """Its input. For many cases, select `run__prompt` with them."""
        return self.run.input if self.run else self.input

    @property
    def label(self) -> str:
        start = " ".join(self.text[: 10 * LONGEST_LABEL].split())
        return self.name or (f"{start[: LONGEST_LABEL - 1]}…" if len(start) > LONGEST_LABEL else start) or self.id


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
    spent = models.FloatField(default=0, help_text="USD. With a max_cost: what its ended results cost.")
    baseline = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    bisection = models.ForeignKey(
        "Bisection", models.CASCADE, null=True, related_name="steps", help_text="The one whose step it is."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    detail = models.TextField(blank=True, help_text="Why it stopped before its last case.")
    worker = models.ForeignKey(Worker, models.DO_NOTHING, null=True, **POINTER)
    claim = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(ended_at=None), name="evaluation_unended")]


class Result(Row):
    """One try of one case in an evaluation. It outlives its run."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        ERROR = "error"

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="results", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="results")
    edition = models.PositiveIntegerField(default=1, help_text="The case's, when its run was started.")
    repeat = models.PositiveSmallIntegerField(default=0)
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="evaluation_result")
    session_id = IdField("session", blank=True, help_text="Its run's, by which the ledger has what it cost.")
    started_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, help_text="Empty until it is known.")
    checks = models.JSONField(default=list, help_text="The case's, each with `passed` and `reason`.")
    detail = models.TextField(blank=True, help_text="Why it is an error, or how its run failed.")
    unrecorded = models.BooleanField(default=False, help_text="A call had no recorded result, and was not run.")
    cost = models.FloatField(null=True, help_text="USD, for its run and subagents, without judges.")
    seconds = models.FloatField(null=True, help_text="How long its run worked.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "case", "repeat"], name="case_counted_once")]
        indexes = [
            models.Index(
                fields=["evaluation", "started_at", "repeat", "case"], condition=Q(outcome=""), name="result_open"
            )
        ]


class Bisection(Row):
    """The search for the version that broke a case. Each step is an evaluation of that case alone."""

    class Verdict(models.TextChoices):
        FOUND = "found"
        AMBIGUOUS = "ambiguous"
        FLAKY = "flaky"
        NOT_REPRODUCED = "not_reproduced"
        ERROR = "error"

    evaluation = models.ForeignKey(
        Evaluation, models.CASCADE, related_name="bisections", help_text="The one in which the case failed."
    )
    case = models.ForeignKey(Case, models.CASCADE, related_name="bisections")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    good = models.PositiveIntegerField(help_text="The latest version that is known to pass.")
    bad = models.PositiveIntegerField(help_text="The earliest version that is known to fail.")
    status = models.CharField(max_length=10, choices=Evaluation.Status, default=Evaluation.Status.RUNNING)
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    @property
    def version(self) -> int | None:
        """The one that broke the case, once it is found."""
        return self.bad if self.verdict == self.Verdict.FOUND else None
