import pytest

from runs_app.loop.draft import Charge
from runs_app.loop.endpoints import Prices
from tests.runs_app.providers.wire import chat, claude, gemini

pytestmark = pytest.mark.anyio

PRICES = Prices(input=1e6, output=2e6, cached_input=0)
BILLED = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "cost": 0.25}


async def test_anthropics_input_is_the_sum_of_its_three_counts(replay):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 5}
    await replay.ask("anthropic", claude(usage=usage), prices=PRICES)
    assert replay.draft.charges == [Charge(100, 5, 10 + 30 * 1.25 + 10, 60, "first")]


async def test_cache_writes_cost_the_price_that_was_entered_for_them(replay):
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 30, "output_tokens": 0}
    await replay.ask("anthropic", claude(text="", usage=usage), prices=Prices(1e6, 0, 0, cache_write=2e6))
    assert replay.draft.charges[0].cost == 10 + 30 * 2


async def test_geminis_thoughts_are_output(replay):
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 7}
    await replay.ask("google", gemini(usage=usage), prices=PRICES)
    assert replay.draft.charges == [Charge(100, 12, 64, 60, "first")]


@pytest.mark.parametrize(("prices", "cost"), [(None, 0.25), (PRICES, 120)])
async def test_openrouters_bill_is_the_cost_unless_the_model_has_prices(replay, prices, cost):
    await replay.ask("openrouter", chat(usage=BILLED), model_id="openrouter/auto", prices=prices)
    assert replay.draft.charges == [Charge(100, 10, cost, 0, "first")]
