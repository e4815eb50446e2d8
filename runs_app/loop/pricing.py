"""What tokens cost: by the model's own prices, by OpenRouter's bill, or else by the published prices at its address."""

from functools import lru_cache
from typing import TYPE_CHECKING

import genai_prices
from genai_prices.types import PriceCalculation

from runs_app.loop.draft import Charge
from runs_app.loop.endpoints import ModelEndpoint

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

MAX_TOKENS = 10**12
MAX_COST = 10**6
CACHE_WRITE_FACTOR = 1.25  # Of the input price, where no price for cache writes was entered.


def charge(endpoint: ModelEndpoint, usage: "RequestUsage") -> Charge:
    read, written = (min(max(count, 0), MAX_TOKENS) for count in (usage.input_tokens, usage.output_tokens))
    cached = min(max(usage.cache_read_tokens, 0), read)
    stored = min(max(usage.cache_write_tokens, 0), read - cached)
    cost: float | None = None
    if prices := endpoint.prices:
        storing = prices.input * CACHE_WRITE_FACTOR if prices.cache_write is None else prices.cache_write
        reading = (read - cached - stored) * prices.input + cached * prices.cached_input + stored * storing
        cost = (reading + written * prices.output) / 1e6
    elif endpoint.provider == "openrouter" and usage.cost is not None and 0 <= usage.cost < MAX_COST:
        cost = float(usage.cost)  # It alone knows which provider served the request, and at what price.
    elif is_priced(endpoint):
        counts = genai_prices.Usage(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=cached,
            cache_write_tokens=stored,
        )
        cost = float(genai_prices.calc_price(counts, endpoint.model_id, provider_api_url=endpoint.base_url).total_price)
    return Charge(read, written, cost if read or written else 0.0, cached, endpoint.name)


def is_priced(endpoint: ModelEndpoint) -> bool:
    return endpoint.prices is not None or published(endpoint.model_id, endpoint.base_url) is not None


@lru_cache(maxsize=256)
def published(model_id: str, base_url: str) -> PriceCalculation | None:
    """Looked up by address, because a model of the same name may cost anything, or nothing, elsewhere."""
    if not base_url.startswith("https://"):
        return None
    try:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=1), model_id, provider_api_url=base_url)
    except LookupError:
        return None
