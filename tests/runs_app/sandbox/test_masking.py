import base64

import pytest

from runs_app.sandbox.masking import Secrets

KEY = "-----BEGIN-----\nfirst-long-line\n}\n"
LONG = "".join(map(str, range(100, 124)))
SECRETS = Secrets(["abcabd", "bd-tail", "p@ss/word", KEY, "", LONG])
CASES = [
    ("abcabcabd!", "abc***!"),
    ("abcabd-tail", "***"),
    ("abcabdabcabd", "******"),
    ("//u:p%40ss%2Fword@h", "//u:***@h"),
    (base64.b64encode(b"p@ss/word\n").decode(), "***Cg=="),
    (base64.b64encode(b"me:x" + b"p@ss/word").decode(), "bWU6eH***A=="),
    (base64.b64encode(b"user:" + b"p@ss/word").decode(), "dXNlcjp***Q="),
    (base64.encodebytes(LONG.encode()).decode(), "***\n***\n"),
    (KEY + "{}", "***\n{}"),
    ("  first-long-line\r\n", "  ***\r\n"),
    ("nothing abc", "nothing abc"),
]


@pytest.mark.parametrize(("text", "masked"), CASES)
def test_a_stream_is_masked_as_the_whole_is_however_it_is_split(text, masked):
    assert SECRETS.mask(text) == masked
    for size in range(1, len(text)):
        shown = held = ""
        for start in range(0, len(text), size):
            piece, held = SECRETS.mask_so_far(held + text[start : start + size])
            shown += piece
        assert shown + SECRETS.mask(held) == masked


def test_a_text_that_was_cut_within_a_secret_does_not_show_its_start():
    assert SECRETS.mask("it is p@ss/w", cut=True) == "it is ***"
