"""usage/"""

from typing import Any, TypedDict

from django.db.models import QuerySet
from drf_spectacular.helpers import forced_singular_serializer
from rest_framework.exceptions import ValidationError
from rest_framework.fields import ChoiceField, DateTimeField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import EndUserName, ProjectName, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import EveryonesQuery, Resource
from runs_app import access, usage
from runs_app.models import ModelCall
from sessions_app.models import Session

KEYS = ("day", "model", "agent", "version", "project", "user", "end_user")
_LOOKUPS = {"created_after": "at__gt", "created_before": "at__lt", "purpose": "session_purpose", "end_user": "end_user"}


class UsageQuery(EveryonesQuery):
    by = Text(default="day", help_text=f"One of {', '.join(KEYS)} and metadata.KEY. A day ends at midnight UTC.")
    end_user = EndUserName(required=False)
    project = ProjectName(required=False, help_text="All that was spent in it, by whomever.")
    purpose = ChoiceField(Session.Purpose.values, required=False, help_text="By default live, or that of `session`.")
    session = Text(required=False, help_text="Only this one's calls and its subagents', also once it is deleted.")
    created_after = DateTimeField(required=False)
    created_before = DateTimeField(required=False)

    def validate_by(self, key: str) -> str:
        if key not in KEYS and not (key.startswith(usage.METADATA) and key != usage.METADATA):
            raise ValidationError(f"Choose one of {', '.join(KEYS)} and metadata.KEY.")
        return key


class UsageTotalShape(TypedDict):
    key: str
    runs: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost: float
    unpriced_calls: int


class UsageTotalsShape(TypedDict):
    results: list[UsageTotalShape]
    next: str | None


def _totals(rows: list[UsageTotalShape]) -> UsageTotalsShape:
    return {"results": rows, "next": None}


class Usage(Resource[ModelCall]):
    queryset = ModelCall.objects.none()
    serializer_class = serializer_for(_totals)
    pagination_class = None

    @extend_schema(parameters=[UsageQuery], responses=forced_singular_serializer(serializer_class))  # type: ignore[no-untyped-call]
    def list(self, request: Request) -> Response:
        """What the caller's model calls used, summed for each key, on one page. `cost` leaves out `unpriced_calls`."""
        query = self.query(UsageQuery)
        calls = self._calls(query)
        if "session" not in query:
            query.setdefault("purpose", Session.Purpose.LIVE)
        calls = calls.filter(**{lookup: query[name] for name, lookup in _LOOKUPS.items() if name in query})
        runs, totals = usage.runs_by(query["by"], calls), usage.by(query["by"], calls)
        return Response(_totals([_row(key, runs.get(key, 0), totals[key]) for key in sorted(totals)]))

    def _calls(self, query: dict[str, Any]) -> QuerySet[ModelCall]:
        """Return the caller's own calls, or with `all`, `project` or `session` those of others that they may read."""
        user, everyones, calls = self.user, self.wants_all(query), ModelCall.objects.all()
        if project := query.get("project"):
            calls = calls.filter(project_id=project.pk)
        if "session" in query:
            calls &= usage.session_calls([query["session"]])
            is_readable = access.readable_sessions(user).filter(id=query["session"]).exists()
            return calls if is_readable else access.readable_spend(user, calls)
        return access.readable_spend(user, calls) if everyones or project else calls.filter(owner=user)


def _row(key: str, runs: int, total: usage.Total) -> UsageTotalShape:
    return {
        "key": key,
        "runs": runs,
        "input_tokens": total.input_tokens,
        "output_tokens": total.output_tokens,
        "cached_tokens": total.cached_tokens,
        "cost": total.cost,
        "unpriced_calls": total.unpriced,
    }
