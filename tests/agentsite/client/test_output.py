"""From frames to text."""

import pytest

from agentsite.client import terminal
from agentsite.client.output import Output


def delta(offset, text):
    return {"type": "text.delta", "data": {"offset": offset, "text": text}}


def stored(text):
    data = {"role": "assistant", "text": text, "interrupted": False, "tool_calls": []}
    return {"type": "message.created", "data": data}


def ended(output):
    return {"type": "run.ended", "data": {"output": output}}


@pytest.mark.parametrize(
    ("frames", "printed"),
    [
        ([delta(0, "ab"), delta(0, "a"), delta(1, "bc"), stored("abc"), ended("abc")], "abc\n"),
        ([delta(0, "ab"), delta(0, "ax"), stored("ax"), ended("ax")], "ab\nax\n"),
        ([delta(0, "ab"), delta(0, "a"), stored("a"), ended("a")], "ab\na\n"),
        ([stored("same"), stored("same"), ended("same")], "same\nsame\n"),
        ([stored(""), ended("The reason of done")], "The reason of done\n"),
    ],
)
def test_the_whole_output_comes_last_and_once(capsys, frames, printed):
    output = Output()
    for frame in frames:
        output.show(frame)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("text", ["a\x1b[1;31mb", "a\x1b]8;;x\x1b\\b", "a\x1b(Bb", "a\x1b\x1b[0m\x07b"])
def test_an_escape_sequence_may_be_cut_anywhere(capsys, text):
    output = Output()
    for frame in (*(delta(*each) for each in enumerate(text)), stored(text)):
        output.show(frame)
    assert capsys.readouterr() == ("ab\n", "")


def test_arguments_show_their_invisible_characters():
    assert terminal.literal({"é": "a\u202e\x9b\n"}) == '{"é": "a\\u202e\\u009b\\n"}'
