"""A run's frames as text: the answer on standard output, and all else on standard error."""

import os

from agentsite.client import terminal
from agentsite.client.site import Json

LONGEST_NOTE = 200


class Output:
    """With `streams` off, only the run's output is written, at its end."""

    def __init__(self) -> None:
        self.streams = True
        self._text = ""  # Of the message that is being written, as the deltas have it.
        self._shown = ""  # What has been printed of that message, perhaps by an earlier attempt of the model.
        self._last_message = ""
        self._in_line = False

    def show(self, frame: Json) -> None:
        """Raises OSError if standard output is closed."""
        data = frame["data"]
        match frame["type"]:
            case "text.delta" if self.streams:
                self._text = self._text[: data["offset"]] + data["text"]
                self._catch_up(terminal.settled(self._text))
            case "message.created" if data["role"] == "assistant":
                self._show_message(data)
            case "message.created" if data["role"] == "tool" and data["text"]:
                self.note(f"  {_brief(data['text'])}")
            case "tool.ended":
                self.note(f"< {data['name']}: {data['status']}")
            case "model.fell_back":
                self.note(f"The model {data['from']} failed, and {data['to']} takes over.")
            case "run.ended" if data["output"] and data["output"] != self._last_message:
                self._catch_up(data["output"], whole=True)
                self.end_line()

    def note(self, text: str) -> None:
        """Write to standard error, on a line of its own where both streams go to a terminal."""
        terminal.note(f"\n{text}" if self._in_line and os.isatty(1) else text)

    def end_line(self) -> None:
        if self._in_line:
            self._write("\n")

    def _show_message(self, message: Json) -> None:
        if self.streams and message["interrupted"]:  # The model may be asked again, and then starts anew.
            self._catch_up(message["text"])
        elif self.streams:
            self._catch_up(message["text"], whole=True)
            self.end_line()
            self._text, self._shown, self._last_message = "", "", message["text"]
        for call in message["tool_calls"]:
            arguments = _brief(terminal.literal(call["arguments"])) if call.get("arguments") else ""
            self.note(f"> {call['name']} {arguments}".rstrip())

    def _catch_up(self, text: str, whole: bool = False) -> None:
        """Print what is new. A model that starts anew is not repeated for as long as it says the same."""
        text = terminal.printable(text)
        if not whole and self._shown.startswith(text):
            return
        if not text.startswith(self._shown):
            self.end_line()
            self.note("The model was cut off, and starts its answer again.")
            self._shown = ""
        new, self._shown = text[len(self._shown) :], text
        self._write(new)

    def _write(self, text: str) -> None:
        if text:
            self._in_line = not text.endswith("\n")
            print(text, end="", flush=True)


def _brief(text: str) -> str:
    line = " ".join(terminal.printable(text).split())
    return line if len(line) <= LONGEST_NOTE else f"{line[:LONGEST_NOTE]}..."
