"""Prompt caching, on a mock that caches as the providers document it."""

import json

import pytest

from tests.runs_app.builtin_tools.steps import upload
from tests.runs_app.tools.samples import picture
from tests.support.probes import unique
from tests.support.scripts import call, calls, invocation, script

pytestmark = pytest.mark.slow

PRICES = {"input_price": 3, "output_price": 15, "cached_input_price": 0.3}
MODEL_IDS = {
    "anthropic": "claude-sonnet-4-5-caching",
    "openrouter": "anthropic/claude-sonnet-4.5-caching",
    "openai": "gpt-5.5-caching",
    "google": "gemini-3.8-flash-caching",
}
CLAUDE = ["anthropic", "openrouter"]


@pytest.fixture
def start(site, api, model_server):
    def start(provider, **fields):
        url = model_server.base_url("openai" if provider == "openrouter" else provider)
        model = site.new_model(provider, model_id=MODEL_IDS[provider], base_url=url, **PRICES | fields)
        instructions = unique() + " Be thorough." * 400
        agent = api.new_agent(model=model, instructions=instructions, tools=["echo", "show_files"])
        return api.new_session(agent=agent)

    return start


def usages(model_server, text):
    return [seen["usage"] for seen in model_server.requests(text)]


@pytest.mark.parametrize("provider", MODEL_IDS)
def test_most_of_a_long_runs_input_is_read_from_the_cache(api, start, model_server, provider):
    step = calls(invocation("echo", {"text": "result {step} ", "times": 200}), think="Next.", repeat=29)
    run = api.ask(start(provider), text := script(step, "Done."))
    assert (run["output"], run["usage"]["cost"] < run["usage"]["input_tokens"] * 3 / 1e6 / 4) == ("Done.", True)
    turns = usages(model_server, text)
    share = sum(turn["cached_tokens"] for turn in turns) / sum(turn["input_tokens"] for turn in turns)
    print(f"{provider}: {share:.1%} of the input was read from the cache")
    assert (len(turns), share >= 0.85) == (30, True), share


@pytest.mark.parametrize("provider", CLAUDE)
def test_each_turn_reads_all_that_the_last_one_was_sent(api, start, model_server, provider):
    """Across runs, an image, and more calls in one turn than the cache looks back over."""
    upload(api, session := start(provider), "cat.png", picture())
    many = calls(*(invocation("echo", {"text": str(number)}) for number in range(15)))
    api.ask(session, text := script(many, call("show_files", paths=["cat.png"]), "A cat."))
    api.ask(session, script(call("echo", text="more"), "Done."))
    turns = usages(model_server, text)
    assert [turn["cached_tokens"] for turn in turns] == [0, *(turn["input_tokens"] for turn in turns[:4])]


@pytest.mark.parametrize("provider", CLAUDE)
@pytest.mark.parametrize(("entered", "price"), [(None, 3.75), (6, 6)])
def test_writing_to_the_cache_has_its_own_price(api, start, provider, entered, price):
    usage = api.ask(start(provider, cache_write_price=entered), script("Hi"))["usage"]
    assert usage["cost"] == pytest.approx((usage["input_tokens"] * price + usage["output_tokens"] * 15) / 1e6)


@pytest.mark.parametrize("provider", CLAUDE)
def test_caching_can_be_turned_off(api, start, model_server, provider):
    api.ask(start(provider, settings={"cache": False}), text := script("Hi"))
    assert "cache_control" not in json.dumps(model_server.requests(text)[0]["body"])
