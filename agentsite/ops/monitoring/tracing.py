"""OpenTelemetry spans by the GenAI conventions. It is imported only if an OTLP endpoint is set.

A run may pass between workers and wait for days, so no process could hold its spans open. Its trace is made from the
record instead, once it has ended. The provider is not the global one, so no library adds spans that hold content.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from runs_app.hooks import RunEvent, hook
from runs_app.models import Revision, Run, ToolCall
from sessions_app.models import Turn
from sessions_app.models.base import Metered

logger = logging.getLogger(__name__)

PROVIDERS = {"google": "gcp.gemini", "openai-compatible": "openai"}
BACKLOG = timedelta(minutes=1)

_resource = Resource.create({"service.name": "agentsite"}).merge(OTELResourceDetector().detect())
_provider = TracerProvider(resource=_resource)
_provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), max_queue_size=100_000))
_tracer = _provider.get_tracer("agentsite")


@hook("run_end")
def export(event: RunEvent) -> None:
    """A subagent's run is part of its parent's trace. Sending it here and now lets a stopping process wait for it."""
    run = Run.objects.filter(id=event.run_id, depth=0).first()
    if run is None or run.ended_at is None:
        return
    if timezone.now() - run.ended_at > BACKLOG:
        logger.warning("The trace of run %s was dropped: the collector is down or too slow.", run.id)
        return
    _invoke_agent(run, run.ended_at)
    _provider.force_flush()


def _invoke_agent(run: Run, latest: datetime) -> None:
    """`latest` ends what is still under way: a subagent may take a moment longer to stop than its parent."""
    asked = Turn.objects.filter(snapshot__session=run.session_id, run_id=run.id).exclude(model="")  # Not a clone's.
    turns = list(asked.order_by("index"))
    revisions = Revision.objects.filter(id__in={turn.model_revision for turn in turns})
    models = {revision.pk: _model(revision.definition) for revision in revisions}
    children = {child.parent_call_id: child for child in Run.objects.filter(parent_call__run=run)}
    ids = {"gen_ai.conversation.id": run.session_id, "agentsite.run.id": run.id}
    agent, model = (turns[0].agent, models.get(turns[0].model_revision or 0, {})) if turns else ("", {})
    about = {"gen_ai.agent.name": agent, "agentsite.run.end_reason": run.end_reason} | ids | model | _usage(run)
    error = run.end_reason if run.status == Run.Status.FAILED else ""
    with _span("invoke_agent", agent, run.created_at, run.ended_at or latest, about, error):
        for turn in turns:
            _chat(turn, ids | models.get(turn.model_revision or 0, {}), error, latest)
        for call in run.calls.filter(started_at__isnull=False).defer("withheld").order_by("started_at"):
            assert call.started_at
            about = ids | {"gen_ai.tool.name": call.name, "gen_ai.tool.call.id": call.id}
            about["agentsite.tool.status"] = call.status
            failure = "tool_error" if call.status == ToolCall.Status.FAILED else ""
            with _span("execute_tool", call.name, call.started_at, call.ended_at or latest, about, failure):
                if call.id in children:
                    _invoke_agent(children[call.id], latest)


def _chat(turn: Turn, about: dict[str, Any], error: str, latest: datetime) -> None:
    """It covers the failed attempts too, but not the turn's tools."""
    answered = turn.model_ms is not None
    took = turn.duration_ms if turn.model_ms is None else turn.model_ms + turn.retry_ms
    end = latest if took is None else turn.started_at + timedelta(milliseconds=took)
    about |= _usage(turn)
    if turn.finish_reason:
        about["gen_ai.response.finish_reasons"] = [turn.finish_reason]
    if turn.first_token_ms is not None:
        about["gen_ai.response.time_to_first_chunk"] = turn.first_token_ms / 1000
    error = error if turn.status == Turn.Status.FAILED and not answered else ""
    with _span("chat", about.get("gen_ai.request.model", ""), turn.started_at, end, about, error):
        pass


def _model(definition: dict[str, Any]) -> dict[str, Any]:
    provider = PROVIDERS.get(definition["provider"], definition["provider"])
    return {"gen_ai.provider.name": provider, "gen_ai.request.model": definition["model_id"]}


def _usage(row: Metered) -> dict[str, Any]:
    tokens = {"gen_ai.usage.input_tokens": row.input_tokens, "gen_ai.usage.output_tokens": row.output_tokens}
    return tokens | {"agentsite.cost_usd": row.cost}


@contextmanager
def _span(
    operation: str, subject: str, start: datetime, end: datetime, about: dict[str, Any], error: str
) -> Iterator[None]:
    attributes = {"gen_ai.operation.name": operation, "error.type": error} | about
    span = _tracer.start_span(
        f"{operation} {subject}".strip(),
        kind=trace.SpanKind.CLIENT if operation == "chat" else trace.SpanKind.INTERNAL,
        attributes={name: value for name, value in attributes.items() if value not in ("", None)},
        start_time=_nanoseconds(start),
    )
    if error:
        span.set_status(trace.StatusCode.ERROR)
    with trace.use_span(span):
        yield
    span.end(_nanoseconds(max(start, end)))


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000
