"""Changes to a page, as htmx partials."""

from django.utils.html import format_html
from django.utils.safestring import mark_safe


def swap(target: str, how: str, html: str = "") -> str:
    """Wrap HTML as a swap for htmx. `html` must be safe already."""
    return format_html('<hx-partial hx-target="{}" hx-swap="{}">{}</hx-partial>', target, how, mark_safe(html.strip()))


def append_text(target: str, text: str) -> str:
    return format_html('<hx-partial hx-target="{}" hx-swap="beforeend">{}</hx-partial>', target, text) if text else ""
