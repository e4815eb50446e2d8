"""Reading a trajectory file, and refusing a bad one by its line."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

import pydantic
from django.core.exceptions import ValidationError

from runs_app.conf import app_settings
from runs_app.trajectories import records
from sessions_app import blobs, files, state
from sessions_app.errors import TooLarge
from sessions_app.text import clean_json, parse_json
from sessions_app.workspace import Workspace, require_file_size

MAX_LINES = 1_000_000
MAX_MESSAGES = 200_000
MAX_LINE_BYTES = 2**27


def read(file: IO[bytes]) -> Iterator[tuple[int, records.Record]]:
    """Yield each record with its line's number. Raises ValidationError, at the latest after the last one."""
    longest = min(app_settings.AGENTSITE_MAX_FILE_BYTES * 2, MAX_LINE_BYTES)
    whole, number = _Whole(), 0
    for number, line in enumerate(iter(partial(file.readline, longest + 1), b""), 1):
        with on_line(number):
            if len(line) > longest:
                raise TooLarge("line_too_long", f"It is longer than {longest:,} bytes.")
            if number > MAX_LINES:
                raise TooLarge("too_many_lines", f"An import may have {MAX_LINES:,} lines.")
            if not (text := line.decode("utf-8-sig").strip()):
                continue
            record = records.RECORD.validate_python(whole.admit(clean_json(parse_json(text), depth=-5)))
            whole.check(record)
        yield number, record
    if not whole.ended:
        with on_line(number + 1):
            raise ValueError(
                "the file ends without its footer, so it was cut off" if whole.begun else "the file is empty"
            )


def changed_files(step: records.Step, sizes: Mapping[str, int]) -> dict[str, files.File | None]:
    """What the step does to the workspace, given the size of each content by its digest."""
    return {
        path: files.File(file.digest, sizes[file.digest], file.executable and not file.link, file.link)
        if file
        else None
        for path, file in step.files.items()
    }


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise TooLarge(error.code, f"Error in line {number}: {error.message}") from None
    except (ValueError, RecursionError) as error:
        raise ValidationError({"file": f"Error in line {number}: {_cause(error).rstrip('.')}."}) from None


def _cause(error: Exception) -> str:
    match error:
        case pydantic.ValidationError():
            first = error.errors()[0]
            return f"{'.'.join(map(str, first['loc'][1:])) or 'type'}: {first['msg']}"
        case UnicodeError():
            return "it is not text in UTF-8; save the file in that encoding, uncompressed"
        case json.JSONDecodeError():
            return f"it is not one whole JSON object ({error.msg}, column {error.colno})"
        case RecursionError():
            return "it is nested too deeply"
    return str(error)


class _Whole:
    """What must hold across lines."""

    def __init__(self) -> None:
        self.begun = self.ended = False
        self._sizes: dict[str, int] = {}
        self._targets: set[str] = set()  # The contents that a link may have.
        self._hash, self._size = hashlib.sha256(), 0  # Of the pieces since the last content.
        self._workspace = Workspace({})
        self._turns = self._messages = 0

    def admit(self, value: object) -> object:
        if not isinstance(value, dict):
            raise ValueError("it is not a JSON object")
        if self.ended:
            raise ValueError("nothing may follow the footer")
        if (value.get("type") == "header") == self.begun:
            raise ValueError("a file has one header, on its first line")
        if not self.begun and value.get("version") not in records.VERSIONS:
            raise ValueError(
                f"this Agentsite reads versions up to {max(records.VERSIONS)}, not {value.get('version')!r}"
            )
        self.begun = True
        return value

    def check(self, record: records.Record) -> None:
        if isinstance(record, records.Header):
            clean_json(record.metadata)
            clean_json(record.context)
        elif isinstance(record, records.Piece | records.Content):
            self._check_bytes(record)
        elif self._size:
            raise ValueError("the pieces before it are not followed by their content")
        elif isinstance(record, records.Step):
            self._check_step(record)
        elif (record.totals.turns, record.totals.messages) != (self._turns, self._messages):
            counted = f"{record.totals.turns} turns and {record.totals.messages} messages"
            raise ValueError(f"the footer counts {counted}, and the file has {self._turns} and {self._messages}")
        else:
            self.ended = True

    def _check_bytes(self, record: records.Piece | records.Content) -> None:
        self._hash.update(data := base64.b64decode(record.base64, validate=True))
        self._size += len(data)
        if self._size > len(data):
            require_file_size("A content", self._size)
        if isinstance(record, records.Content):
            if self._hash.hexdigest() != record.digest:
                raise ValueError("the content does not match its digest")
            self._sizes[record.digest] = self._size
            if self._size == len(data):
                with suppress(ValueError):
                    files.require_target("", data)
                    self._targets.add(record.digest)
            self._hash, self._size = hashlib.sha256(), 0

    def _check_files(self, step: records.Step) -> None:
        for path, digest in step.contents():
            is_folder = path in step.files and digest == blobs.EMPTY
            if (normal := files.normalize_entry(path) if is_folder else files.normalize(path)) != path:
                raise ValueError(f"write the path {path!r} as {normal!r}")
            if digest not in self._sizes:
                raise ValueError(f"no earlier line holds the content of {path}")
        for path, file in step.files.items():
            if file and file.link and file.digest not in self._targets:
                raise ValueError(f"the content of the link {path!r} is no possible target")
        self._workspace.apply(changed_files(step, self._sizes))

    def _check_step(self, step: records.Step) -> None:
        self._messages += len(step.messages)
        if self._messages > MAX_MESSAGES:
            raise TooLarge("too_many_messages", f"An import may have {MAX_MESSAGES:,} messages.")
        self._check_files(step)
        if step.state is not None:
            state.patched(step.state, [])
        owed: Counter[str] = Counter()
        for message in step.messages:
            if (message.tool_calls and message.role != "assistant") or (
                message.attachments and message.role == "assistant"
            ):
                raise ValueError("only an assistant's message has calls, and it has no attachments")
            if message.role != "user" and not isinstance(step, records.Turn):
                raise ValueError("an input holds only a user's messages")
            if message.role == "tool":
                if not owed[message.tool_call]:
                    raise ValueError(f"a result answers {message.tool_call!r}, which is no open call of this turn")
                owed[message.tool_call] -= 1
            owed.update(call.id for call in message.tool_calls)
        if owed.total():
            raise ValueError(f"the call {next(owed.elements())!r} has no result")
        if unknown := step.outcomes.calls.keys() - owed.keys():
            raise ValueError(f"there is an outcome for {min(unknown)!r}, which is no call of this turn")
        if isinstance(step, records.Turn):
            self._turns += 1
            if step.summary and step.summary.messages > self._messages:
                raise ValueError("the summary stands for more messages than there are")
