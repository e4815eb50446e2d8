"""A session's title: the model's if it is one, or else the opening of the first message."""

import re
import textwrap

LONGEST = 80
MAX_WORDS = 10

# Small models go on with the transcript, or answer it, instead of naming it.
_NO_TITLE = re.compile(
    r"[\[<{]|(user|assistant|system|the conversation)\s*:"
    r"|(I|I['\u2019]\w+|sure|sorry|certainly|here is|here's|as an AI)[ ,!]"
    r"|(untitled|title|conversation|none)$|.*(:|\u2026)$",
    re.IGNORECASE,
)


def choose(proposed: str, first_message: str) -> str:
    line = next(iter(proposed.strip().splitlines()), "")
    title = re.sub(r"^title\W*:", "", line.strip(" \"'*#`"), flags=re.IGNORECASE).strip(" \"'*#.`")
    if (
        re.search(r"\w", title)
        and len(title) <= LONGEST
        and len(title.split()) <= MAX_WORDS
        and not _NO_TITLE.match(title)
    ):
        return title
    opening = " ".join(first_message[: 10 * LONGEST].split())
    shortened = textwrap.shorten(opening, LONGEST, placeholder="…")
    return (opening[: LONGEST - 1] + "…" if shortened == "…" else shortened) or "Untitled"
