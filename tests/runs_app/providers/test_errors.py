import pytest

from runs_app.loop import failures
from runs_app.loop.types import Entry
from tests.runs_app.providers.wire import Reply, cases, chat, claude, error, gemini, responses

pytestmark = pytest.mark.anyio

COMPATIBLE = "openai-compatible"
INVALID = "invalid_request_error"
PER_MINUTE = "Request too large for gpt in organization org-1 on tokens per min (TPM): Limit 30000, Requested 34307."
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "3600s"}
DAILY = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
PICTURE = {"type": "file", "path": "old.png", "media_type": "image/png", "size": 4, "data": b"\x89PNG"}


def routed(status, message="No.", headers=None, **metadata):
    return "openrouter", error(status, message, headers, code=status, metadata=metadata)


@cases(
    {
        "conflict": ("anthropic", error(409, type="conflict_error")),
        "budget in flight": routed(402, headers={"Retry-After": "0"}, limit_source="openrouter_in_flight_budget"),
        "anthropic's stream": ("anthropic", claude(failure={"type": "overloaded_error", "message": "Overloaded"})),
        "openai's stream": ("openai", responses("failed", error={"code": "server_error", "message": "Sorry."})),
        "google's stream": ("google", gemini(failure={"code": 503, "status": "UNAVAILABLE", "message": "Busy."})),
        "openrouter's stream": ("openrouter", chat(failure={"code": 502, "message": "Provider disconnected"})),
        "openrouter's finish": ("openrouter", chat("error")),
        "a stream's error without a code": ("ollama", chat(failure={"message": "EOF", "type": "api_error"})),
        "llama.cpp loading": (COMPATIBLE, error(503, "Loading model", code=503, type="unavailable_error")),
    }
)
async def test_a_passing_error_is_retried(replay, provider, reply):
    assert await replay.ask(provider, reply) == "Again"


@cases(
    {
        "seconds": ("anthropic", error(429, headers={"Retry-After": "3600"})),
        "a date": ("openrouter", error(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})),
        "milliseconds": ("openai", error(429, headers={"Retry-After-Ms": "3600000"})),
        "RetryInfo": ("google", error(429, code=429, status="RESOURCE_EXHAUSTED", details=[RETRY_INFO])),
        "never": ("anthropic", error(500, headers={"X-Should-Retry": "false"})),
        "openai's credit": ("openai", error(429, code="insufficient_quota")),
        "anthropic's credit": ("anthropic", error(400, "Your credit balance is too low", type=INVALID)),
        "google's day": ("google", error(429, code=429, status="RESOURCE_EXHAUSTED", details=[DAILY])),
        "openrouter's credit": routed(402, limit_source="openrouter_credits"),
        "openrouter's budget": routed(403, "Budget limit exceeded", limit_source="openrouter_key_limit"),
    }
)
async def test_a_long_wait_or_an_empty_account_hands_over_at_once(replay, provider, reply):
    assert await replay.ask(provider, reply, spare=True) == "Spare"
    assert replay.draft.endpoint.name == "spare"


@cases(
    {
        "openai": ("openai", responses("failed", error={"code": "context_length_exceeded", "message": "Too long."})),
        "openai's minute": ("openai", error(429, PER_MINUTE, code="rate_limit_exceeded", type="tokens")),
        "anthropic": ("anthropic", error(400, "input length and `max_tokens` exceed context limit", type=INVALID)),
        "anthropic's bytes": ("anthropic", error(413, type="request_too_large")),
        "a proxy's bytes": (COMPATIBLE, Reply(413, "<html>Request Entity Too Large</html>")),
        "openrouter": routed(400, "Provider returned error", raw="prompt is too long: 9 tokens > 8 maximum"),
        "llama.cpp": (COMPATIBLE, error(500, "the request exceeds the available context size", code=500)),
        "vllm": (COMPATIBLE, error(400, "The decoder prompt (length 9) is longer than the maximum model length of 8")),
        "ollama": ("ollama", error(400, "prompt too long; exceeded max context length by 4 tokens")),
        "ollama's runner": ("ollama", error(400, "the prompt is longer than the context length currently available")),
        "kimi": (COMPATIBLE, error(400, "Invalid request: Your request exceeded model token limit: 262144")),
        "minimax": (COMPATIBLE, error(400, "invalid params, context window exceeds limit (2013)")),
        "z.ai": (COMPATIBLE, error(400, "Prompt exceeds max length", code="1261")),
        "z.ai's finish": (COMPATIBLE, chat("model_context_window_exceeded")),
        "qwen": (COMPATIBLE, error(400, "InternalError.Algo.InvalidParameter: Range of input length should be [1, 9]")),
        "bedrock": (COMPATIBLE, error(400, "Input is too long for requested model.")),
    }
)
async def test_a_request_that_is_too_long_overflows(replay, provider, reply):
    with pytest.raises(failures.ContextOverflow):
        await replay.ask(provider, reply)


@cases(
    {
        "openai": ("openai", error(400, "Your prompt was flagged as potentially violating", code="invalid_prompt")),
        "openai's stream": ("openai", responses("failed", error={"code": "bio_policy", "message": "No."})),
        "azure": (COMPATIBLE, error(400, code="content_filter")),
        "anthropic": (
            "anthropic",
            claude(failure={"type": INVALID, "message": "Output blocked by content filtering policy"}),
        ),
        "moderation": routed(403, reasons=["violence"], flagged_input="Hello"),
        "guardrail": routed(403, "Request blocked: prompt injection patterns detected"),
        "openrouter's stream": (
            "openrouter",
            chat(failure={"code": 403, "message": "No.", "metadata": {"error_type": "refusal"}}),
        ),
    }
)
async def test_a_filter_refuses_and_leaves_the_key_in_good_standing(replay, provider, reply):
    with pytest.raises(failures.Refused):
        await replay.ask(provider, reply, spare=True)


@cases(
    {
        "openai": ("openai", error(401, code="invalid_api_key")),
        "anthropic": ("anthropic", error(403, type="permission_error")),
        "google": ("google", error(400, code=400, status="INVALID_ARGUMENT", details=[{"reason": "API_KEY_INVALID"}])),
    }
)
async def test_a_refused_key_is_neither_retried_nor_hidden_by_a_fallback(replay, provider, reply):
    with pytest.raises(failures.AuthError):
        await replay.ask(provider, reply, spare=True)


@cases(
    {
        "llama.cpp": (COMPATIBLE, error(500, "image input is not supported - hint: provide the mmproj", code=500)),
        "ollama": ("ollama", error(500, "this model is missing data required for image input")),
        "openai's stream": ("openai", responses("failed", error={"code": "image_too_small", "message": "No."})),
        "too many bytes": ("anthropic", error(413, type="request_too_large")),
    }
)
async def test_an_earlier_image_that_is_turned_down_is_left_out(replay, provider, reply):
    history = [Entry(0, "user", "Look", parts=[PICTURE]), Entry(1, "assistant", "Nice.")]
    assert await replay.ask(provider, reply, history=history) == "Again"
    assert ["old.png is left out" in str(request.body) for request in replay.requests] == [False, True]


async def test_a_fault_of_ours_in_a_stream_is_not_retried(replay):
    with pytest.raises(failures.ModelError, match="Bad grammar"):
        await replay.ask(COMPATIBLE, chat(failure={"message": "Bad grammar", "type": INVALID}))


async def test_openrouter_passes_on_what_the_provider_behind_it_said(replay):
    with pytest.raises(failures.ModelError, match="first answered 400: Provider returned error: Too many tools"):
        await replay.ask(*routed(400, "Provider returned error", raw="Too many tools"))


@cases(
    {
        "openai": (
            COMPATIBLE,
            error(400, "Invalid 'tools': array too long. Expected maximum length 128", type=INVALID),
        ),
        "google": ("google", error(400, "At most 512 function declarations", code=400, status="INVALID_ARGUMENT")),
    }
)
async def test_too_many_tools_are_no_overflow_and_the_limit_is_quoted(replay, provider, reply):
    with pytest.raises(failures.ModelError, match=r"length 128|At most 512"):
        await replay.ask(provider, reply, spare=True)
