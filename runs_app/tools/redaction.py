"""Keeping credentials in a tool's error away from the model's provider and the log."""

import re

HIDDEN = "***"

_URL = re.compile(r"(?<=://)[^\s<>\"]+")
# A password may hold @ or /, so it runs to the last @. A port before a path is no password.
_PASSWORD = re.compile(r"^([^/:@]*:)(?!\d+[/?#]).*@")
_LONE_TOKEN = re.compile(r"^[^/:@?#]+@")
# As the addresses of webhooks and bots have them: long, with digits and letters of both cases.
_SEGMENT = re.compile(r"(?<=/)(?=[\w:-]*\d)(?=[\w:-]*[a-z])(?=[\w:-]*[A-Z])[\w:-]{24,}(?=[/?#'),]|\.?$)", re.ASCII)
# Not only within a URL, as HTTP clients often quote the path alone.
_PARAMETER = re.compile(
    r"((?:[?&;#][\w.-]{0,40}(?:key|token|secret|pass|pwd|sig|auth|credential|jwt|code)[\w.-]{0,40}|\bpassword)=)"
    r"[^\s&;'\"<>]+",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    """Hide the passwords and tokens in URLs and connection strings."""
    return _PARAMETER.sub(rf"\1{HIDDEN}", _URL.sub(lambda url: _redact_url(url[0]), text))


def _redact_url(rest: str) -> str:
    rest = _LONE_TOKEN.sub(f"{HIDDEN}@", _PASSWORD.sub(rf"\1{HIDDEN}@", rest))
    return _SEGMENT.sub(HIDDEN, rest)
