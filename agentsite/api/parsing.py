"""From a request's body to JSON."""

import io
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from django.http import HttpRequest
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from agentsite.conf import app_settings
from sessions_app.errors import TooLarge
from sessions_app.text import parse_json


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Mapping[str, Any]:
        too_deep = ParseError(f"The body is nested deeper than {app_settings.AGENTSITE_MAX_JSON_DEPTH} levels.")
        data = read_at_most(stream, app_settings.AGENTSITE_MAX_BODY_BYTES)
        try:
            body = parse_json(data.decode(json.detect_encoding(data)))
        except RecursionError:
            raise too_deep from None
        except UnicodeError:
            raise ParseError("The body is not text in UTF-8. Save it in that encoding, uncompressed.") from None
        except ValueError as error:
            raise ParseError(f"The body is not JSON: {error}") from None
        if not isinstance(body, dict):
            raise ParseError("The body must be a JSON object.")
        if _depth(body) > app_settings.AGENTSITE_MAX_JSON_DEPTH:
            raise too_deep
        return body


class AnyAccept(DefaultContentNegotiation):
    """Each route has one kind of answer, and errors are JSON, whatever the client says that it accepts."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def read_at_most(stream: IO[bytes] | HttpRequest, limit: int) -> bytes:
    data = stream.read(limit + 1)
    _require_within(len(data), limit)
    return data


@contextmanager
def body_file(request: HttpRequest, limit: int) -> Iterator[tuple[IO[bytes], int]]:
    """Give the body as a seekable file, and its size. Behind ASGI it is one already, and is not copied."""
    with ExitStack() as stack:
        file: Any = getattr(request, "_stream", None)
        if not (isinstance(file, io.IOBase) and file.seekable()):
            file = stack.enter_context(tempfile.TemporaryFile())
            while file.tell() <= limit and (data := request.read(2**20)):
                file.write(data)
        _require_within(size := file.seek(0, io.SEEK_END), limit)
        file.seek(0)
        yield file, size


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge("body_too_large", f"The body is larger than {limit:,} bytes.")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level:
        inside = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        depth, level = depth + 1, [item for item in inside if isinstance(item, dict | list)]
    return depth
