import pytest

from runs_app.loop.draft import Spend
from runs_app.loop.endpoints import Prices
from tests.providers.wire import chat, claude, gemini

pytestmark = pytest.mark.anyio

PRICES = Prices(input=1e6, output=2e6, cached_input=0)
BILLED = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "cost": 0.25}


async def test_anthropics_input_is_the_sum_of_its_three_counts(replay):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 5}
    await replay.ask("anthropic", claude(usage=usage), prices=PRICES)
    assert replay.draft.spend == Spend(100, 5, 50)


async def test_geminis_thoughts_are_output(replay):
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 7}
    await replay.ask("google", gemini(usage=usage), prices=PRICES)
    assert replay.draft.spend == Spend(100, 12, 64)


@pytest.mark.parametrize(("prices", "cost"), [(None, 0.25), (PRICES, 120)])
async def test_openrouters_bill_is_the_cost_unless_the_model_has_prices(replay, prices, cost):
    await replay.ask("openrouter", chat(usage=BILLED), model_id="openrouter/auto", prices=prices)
    assert replay.draft.spend == Spend(100, 10, cost)
