"""Default settings: caching, streaming and `store`. The model's and the agent's own settings come first."""

import re
from collections.abc import Collection
from typing import Any, cast

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from runs_app.loop.endpoints import ModelEndpoint

_OPENAI = ("openai", "azure")
_BEDROCK_FIELDS = "bedrock_additional_model_requests_fields"

# The words by which a server refuses each of our defaults. `store: false` is never given up.
REFUSALS = {
    "cache": re.compile(r"cache_control|cachePoint|prompt caching", re.IGNORECASE),
    "thinking_summary": re.compile(r"reasoning[. ]summar|thinking\S*\.display|include_?thoughts", re.IGNORECASE),
    "anthropic_eager_input_streaming": re.compile(r"eager_input_streaming"),
    _BEDROCK_FIELDS: re.compile(r"anthropic_beta|invalid beta flag", re.IGNORECASE),
}


def settings(model: Model, endpoint: ModelEndpoint, refused: Collection[str], *, one_off: bool) -> ModelSettings:
    """The settings of a request. Nobody watches a `one_off`, and nothing would read what it wrote to a cache."""
    defaults: dict[str, Any] = {"openai_store": False} if model.system in _OPENAI else {}
    if one_off:
        return cast(ModelSettings, defaults | endpoint.settings | {"cache": False})
    if model.system not in _OPENAI and "gemini" not in endpoint.model_id:  # Those cache unasked.
        defaults["cache"] = True
    if endpoint.settings.get("thinking") is not False:
        defaults["thinking_summary"] = True
    if model.system == "anthropic":
        defaults["anthropic_eager_input_streaming"] = True
    elif model.system == "bedrock" and "claude" in endpoint.model_id:
        defaults[_BEDROCK_FIELDS] = {"anthropic_beta": ["fine-grained-tool-streaming-2025-05-14"]}
    return cast(
        ModelSettings, {name: value for name, value in defaults.items() if name not in refused} | endpoint.settings
    )
