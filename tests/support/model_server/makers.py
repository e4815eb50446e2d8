"""What particular models refuse over chat completions, by a word in the model's id."""

import re
from itertools import pairwise

from tests.support.model_server.rules import require


def check(model, body, protocol):
    if protocol.NAME != "chat":
        return
    messages = body["messages"]
    if "-no-tools" in model:
        require("tools" not in body, f"registry.ollama.ai/library/{model} does not support tools")
    if "mistral" in model or "-alternating" in model:
        for before, role in pairwise(message["role"] for message in messages):
            require((before, role) != ("tool", "user"), "Unexpected role 'user' after role 'tool'")
            require(before != role or role == "tool", "Conversation roles must alternate user/assistant/user/...")
    if "mistral" in model:
        require("max_completion_tokens" not in body, "max_completion_tokens: Extra inputs are not permitted")
        for call in (call for message in messages for call in message.get("tool_calls", [])):
            require(re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]), "Tool call id must be a-z, A-Z, 0-9, of length 9.")
    if "deepseek" in model or "-reasoning-back" in model:
        for index, message in enumerate(messages):
            missing = message.get("tool_calls") and "reasoning_content" not in message
            require(not missing, f"Missing `reasoning_content` field in the assistant message at index {index}.")
