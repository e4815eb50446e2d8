"""Addresses of the site's pages, for what is sent where no request says how the site is reached."""

from django.urls import NoReverseMatch, reverse

from runs_app.conf import app_settings

LAST_URL_FILE = "url"


def site() -> str:
    """Return the public address, or else the one at which `serve` last listened on this machine."""
    if app_settings.AGENTSITE_URL:
        return app_settings.AGENTSITE_URL
    last = app_settings.AGENTSITE_HOME / LAST_URL_FILE
    return last.read_text() if last.exists() else "http://127.0.0.1:8000"


def page(name: str, *arguments: str) -> str | None:
    """Return None in a project that leaves the dashboard out."""
    try:
        return site() + reverse(f"agentsite:{name}", args=arguments)
    except NoReverseMatch:
        return None
