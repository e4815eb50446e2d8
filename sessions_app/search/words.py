"""Text as search sees it. It is folded here, so that both databases find the same things."""

import re
import unicodedata
from collections.abc import Iterator

import regex

LONGEST = 64
SNIPPET = 160
PIECE = 20_000

_SPACE = re.compile(r"\s")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(rf"(?V1)([{_UNSPACED}]+)|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|\p{{So}}")
_ACCENT = regex.compile(r"[\p{Mn}\p{Me}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001


def terms(text: str) -> set[str]:
    """The words, without case or accents. A script that has no spaces gives each character and each pair."""
    if text.isascii():
        return {word[:LONGEST] for word in _ASCII_WORD.findall(text.lower())}
    return {term for match in _WORD.finditer(_fold(text)) for term in _split(match)}


def in_pieces(text: str) -> Iterator[str]:
    """Cut a long text into short ones, whose terms together include all of its own."""
    start = 0
    while len(text) - start > PIECE:
        cut = _SPACE.search(text, start + PIECE // 2, start + PIECE)
        end = cut.start() if cut else start + PIECE
        yield text[start:end]
        start = end if cut else end - LONGEST  # A word that was cut in two is whole in the next piece.
    yield text[start:]


def snippet(text: str, query: str) -> list[tuple[str, bool]]:
    """The text around the query's first word, in pieces that each say whether they match."""
    wanted = terms(query)
    spans = _spans(text, wanted)
    first = next(spans, (0, 0))
    start = max(first[0] - SNIPPET // 4, 0)
    end = start + SNIPPET
    pieces, place = [("…" if start else "", False)], start
    for begin, finish in (first, *(span for span in _spans(text[:end], wanted) if span[0] >= first[1])):
        pieces += [(text[place:begin], False), (text[begin : (place := min(finish, end))], True)]
    pieces += [(text[place:end], False), ("…" if end < len(text) else "", False)]
    return [(piece, matched) for piece, matched in pieces if piece]


def _spans(text: str, wanted: set[str]) -> Iterator[tuple[int, int]]:
    for match in _WORD.finditer(text):
        if match[1]:
            yield from ((at, at + 1) for at in range(*match.span()) if _fold(text[at]) in wanted)
        elif terms(match[0]) & wanted:
            yield match.span()


def _fold(text: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKED)
    return unicodedata.normalize("NFC", bare)  # Makes Korean syllables whole again.


def _split(match: "regex.Match[str]") -> list[str]:
    word = match[0]
    return [*word, *(word[at : at + 2] for at in range(len(word) - 1))] if match[1] else [word[:LONGEST]]
