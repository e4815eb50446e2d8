"""Finds the script in a history, and decides which step answers this request."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace

from tests.support.model_server.rules import Call
from tests.support.probes import unique
from tests.support.scripts import Step, say

# Besides frames, a protocol yields cues: the number of pieces sent so far, and this before its finish frame.
BEFORE_FINISH = object()

SCRIPT = re.compile(r"!(play|count) (\w+) (?=\[)")
MENTION = re.compile(r"!count (\w+)")


@dataclass
class Reply:
    step: Step
    tag: str | None
    number: int
    model: str
    calls: list[Call]
    input_tokens: int
    output_tokens: int
    cached: int = 0  # Input tokens that were read from the cache,
    written: int = 0  # and those that were written to it.
    body: dict | None = None  # The request.

    def finish(self, words):
        """The finish reason in a protocol's own words."""
        reason = self.step.finish or ("calls" if self.calls else "stop")
        return words.get(reason, reason)


class Director:
    def __init__(self):
        self.counted_scripts = {}
        self.served = Counter()
        self.attempts = Counter()

    def direct(self, history, model, input_tokens):
        tag, number, step = self._choose(history)
        self.attempts[tag, number] += 1
        if step.times is not None and self.attempts[tag, number] > step.times:
            step = replace(step, status=0, cut="", stall=False, garbage="")
        if tag in self.counted_scripts and not (step.status or step.cut or step.stall or step.garbage):
            self.served[tag] += 1
        calls = [
            Call(
                unique("call_") if call["id"] is None else call["id"],
                call["name"],
                call["arguments"].replace('"{step}"', str(number)).replace("{step}", str(number)),
            )
            for call in step.calls
        ]
        usage = step.usage or (input_tokens + step.cached, len(step.pieces) + bool(step.think) + 5 * len(calls))
        return Reply(step, tag, number, model, calls, *usage, step.cached)

    def _choose(self, history):
        replies = 0
        for message in reversed(history.messages):
            replies += message.role == "assistant"
            for text in reversed(message.texts):
                if message.role == "user" and (found := SCRIPT.match(text)):
                    steps = read_steps(text[found.end() :])
                    if found[1] == "play":
                        return found[2], replies, nth(steps, replies)
                    self.counted_scripts[found[2]] = steps
                for tag in reversed(MENTION.findall(text)):
                    if tag in self.counted_scripts and history.tools:
                        return tag, self.served[tag], nth(self.counted_scripts[tag], self.served[tag])
                    if tag in self.counted_scripts:
                        return None, 0, say(f"A summary of !count {tag}")
        return None, 0, say("ok")


def read_steps(text):
    return [Step(**fields) for fields in json.JSONDecoder().raw_decode(text)[0]]


def nth(steps, number):
    for step in steps:
        if number < step.repeat:
            return step
        number -= step.repeat
    return say("ok")


def halves(text):
    middle = len(text) // 2
    return text[:middle], text[middle:]
