"""The JSON document that each snapshot carries."""

import copy
import json
from typing import Any

import jsonpatch
import jsonpointer

from sessions_app import blobs
from sessions_app.conf import app_settings
from sessions_app.models import Snapshot
from sessions_app.text import clean_json

Patch = list[dict[str, Any]]


def of(snapshot: Snapshot) -> dict[str, Any]:
    """For many snapshots, select their `state` with them."""
    return dict(json.loads(bytes(snapshot.state.data))) if snapshot.state else {}


def read(state_id: str | None) -> dict[str, Any]:
    return dict(json.loads(blobs.read(state_id))) if state_id else {}


def patched(document: dict[str, Any], patch: Patch) -> dict[str, Any]:
    """Apply an RFC 6902 patch to a copy. Raises ValueError with the cause."""
    try:
        result = copy.deepcopy(document)
        for operation in copy.deepcopy(patch):
            result = jsonpatch.apply_patch(result, [operation], in_place=True)
            if operation["op"] == "copy":  # Each can double the size.
                _require_room(result)
        result = clean_json(result)
    except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError, RecursionError) as error:
        raise ValueError(f"The patch does not apply to the state: {error}") from error
    if not isinstance(result, dict):
        raise ValueError("The state must stay a JSON object.")
    _require_room(result)
    return result


def merged(based_on: str | None, state_id: str | None, patch: Patch) -> dict[str, Any]:
    """Apply a patch made for the state `based_on` to a later one. Raises ValueError if a change would be lost."""
    now = read(state_id)
    if based_on != state_id:
        before = read(based_on)
        for operation in patch:
            for pointer in (operation[name] for name in ("path", "from") if name in operation):
                if _clashes(before, now, jsonpointer.JsonPointer(pointer).parts, operation["op"] == "add"):
                    raise ValueError(f"Another call changed {pointer or 'the state'} while this one ran.")
    return patched(now, patch)


def store(document: dict[str, Any]) -> str | None:
    return blobs.store([_encode(document)])[0] if document else None


def _clashes(before: Any, now: Any, keys: list[str], adds: bool) -> bool:
    """A list counts as one value, since its places shift, except that two calls may both append to it."""
    while keys and isinstance(before, dict) and isinstance(now, dict):
        before, now, keys = before.get(keys[0], ...), now.get(keys[0], ...), keys[1:]
    both_lists = isinstance(before, list) and isinstance(now, list)
    if both_lists and adds and len(keys) == 1 and (keys[0] == "-" or int(keys[0]) >= len(before)):
        now = now[: len(before)]
    return repr(before) != repr(now)  # Unlike ==, this tells 1 from true.


def _require_room(document: Any) -> None:
    if len(_encode(document)) > app_settings.AGENTSITE_MAX_STATE_BYTES:
        raise ValueError(f"The state would be larger than {app_settings.AGENTSITE_MAX_STATE_BYTES:,} bytes.")


def _encode(document: Any) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()
