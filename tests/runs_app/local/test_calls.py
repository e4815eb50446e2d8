import pytest

from runs_app.local.calls import CallReader, ParsedCall


def read(text, size):
    reader = CallReader()
    pieces = [piece for at in range(0, len(text), size) for piece in reader.feed(text[at : at + size], last=False)]
    pieces += reader.feed("", last=True)
    return "".join(p for p in pieces if isinstance(p, str)), [p for p in pieces if isinstance(p, ParsedCall)]


@pytest.mark.parametrize("size", [1, 4, 1000])
def test_parallel_calls_are_taken_out_of_the_text_however_it_is_cut(size):
    text = 'a < b<tool_call>\n{"name": "f", "arguments": {"x": "\\"</tool_call>"}}\n</tool_call>'
    text += '<tool_call>{"name": "g"}</tool_call> <tool'
    assert read(text, size) == ("a < b <tool", [ParsedCall("f", '{"x": "\\"</tool_call>"}'), ParsedCall("g", "{}")])


def test_a_call_that_is_cut_off_keeps_its_raw_arguments():
    assert read('<tool_call>{"name": "f", "arguments": {"x": "ab', 3) == ("", [ParsedCall("f", '{"x": "ab')])


@pytest.mark.parametrize("text", ["<tool_call>hello</tool_call>!", "<tool_call>[1]</tool_call>", "<tool_call>{"])
def test_tags_that_name_no_tool_stay_text(text):
    assert read(text, 2) == (text, [])


def test_a_list_of_calls_in_one_pair_of_tags_is_read_as_smollm_writes_it():
    text = '<tool_call>[{"name": "f", "arguments": {"x": 1}}, {"name": "g"}]</tool_call>'
    assert read(text, 3) == ("", [ParsedCall("f", '{"x": 1}'), ParsedCall("g", "{}")])
    assert read("<tool_call>[]</tool_call>", 3) == ("<tool_call>[]</tool_call>", [])
