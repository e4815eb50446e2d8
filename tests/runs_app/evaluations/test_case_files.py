import pytest
from django.core.exceptions import ValidationError

from runs_app.evaluations import case_files

CASES = [("Grüße, Welt", [{"type": "contains", "text": "Hallo"}]), ("Two\nlines", [])]


@pytest.mark.parametrize(
    "data",
    [
        'input,contains\n"Grüße, Welt",Hallo\n"Two\nlines",\n'.encode(),
        '```csv\ninput,contains,Notes\n"Grüße, Welt",Hallo,Ask again\n"Two\nlines"\n```\n'.encode(),
        'Prompt;Expected;\r\nGrüße, Welt;Hallo;\r\n;;\r\n"Two\r\nlines";;\r\n'.encode("cp1252"),
        'Our cases\n\ninput\tcontains\nGrüße, Welt\tHallo\n"Two\nlines"'.encode("utf-16"),
        'sep=,\ninput, checks\n"Grüße, Welt", "{""type"": ""contains"", ""text"": ""Hallo""}"\n"Two\nlines"'.encode(),
        '{"input": "Grüße, Welt", "contains": "Hallo"}\r\n\r\n{"input": "Two\\nlines"}'.encode("utf-8-sig"),
        '[\n {"input": "Grüße, Welt",\n  "contains": "Hallo"},\n {"input": "Two\\nlines", "checks": null}\n]'.encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(data):
    assert [(case.input, case.checks) for case in case_files.read(data)] == CASES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text,answer\na,b", "Line 1: no row names a column `input`"),
        (b"\ninput,answer\na,b", "Line 2: 'answer' is not known"),
        (b'input\n"a\nb"\nHello, world', "Line 4: a cell has no column"),
        (b'input\na\n"b\nc', "Line 3: this is not CSV"),
        (b'input,checks\na,"[{"', "Line 2: the checks are not JSON"),
        (b'{"input": "a"}\n\n{"input": "b"', "Line 3: this is not JSON"),
        (b'# Ours\n{"input": "a"}', "Line 1: this is not JSON"),
        (b'{"input": "a"}\n"b"', "Line 2: give an object"),
        (b'{"input": ["a"]}', "Line 1: give input as a string"),
        (b'[{"input": "a"},', "not closed"),
        (b"PK\x03\x04\0\0\0\x08\0", "not text"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(data, cause):
    with pytest.raises(ValidationError, match=cause):
        list(case_files.read(data))
