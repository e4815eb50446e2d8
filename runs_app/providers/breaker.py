"""The circuit breaker of a model with a fallback. It lies in the database, so all workers share it.

A turn that the model answers closes it. An outage of the database only makes it forget: it must not fail a run.
"""

from contextlib import suppress
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Now

from runs_app.conf import app_settings
from runs_app.loop.llm import retry
from runs_app.models import LanguageModel

OPENS_AT = retry.CIRCUIT_OPENS_AT


def count_failure(name: str) -> None:
    with suppress(OperationalError, InterfaceError):
        LanguageModel.objects.filter(name=name).update(failures=F("failures") + 1, probe_at=_next_probe())


def claim_probe(name: str) -> bool:
    """True for one caller, once the time has come."""
    with suppress(OperationalError, InterfaceError):
        return bool(LanguageModel.objects.filter(name=name).exclude(probe_at__gt=Now()).update(probe_at=_next_probe()))
    return False


def _next_probe() -> CombinedExpression:
    return Now() + timedelta(seconds=app_settings.AGENTSITE_PROBE_SECONDS)
