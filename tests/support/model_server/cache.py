"""A prompt cache that follows the providers' docs.

Claude, also behind OpenRouter, writes an entry only at a breakpoint, takes four of those, and looks for an earlier
entry in the 20 blocks up to each. Anthropic's own API counts a run of calls, or of results, as one block.
OpenAI and Gemini cache any prefix unasked, and here charge nothing for the writing.
"""

import hashlib
import json
from itertools import accumulate, pairwise

from tests.support.model_server.rules import require

MIN_TOKENS = 1024
MAX_BREAKPOINTS = 4
LOOKBACK = 20
RUNS = ("tool_use", "tool_result")

entries = set()


def count(body, model, protocol):
    """The request's input tokens: all of them, those read from the cache, and those written to it."""
    blocks = list(blocks_of(body))
    texts = [json.dumps(unmarked(block), sort_keys=True) for block in blocks]
    sizes = list(accumulate(len(text) // 4 for text in texts))
    start = json.dumps([model, body.get("thinking"), body.get("reasoning"), body.get("tool_choice")])
    _, *keys = accumulate(texts, lambda key, text: hashlib.sha256((key + text).encode()).hexdigest(), initial=start)
    if explicit := protocol.NAME == "anthropic" or model.startswith("anthropic/"):
        marks = {place for place, block in enumerate(blocks) if block != unmarked(block)}
        marks |= {len(blocks) - 1} if "cache_control" in body else set()
        require(len(marks) <= MAX_BREAKPOINTS, "A maximum of 4 blocks with cache_control may be provided.")
        kinds = [block.get("type") for block in blocks]
        steps = [0, *accumulate(now != last or now not in RUNS for last, now in pairwise(kinds))]
        searched = {place for mark in marks for place in range(mark + 1) if steps[mark] - steps[place] < LOOKBACK}
    else:
        marks = searched = set(range(len(blocks)))
    read = max((sizes[place] for place in searched if keys[place] in entries), default=0)
    stored = [place for place in marks if sizes[place] >= MIN_TOKENS]
    entries.update(keys[place] for place in stored)
    return sizes[-1], read, max((sizes[place] - read for place in stored), default=0) if explicit else 0


def blocks_of(body):
    """The prompt in the order in which it is cached: the tools, the system prompt and the messages."""
    yield from body.get("tools", [])
    system = {"role": "system", "content": body.get("system") or body.get("instructions")}
    messages = body.get("messages") or body.get("input") or body["contents"]
    for message in [body.get("systemInstruction", system), *messages]:
        content = message.get("content") or message.get("parts") or []
        rest = {name: value for name, value in message.items() if name not in ("content", "parts", "tool_calls")}
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        yield from ({"in": rest, **block} for block in [*blocks, *message.get("tool_calls", [])] or [{}])


def unmarked(value):
    if isinstance(value, dict):
        return {name: unmarked(item) for name, item in value.items() if name != "cache_control"}
    return [unmarked(item) for item in value] if isinstance(value, list) else value
