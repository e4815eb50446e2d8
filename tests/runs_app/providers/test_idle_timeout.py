import pytest

from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import idle_timeout


@pytest.mark.parametrize(
    ("provider", "url", "seconds"),
    [
        ("ollama", "http://127.0.0.1:8000/v1", 600),
        ("openai-compatible", "http://127.0.0.1:11434/v1", 600),
        ("local", "", 600),
        ("openai-compatible", "http://127.0.0.1:8000/v1", 120),
    ],
)
def test_a_server_that_works_in_silence_gets_longer_unless_a_timeout_is_set(provider, url, seconds):
    endpoint = ModelEndpoint("m", provider, "m", url, "")
    assert idle_timeout.allowed(Budget.narrowed({"max_turns": 3}), endpoint) == seconds
    assert idle_timeout.allowed(Budget.narrowed({"turn_timeout": 120}), endpoint) == 120
