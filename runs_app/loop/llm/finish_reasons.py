"""What the end of a response means. Pydantic AI gives no finish reason, or a misleading one, for some of them."""

from pydantic_ai import exceptions as provider
from pydantic_ai.messages import FinishReason, ModelResponse

from runs_app.loop import failures
from runs_app.loop.endpoints import ModelEndpoint
from sessions_app.text import clean, clip

CUT_CALL = (
    "This call did not run, as your answer was cut at the limit on output tokens. Make fewer or shorter calls in one "
    "answer: write a long text in several parts, one after the other."
)

_MEANINGS: dict[str, FinishReason] = {
    "abort": "error",  # vLLM and SGLang
    "error": "error",  # vLLM and Mistral
    "insufficient_system_resource": "error",  # DeepSeek
    "OTHER": "error",  # Gemini
    "max_messages": "length",  # OpenAI
    "model_length": "length",  # Mistral
    "repetition": "length",  # vLLM
    "guardrail_intervened": "content_filter",  # Bedrock
    "LANGUAGE": "content_filter",  # Gemini
}
_BAD_CALL = ("MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL")  # Gemini drops such a call.


def settle(response: ModelResponse, endpoint: ModelEndpoint) -> None:
    """Correct the finish reason. Raise where asking again may help, at once or after compaction."""
    details = response.provider_details or {}
    given = str(details.get("finish_reason") or response.finish_reason)
    response.finish_reason = _MEANINGS.get(given, response.finish_reason)
    if given == "model_context_window_exceeded":
        raise failures.ContextOverflow(f"{endpoint.name} filled its context window in mid-answer.")
    # Without text a dropped call is an invalid turn, not an outage. With text alone it would pass for the answer.
    if response.finish_reason == "error" and not (given in _BAD_CALL and (response.tool_calls or not response.text)):
        raise provider.ModelServerError(endpoint.model_id, f"The provider ended its answer with an error ({given}).")


def require_whole(response: ModelResponse) -> None:
    match response.finish_reason:
        case "length":
            raise failures.OutputTruncated("The answer was cut at the model's limit on output tokens.")
        case "content_filter":
            words = (response.provider_details or {}).get("refusal") or ""
            raise failures.Refused(clip(clean(f"The provider's filter stopped the answer. {words}".strip()), 2000))
