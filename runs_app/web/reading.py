"""A response's body as text that a model can read."""

import re
import warnings
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnicodeDammit, UnusualUsageWarning
from markdownify import MarkdownConverter

from runs_app.web.media import HTML, UNKNOWN, NotText
from sessions_app.text import decode

UNSEEN = "title, script, style, template, noscript, svg, iframe, [hidden]"

warnings.filterwarnings("ignore", category=UnusualUsageWarning, module=__name__)


def readable(body: bytes, media_type: str, charset: str | None, url: str) -> str:
    """HTML becomes Markdown, and other text stays as it is. Raises NotText for anything else."""
    if not body:
        return ""
    if charset or media_type in HTML or media_type.endswith("xml"):  # These can say what their encoding is.
        declared = [charset] if charset else []
        text = UnicodeDammit(body, declared, is_html=media_type in HTML, user_encodings=["utf-8"]).unicode_markup
    else:
        text = decoded.text if (decoded := decode(body)) else None
    if text is None or re.search(r"[\x00-\x06]", text[:8000]):
        raise NotText
    if media_type in HTML or (media_type == UNKNOWN and re.match(r"\s*<(!doctype )?html", text, re.IGNORECASE)):
        return _markdown(text, url)
    return text


def _markdown(html: str, url: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for element in page.select(UNSEEN):
        element.extract()
    for element in page.select("a[href], img[src]"):
        attribute = "href" if element.name == "a" else "src"
        target, element[attribute] = str(element[attribute]), ""
        with suppress(ValueError):
            if not target.startswith(("data:", "javascript:")):
                element[attribute] = urljoin(url, target)
    converter = MarkdownConverter(heading_style="atx", escape_underscores=False, escape_asterisks=False)
    try:
        text = converter.convert_soup(page)
    except RecursionError:
        text = page.get_text("\n", strip=True)
    return f"Title: {title}\n\n{text.strip()}" if title else text.strip()
