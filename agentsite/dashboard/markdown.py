"""A model's Markdown as HTML that runs nothing, loads nothing and costs a bounded time."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import nh3
import pygments
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import token as kinds
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_all_lexers, get_lexer_by_name

from agentsite.dashboard import formulas

MAX_MARKDOWN = 100_000
MAX_HIGHLIGHTED = 20_000
MAX_HIGHLIGHTED_LINE = 500
HIGHLIGHT_SECONDS = 0.25
MAX_TABLE_CELLS = 50_000
MAX_REFERENCED = 5_000_000

_LANGUAGES = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases} - {"raw"}
_FORMATTER = HtmlFormatter(nowrap=True)
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "blockquote", "ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6", "a", "em", "strong"),
        *("s", "code", "pre", "div", "span", "button", "table", "thead", "tbody", "tr", "th", "td"),
        *formulas.TAGS,
    },
    attributes={"*": {"class"}, "a": {"href", "title"}, "ol": {"start"}, "button": {"type"}, "pre": {"tabindex"}}
    | formulas.ATTRIBUTES,
    set_tag_attribute_values={"a": {"target": "_blank"}},
    link_rel="noopener noreferrer nofollow",
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)


def render(text: str) -> SafeString:
    if len(text) > MAX_MARKDOWN:
        return format_html('<div class="verbatim">{}</div>', text)
    return _render(text)


def highlight(code: str, language: str, deadline: float | None = None) -> SafeString:
    """The code with Pygments' classes, or plain where that could take long."""
    fits = len(code) <= MAX_HIGHLIGHTED and max(map(len, code.split("\n"))) <= MAX_HIGHLIGHTED_LINE
    if language not in _LANGUAGES or not fits:
        return escape(code)
    tokens = _tokens(code, language, deadline or time.thread_time() + HIGHLIGHT_SECONDS)
    return mark_safe(pygments.format(tokens, _FORMATTER))


@lru_cache(maxsize=256)
def _render(text: str) -> SafeString:
    # Short rows are filled up and references are copied, so a small text can ask for an enormous page.
    rows = [line.count("|") for line in text.splitlines()]
    swells = len(rows) * max(rows, default=0) > MAX_TABLE_CELLS or (
        "]:" in text and text.count("[") * len(text) > MAX_REFERENCED
    )
    html = (_FRUGAL if swells else _FULL).render(text, {"deadline": time.thread_time() + HIGHLIGHT_SECONDS})
    return mark_safe(_CLEANER.clean(html))


def _tokens(code: str, language: str, deadline: float) -> Iterator[tuple[Any, str]]:
    done = 0
    for kind, value in get_lexer_by_name(language, stripnl=False).get_tokens(code):
        if time.thread_time() > deadline:
            yield kinds.Text, code[done:]
            return
        yield kind, value
        done += len(value)


def _code_block(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, float]) -> str:
    language = next(iter(tokens[index].info.lower().split()), "")[:30]
    return format_html(
        '<div class="code"><div class="code-bar"><span>{}</span><button type="button" class="copy-code">Copy</button>'
        '</div><pre tabindex="0"><code>{}</code></pre></div>\n',
        language,
        highlight(tokens[index].content, language, env["deadline"]),
    )


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return format_html('<a href="{}">{}</a>', tokens[index].attrs["src"], tokens[index].content or "image")


def _cell(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    side = str(tokens[index].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[index].tag} class="align-{side}">' if side else f"<{tokens[index].tag}>"


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("strikethrough").use(formulas.plugin)
    rules = {"fence": _code_block, "code_block": _code_block, "image": _image_as_link}
    for name, rule in (rules | {"th_open": _cell, "td_open": _cell}).items():
        parser.add_render_rule(name, rule)
    return parser


_FULL = _parser().enable("table")
_FRUGAL = _parser().disable("reference")
