"""Formulas in Markdown, as MathML. `markdown.render` sanitises them with the rest."""

import re
import time
from collections.abc import Sequence
from html import unescape
from typing import Any
from xml.etree.ElementTree import tostring

from django.utils.html import format_html
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_inline_dollar

LONGEST = 4_000
TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
ATTRIBUTES = {
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent", "movablelimits", "largeop"},
    "mfrac": {"linethickness"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
    "mtd": {"columnalign"},
}

_BRACKETED = re.compile(rf"\\\((.{{1,{LONGEST}}}?)\\\)|\\\[(.{{1,{LONGEST}}}?)\\\]", re.DOTALL)
_LOOKS_LIKE_MATH = re.compile(r"[\\^=+<>{\n]|^ .* $")
# A few macros that call each other can expand without bound.
_DEFINES = re.compile(r"\\(newcommand|newenvironment|def)(?![a-zA-Z])")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|gathered|gather\*?)\}")  # The library knows only `align`.
_dollars = math_inline_dollar(allow_space=False, allow_digits=False, allow_double=False)
_double_dollars = math_inline_dollar(allow_double=True)


def plugin(parser: MarkdownIt) -> None:
    r"""Read $…$, $$…$$, \(…\) and \[…\]. The render's `env` needs a `deadline`, in the thread's CPU time."""
    parser.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
    parser.inline.ruler.at("math_inline", _read_dollars)
    parser.inline.ruler.before("escape", "math_brackets", _read_brackets)
    for name in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(name, _render)


def _read_dollars(state: StateInline, silent: bool) -> bool:
    """Single dollars must hug their formula and touch no digit or letter outside, as prices and variables do."""
    source, start = state.src, state.pos
    if source[start] != "$":
        return False
    if source.startswith("$$", start):
        return _double_dollars(state, silent)
    end = source.find("$", start + 1)
    after = source[end + 1 : end + 2]
    if "`" in source[start:end] or (after.isascii() and after.isalpha()) or after == "{":
        return False
    return _dollars(state, silent)


def _read_brackets(state: StateInline, silent: bool) -> bool:
    r"""Markdown also escapes plain brackets so, as in \[1\]. Those stay text."""
    if state.src[state.pos] != "\\" or time.thread_time() > state.env["deadline"]:
        return False
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not match or (match[2] and not _LOOKS_LIKE_MATH.search(match[2])):
        return False
    if not silent:
        state.push("math_inline" if match[1] else "math_inline_double", "math", 0).content = match[1] or match[2]
    state.pos = match.end()
    return True


def _render(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, float]) -> str:
    """Convert a formula to MathML. One that cannot be converted, or not in time, is shown as it was written."""
    from latex2mathml.converter import convert_to_element  # noqa: PLC0415 - its table of symbols is large

    latex, display = tokens[index].content.strip(), "inline" if tokens[index].type == "math_inline" else "block"
    as_written = format_html("<code>{}</code>", latex)
    if len(latex) > LONGEST or _DEFINES.search(latex) or time.thread_time() > env["deadline"]:
        return as_written
    try:
        math = convert_to_element(_ALIGNED.sub(r"\\\1{align*}", latex), display=display)
    except Exception:  # Its errors share no base class.
        return as_written
    if any(element.text == "&" or element.get("linebreak") for element in math.iter()):
        return as_written  # Rows that the library has run together would read as another formula.
    # The library writes symbols as character references. Its own `convert` would unescape a formula's tags as well.
    for element in math.iter():
        element.text = element.text and unescape(element.text)
    return tostring(math, encoding="unicode", short_empty_elements=False)
