"""Asking a provider to hold its model to an output schema, where it can. The instructions always ask as well."""

from dataclasses import replace
from typing import Any

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.schemas import dialects, portable, strictness

_ALWAYS_STRICT = ("anthropic", "bedrock")
_OPENAI = ("openai", "azure")


def add(
    request: ModelRequestParameters, schema: dict[str, Any], model: Model, endpoint: ModelEndpoint
) -> tuple[ModelRequestParameters, dict[str, Any] | None]:
    """Return the request with the schema as its format, and the schema as the provider will get it.

    Where the provider cannot take it, return the request as it is, and None.
    """
    if not model.profile.get("supports_json_schema_output") or (
        request.function_tools and not _combines_with_tools(model, endpoint)
    ):
        return request, None
    try:
        schema = portable.rooted(dialects.upgraded(schema))
        _restore_order(schema)
        closed = strictness.can_be_closed(schema)
        if not _takes(model, endpoint, schema, closed=closed):
            return request, None
        # Left to choose, Pydantic AI closes every object, and is strict if nothing else need change.
        definition = OutputObjectDefinition(schema, strict=None if closed else False)
        native = replace(request, output_mode="native", output_object=definition, prompted_output_template=False)
        _, prepared = model.prepare_request(None, replace(native, function_tools=[]))
    except Exception:  # The SDKs' rewriting raises errors of many kinds for a valid schema that it does not expect.
        return request, None
    assert prepared.output_object
    return native, prepared.output_object.json_schema


def _restore_order(node: Any) -> None:
    """A format makes the model write properties in order. PostgreSQL sorts them by length, but leaves `required`."""
    if not isinstance(node, dict):
        return
    named = node.get("properties", {})
    if named and list(named) == sorted(named, key=lambda name: (len(name.encode()), name.encode())):
        node["properties"] = {name: named[name] for name in node.get("required", ()) if name in named} | named
    for part in dialects.parts(node):
        _restore_order(part)


def _combines_with_tools(model: Model, endpoint: ModelEndpoint) -> bool:
    """Other servers apply the format to the whole reply, so that the model can no longer call a tool."""
    if model.system in _OPENAI:
        return not endpoint.is_ollama and endpoint.provider in _OPENAI
    is_claude = model.system in _ALWAYS_STRICT and "claude" in endpoint.model_id
    return is_claude or (_is_google(model) and bool(model.profile.get("google_supports_tool_combination")))


def _takes(model: Model, endpoint: ModelEndpoint, schema: dict[str, Any], *, closed: bool) -> bool:
    if model.system in _ALWAYS_STRICT:
        return closed and not strictness.is_recursive(schema)
    if _is_google(model) or endpoint.is_ollama or endpoint.provider == "local":
        return bool(schema)
    return schema.get("type") == "object" and not schema.keys() & {"allOf", "anyOf", "oneOf", "enum", "not"}


def _is_google(model: Model) -> bool:
    return model.system.startswith("google")
