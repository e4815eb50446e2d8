"""What a provider's error means for the run.

Pydantic AI sorts most errors by their status. Where a status misleads, the code or the wording decides here.
"""

import re
from enum import Enum, auto
from typing import Any, Literal

from pydantic_ai import exceptions as provider

from runs_app.loop import failures
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import provider_options
from sessions_app.text import clean, clip

ProviderError = provider.ModelAPIError | provider.UnexpectedModelBehavior | provider.UserError
Need = Literal["no_tools", "no_images", "no_pdfs", "alternating_roles", "reasoning_content"]


class _Cause(Enum):
    PASSING = auto()
    NO_CREDIT = auto()
    BAD_KEY = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    REJECTED = auto()
    OTHER = auto()


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_TOO_LONG = _any_of(
    r"prompt is too long|exceed context limit",  # Anthropic, also through a gateway
    r"input token count.{0,30} exceeds",  # Gemini, likewise
    r"exceeds the context window",  # OpenAI, likewise
    r"exceeds the available context size",  # llama.cpp
    r"longer than the (maximum model|model's context) length|context length is only",  # vLLM and SGLang
    r"prompt too long|prompt is longer than the context length",  # Ollama
    r"greater than the context length",  # LM Studio
    r"exceeded model token limit",  # Kimi
    r"context window exceeds limit",  # MiniMax
    r"prompt exceeds max length|prompt ?超长",  # Z.ai
    r"range of input length should be|input length .{0,30}exceeds",  # Qwen and Ollama
    r"input is too long|too many (total text bytes|input tokens)",  # Bedrock
    r"too large for model with \d+ maximum context length",  # Mistral
    r"maximum context length is|exceeds (the )?(model's )?maximum context length",  # DeepSeek and many gateways
    r"reduce the length of the messages",  # Groq and Cerebras
    r"maximum prompt length is",  # xAI
    r"request too large for .{0,200} tokens per min",  # OpenAI's 429 for more than a whole minute's allowance
)
_FILTERED = _any_of(
    r"blocked by content filtering policy",  # Anthropic
    r"flagged as potentially violating",  # OpenAI
    r"^request blocked",  # OpenRouter's guardrails
)
_FILTER_CODE = re.compile(r"content_filter|refusal|\w+_policy(_violation)?")
_NEEDS: dict[Need, re.Pattern[str]] = {
    "no_tools": _any_of(
        r"does(n't| not) support (tools|tool use|function calling)",  # Ollama, Bedrock and DeepSeek
        r"tool choice requires --enable-auto-tool-choice|tools param requires --jinja",  # vLLM and llama.cpp
        r"no endpoints found that support tool use",  # OpenRouter
        r"function calling is not enabled for",  # Gemini
        r"(tools|tool calling)\W+is not supported (in|with) this model",  # OpenAI and Groq
    ),
    "no_images": _any_of(
        r"image input is not supported|missing data required for image input",  # llama.cpp and Ollama
        r"is not a multimodal model|unknown variant .image_url",  # vLLM and DeepSeek
        r"no endpoints found that support image input",  # OpenRouter
        r"image_url is only supported by certain models",  # OpenAI
        r"does(n't| not) support (the )?image (input|content)",  # Bedrock and others
    ),
    "no_pdfs": _any_of(
        r"unknown part type: file|unsupported content\[\]\.type",  # vLLM and llama.cpp
        r"unknown variant .file",  # DeepSeek
    ),
    # Mistral's tokenizer and the chat templates of Mistral and Gemma, on whatever server.
    "alternating_roles": _any_of(r"role .(user|assistant). after role .tool", r"roles must alternate"),
    "reasoning_content": _any_of(r"missing .?reasoning_content|reasoning_content.{0,40}(missing|must be passed back)"),
}
_FORMAT = _any_of(r"response_?format|json[ _]?schema|grammar|structured output")
_SIGNATURE = _any_of(r"signature|encrypted|thinking|reasoning")
_PASSING = (
    provider.ModelConnectionError,
    provider.ModelRateLimitError,
    provider.ModelUnavailableError,
    provider.ModelServerError,
    provider.ModelEmptyResponseError,
)
_FAILURES: dict[_Cause, type[failures.RunFailure]] = {
    _Cause.BAD_KEY: failures.AuthError,
    _Cause.TOO_LONG: failures.ContextOverflow,
    _Cause.FILTERED: failures.Refused,
}


def is_transient(error: ProviderError) -> bool:
    """Whether the same request may well succeed later."""
    headers = getattr(error, "headers", None) or {}
    return _cause(error) is _Cause.PASSING and headers.get("x-should-retry") != "false"


def is_outage(error: ProviderError) -> bool:
    """Whether another model should take over."""
    return _cause(error) in (_Cause.PASSING, _Cause.NO_CREDIT)


def need(error: ProviderError) -> Need | None:
    """What the model needs of every request, if that is why it refused this one. Some servers say so with a 500."""
    reason = _reason(error)
    return next((name for name, wording in _NEEDS.items() if wording.search(reason)), None)


def refused_options(error: ProviderError) -> set[str]:
    """The default settings that the provider objects to."""
    if _status(error) not in (400, 403, 422):
        return set()
    return {name for name, wording in provider_options.REFUSALS.items() if wording.search(_reason(error))}


def doubts_signature(error: ProviderError) -> bool:
    """Whether the provider may be refusing its own earlier reasoning, as it does after a change of account."""
    return _cause(error) is _Cause.REJECTED and _status(error) in (400, 404) and bool(_SIGNATURE.search(_reason(error)))


def doubts_format(error: ProviderError) -> bool:
    """Whether the provider may be refusing the output format. Servers word that freely, and some say it with a 500."""
    return _cause(error) is _Cause.REJECTED or (_status(error) in (500, 501) and bool(_FORMAT.search(_reason(error))))


def rejects_request(error: ProviderError) -> bool:
    """Whether the provider objects to what the request holds, so that it might take one without the attachments."""
    return _cause(error) in (_Cause.REJECTED, _Cause.FILTERED) or _status(error) == 413


def as_failure(error: ProviderError, endpoint: ModelEndpoint) -> failures.RunFailure:
    status, kind = _status(error), _FAILURES.get(_cause(error), failures.ModelError)
    if kind is failures.ModelError and not status:
        if isinstance(error, provider.ModelConnectionError):
            kind = failures.ConnectionLost
        elif isinstance(error, provider.UnexpectedModelBehavior) or str(error).startswith("Failed to decode response"):
            kind = failures.ObservationRejected
    text = f"{endpoint.name} answered {status}: {_reason(error)}" if status else f"{endpoint.name}: {_reason(error)}"
    return kind(clip(clean(endpoint.redact(text)), 2000))


def _cause(error: ProviderError) -> _Cause:
    status, reason, metadata = _status(error), _reason(error), _metadata(error)
    code = str(metadata.get("error_type") or getattr(error, "provider_error_code", None) or "")
    if status == 401 or "API_KEY_INVALID" in str(error):
        return _Cause.BAD_KEY
    if isinstance(error, provider.ModelContextWindowExceededError) or status == 413 or _TOO_LONG.search(reason):
        return _Cause.TOO_LONG
    flagged = "flagged_input" in metadata or _FILTER_CODE.fullmatch(code) or _FILTERED.search(reason)
    if flagged or isinstance(error, provider.ContentFilterError):
        return _Cause.FILTERED
    if metadata.get("limit_source") == "openrouter_in_flight_budget":  # A 402 that ends as other requests do.
        return _Cause.PASSING
    if isinstance(error, provider.ModelQuotaExceededError) or (status == 403 and "limit_source" in metadata):
        return _Cause.NO_CREDIT
    if isinstance(error, provider.ModelAuthenticationError):
        return _Cause.BAD_KEY
    if "image" in code or need(error) or isinstance(error, provider.UserError) or status in (400, 404, 415, 422):
        return _Cause.REJECTED
    # A server that had begun to answer and names no fault of ours has broken down.
    broke_down = getattr(error, "in_stream", False) and not (status or code or "invalid_request" in str(_body(error)))
    if broke_down or isinstance(error, _PASSING) or status in (408, 409, 429) or status >= 500:
        return _Cause.PASSING
    return _Cause.OTHER


def _status(error: ProviderError) -> int:
    return getattr(error, "status_code", 0)


def _reason(error: ProviderError) -> str:
    """The provider's own words, and with OpenRouter's those of the provider behind it."""
    if not isinstance(error, provider.ModelHTTPError):
        return str(error)
    body = error.body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return ": ".join(str(words) for words in (body, _metadata(error).get("raw")) if words) or "no reason given"


def _metadata(error: ProviderError) -> dict[str, Any]:
    body = _body(error)
    return metadata if isinstance(body, dict) and isinstance(metadata := body.get("metadata"), dict) else {}


def _body(error: ProviderError) -> object:
    """Of an error in OpenRouter's stream, only the SDK's exception keeps more than the message."""
    return getattr(error.__cause__, "body", None) or getattr(error, "body", None)
