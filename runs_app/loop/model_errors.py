"""What a provider's error means for the run."""

import re

from pydantic_ai import exceptions as provider

from runs_app.loop import failures
from runs_app.loop.endpoints import Endpoint
from sessions_app.text import clean, clip

ProviderError = provider.ModelAPIError | provider.UnexpectedModelBehavior | provider.UserError

_OVERFLOW = re.compile(r"exceed_context_size_error|exceeds the available context size")
_SIGNATURE = re.compile(r"signature|encrypted|thinking|reasoning", re.IGNORECASE)


def is_passing(error: ProviderError) -> bool:
    """Whether the same request may well succeed later."""
    if isinstance(error, provider.ModelQuotaExceededError | provider.ModelContextWindowExceededError):
        return False
    passing = (
        provider.ModelConnectionError,
        provider.ModelRateLimitError,
        provider.ModelUnavailableError,
        provider.ModelServerError,
        provider.ModelEmptyResponseError,
    )
    status = getattr(error, "status_code", 0)
    return isinstance(error, passing) or status in (408, 429) or status >= 500


def doubts_signature(error: ProviderError) -> bool:
    """Whether the provider may be refusing its own earlier reasoning, as it does after a change of account."""
    return getattr(error, "status_code", 0) in (400, 404) and bool(_SIGNATURE.search(str(error)))


def rejects_request(error: ProviderError) -> bool:
    """Whether the provider objects to what the request holds, rather than to its length or its key."""
    if isinstance(error, provider.ModelContextWindowExceededError | provider.ModelAuthenticationError):
        return False
    return isinstance(error, provider.UserError) or getattr(error, "status_code", 0) in (400, 404, 413, 415, 422)


def is_outage(error: ProviderError) -> bool:
    """Whether another model should take over."""
    return is_passing(error) or isinstance(error, provider.ModelQuotaExceededError)


def as_failure(error: ProviderError, endpoint: Endpoint) -> failures.RunFailure:
    status = getattr(error, "status_code", 0)
    kind: type[failures.RunFailure] = failures.ModelError
    if isinstance(error, provider.ModelAuthenticationError) or status == 401 or "API_KEY_INVALID" in str(error):
        kind = failures.AuthError
    elif isinstance(error, provider.ModelContextWindowExceededError) or _OVERFLOW.search(str(error)):
        kind = failures.ContextOverflow
    elif isinstance(error, provider.ContentFilterError):
        kind = failures.Refused
    elif isinstance(error, provider.ModelConnectionError) and not status:
        kind = failures.ConnectionLost
    elif isinstance(error, provider.UnexpectedModelBehavior) or str(error).startswith("Failed to decode response"):
        kind = failures.ObservationRejected
    return kind(clip(clean(endpoint.redact(_describe(error, endpoint))), 2000))


def _describe(error: ProviderError, endpoint: Endpoint) -> str:
    if not isinstance(error, provider.ModelHTTPError):
        return f"{endpoint.name}: {error}"
    body = error.body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return f"{endpoint.name} answered {error.status_code}: {body or 'no reason given'}"
