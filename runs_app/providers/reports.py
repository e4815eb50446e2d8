"""Keeps what servers report about their models up to date, in this process and in the database."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from django.db import InterfaceError, OperationalError

from runs_app.loop.endpoints import ModelEndpoint, ServerReport
from runs_app.models import LanguageModel
from sessions_app.db import threads

FRESH_SECONDS = 60


class Reports:
    def __init__(self) -> None:
        self._known: dict[tuple[str, int | None], tuple[float, ServerReport | None]] = {}

    async def apply(
        self, endpoint: ModelEndpoint, inspect: Callable[[], Awaitable[ServerReport | None]]
    ) -> ModelEndpoint:
        """The endpoint with its server's present report, or as it is if there is none."""
        key = (endpoint.origin, endpoint.revision)
        expires, known = self._known.get(key, (0, None))
        if time.monotonic() < expires:
            return endpoint.with_report(known)
        if report := await inspect():  # Else it is asked again next time, or a first answer would go without one.
            self._known[key] = (time.monotonic() + FRESH_SECONDS, report)
            if report != known:
                await threads.write(_store, endpoint.revision, report)
        return endpoint.with_report(report)


def _store(revision: int | None, report: ServerReport) -> None:
    """An outage of the database must not fail a run."""
    with suppress(OperationalError, InterfaceError):
        LanguageModel.objects.filter(revision=revision).update(reported=report)
