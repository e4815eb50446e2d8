"""What a response's media type says of its body."""

import re

HTML = {"text/html", "application/xhtml+xml"}
UNKNOWN = "application/octet-stream"
BINARY = re.compile(r"(audio|video|font)/[^+]*|application/(gzip|wasm)")


class NotText(Exception):
    pass


def check_type(media_type: str) -> None:
    if BINARY.fullmatch(media_type):
        raise NotText
