"""Whatever a tool returns or raises, as text that can be stored."""

import json
from typing import Any

from django.conf import settings
from pydantic_core import to_jsonable_python

from runs_app.loop.moves import Result
from runs_app.tools.context import ToolContext
from runs_app.tools.registry import ToolError
from sessions_app.text import clean, clip


def returned(call_id: str, value: Any, context: ToolContext) -> Result:
    """Raises ValueError if the tool left a state that is not JSON."""
    text = value if isinstance(value, str) else _as_json(value)
    return Result(
        call_id, "succeeded", storable(text), dict(context.files.edits), context.state_patch(), context.state_id
    )


def raised(call_id: str, error: BaseException) -> Result:
    """A failed call's changes to files and state are dropped."""
    return Result(call_id, "failed", storable(str(error) if isinstance(error, ToolError) else describe(error)))


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def storable(text: str) -> str:
    return clean(clip(text, settings.AGENTSITE_MAX_RESULT_CHARACTERS))


def _as_json(value: Any) -> str:
    try:
        plain = to_jsonable_python(value, fallback=str)
        # JSON has no NaN or Infinity: read back, they become strings.
        return json.dumps(json.loads(json.dumps(plain), parse_constant=str), ensure_ascii=False)
    except Exception:  # Bytes that are no UTF-8, a circle, an object that cannot describe itself.
        return json.dumps(_safe_repr(value), ensure_ascii=False)


def _safe_repr(value: Any) -> str:
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
