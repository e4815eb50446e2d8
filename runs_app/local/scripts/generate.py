"""Run one model folder with mistralrs.

Says `{loaded}` or `{unloadable}`, then takes `{id, request}` and `{id, cancel}`. A request is answered by
chunks, of which the last has `end`: a finish reason, `cancelled` or `error`.
"""

import json
import os
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from mistralrs import ChatCompletionRequest, Runner, ToolChoice, Which


def main(folder: str) -> None:
    parent = Parent(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # mistralrs logs to standard output.
    threading.Thread(target=parent.listen, daemon=True).start()
    try:
        which: Any = Which.Plain(model_id=folder)
        runner = Runner(which=which, in_situ_quant="Q8_0", token_source="none")
    except BaseException as error:  # A Rust panic is no Exception.
        parent.say(unloadable=str(error))
        os._exit(1)
    parent.say(loaded=True)
    while True:
        threading.Thread(target=_answer, args=(runner, parent, *parent.requests.get())).start()


class Parent:
    def __init__(self, pipe: BinaryIO) -> None:
        self.requests: SimpleQueue[tuple[int, dict[str, Any]]] = SimpleQueue()
        self.wanted: set[int] = set()
        self._pipe = pipe
        self._lock = threading.Lock()

    def listen(self) -> None:
        try:
            for frame in map(json.loads, sys.stdin.buffer):
                if "request" in frame:
                    self.wanted.add(frame["id"])
                    self.requests.put((frame["id"], frame["request"]))
                else:
                    self.wanted.discard(frame["id"])
        finally:
            os._exit(0)

    def say(self, **frame: object) -> None:
        with self._lock:
            try:
                self._pipe.write(json.dumps(frame).encode() + b"\n")
                self._pipe.flush()
            except BrokenPipeError:
                os._exit(0)


_submitting = threading.Lock()  # The runner may be borrowed by one thread at a time.


def _answer(runner: Any, parent: Parent, number: int, request: dict[str, Any]) -> None:
    """mistralrs stops generating when its iterator is dropped, so returning is what cancels."""
    try:
        if "tool_choice" in request:
            request["tool_choice"] = getattr(ToolChoice, request["tool_choice"])
        with _submitting:
            chunks = runner.send_chat_completion_request(ChatCompletionRequest(model="default", stream=True, **request))
        for chunk in chunks:
            if number not in parent.wanted:
                parent.say(id=number, end="cancelled")
                return
            parent.say(id=number, **_frame(chunk))
            if chunk.choices[0].finish_reason:
                return
        raise RuntimeError("The model stopped without finishing its answer.")
    except BaseException as error:
        parent.say(id=number, end="error", error=str(error), invalid=isinstance(error, ValueError | TypeError))
    finally:
        parent.wanted.discard(number)


def _frame(chunk: Any) -> dict[str, Any]:
    choice, usage = chunk.choices[0], chunk.usage
    return {
        "text": choice.delta.content,
        "thinking": choice.delta.reasoning_content,
        "calls": [(call.function.name, call.function.arguments) for call in choice.delta.tool_calls or ()],
        "usage": usage and {"input_tokens": usage.prompt_tokens, "output_tokens": usage.completion_tokens},
        "end": choice.finish_reason,
    }


if __name__ == "__main__":
    main(sys.argv[1])
