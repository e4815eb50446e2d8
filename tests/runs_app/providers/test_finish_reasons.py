import pytest

from runs_app.loop import failures
from tests.runs_app.providers.wire import cases, chat, claude, gemini, responses, stream

pytestmark = pytest.mark.anyio

COMPATIBLE = "openai-compatible"


@cases(
    {
        "vllm's abort": (COMPATIBLE, chat("abort")),
        "vllm's error": (COMPATIBLE, chat("error")),
        "deepseek": (COMPATIBLE, chat("insufficient_system_resource")),
        "gemini's other": ("google", gemini("OTHER")),
        "a call lost after text": ("google", gemini("MALFORMED_FUNCTION_CALL", "I will look.")),
        "a pause": ("anthropic", claude("pause_turn")),
    }
)
async def test_an_answer_that_broke_off_is_asked_for_again(replay, provider, reply):
    assert await replay.ask(provider, reply) == "Again"


@pytest.mark.parametrize("finish", ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"])
async def test_a_lost_call_alone_is_an_empty_turn(replay, finish):
    assert await replay.ask("google", gemini(finish, "")) == ""


@pytest.mark.parametrize("finish", ["eos", "end_turn"])
async def test_another_word_for_stop_is_an_answer(replay, finish):
    assert await replay.ask(COMPATIBLE, chat(finish)) == "Hi"


@cases(
    {
        "mistral": (COMPATIBLE, chat("model_length")),
        "vllm": (COMPATIBLE, chat("repetition")),
        "openai": ("openai", responses("incomplete", incomplete_details={"reason": "max_messages"})),
    }
)
async def test_an_answer_cut_at_a_limit_is_truncated(replay, provider, reply):
    with pytest.raises(failures.OutputTruncated):
        await replay.ask(provider, reply)
    assert (replay.draft.so_far("text"), replay.draft.finish_reason) == ("Hi", "length")


async def test_a_window_that_fills_in_mid_answer_overflows(replay):
    with pytest.raises(failures.ContextOverflow):
        await replay.ask("anthropic", claude("model_context_window_exceeded"))


@cases(
    {
        "bedrock": (COMPATIBLE, chat("guardrail_intervened")),
        "gemini's language": ("google", gemini("LANGUAGE")),
        "gemini's prompt": ("google", stream({"promptFeedback": {"blockReason": "SAFETY"}})),
    }
)
async def test_an_answer_that_a_filter_stopped_is_refused(replay, provider, reply):
    with pytest.raises(failures.Refused):
        await replay.ask(provider, reply)


async def test_a_refusal_is_quoted(replay):
    with pytest.raises(failures.Refused, match="I cannot help with that"):
        await replay.ask(COMPATIBLE, chat(text=None, refusal="I cannot help with that."))
