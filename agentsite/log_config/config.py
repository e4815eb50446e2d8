"""The configuration of logging. The settings import this, so it uses no model."""

import logging
import re
import traceback
from typing import Any

from runs_app import log_context

OURS = ("agentsite", "runs_app", "sessions_app")
FORMATTERS: dict[str, dict[str, Any]] = {
    "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {"()": "agentsite.log_config.json_format.formatter"},
}
ID_IN_PATH = re.compile(r"/(session|run)s/([0-9a-z]{16})/")


def configuration(style: str, level: str, modules: list[str]) -> dict[str, Any]:
    """Libraries stay at warnings: below that, they log the bodies and headers of requests."""
    libraries = "ERROR" if level == "error" else "WARNING"
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {style: FORMATTERS[style]},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": style, "filters": [add_ids]}},
        "root": {"handlers": ["console"], "level": libraries},
        "loggers": {
            **{name: {"level": level.upper()} for name in (*OURS, *modules)},
            # The MCP SDK quotes what a server sent, which may hold its secrets. One of its loggers is named "client".
            "mcp": {"level": "CRITICAL"},
            "client": {"level": "CRITICAL"},
            "channels_redis.pubsub": {"level": "CRITICAL"},  # A traceback a second while Redis is down; we warn once.
            "celery.app.trace": {"filters": [withhold_words]},
            "django": {"handlers": [], "level": libraries},
            "django.request": {"level": "ERROR"},
        },
    }


def add_ids(record: logging.LogRecord) -> bool:
    """Those of the task that logs, or those in the path of the request that failed."""
    path = getattr(getattr(record, "request", None), "path", "")
    ids = {f"{kind}_id": value for kind, value in ID_IN_PATH.findall(path)} | dict(log_context.current())
    for name, value in ids.items():
        record.__dict__.setdefault(name, value)
    return True


def withhold_words(record: logging.LogRecord) -> bool:
    """A task's exception may quote a key or a conversation, so only its kind and its place are logged."""
    if record.exc_info and isinstance(record.args, dict):
        _, error, frames = record.exc_info
        record.args = record.args | {"exc": type(error).__name__}
        record.exc_info, record.exc_text = None, "".join(traceback.format_tb(frames)).rstrip()
    return True
