"""The JSON document that each snapshot carries."""

import json
from typing import Any

import jsonpatch
import jsonpointer
from django.conf import settings

from sessions_app import blobs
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
        result = clean_json(jsonpatch.apply_patch(document, patch))
    except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError) as error:
        raise ValueError(f"The patch does not apply to the state: {error}") from error
    if not isinstance(result, dict):
        raise ValueError("The state must stay a JSON object.")
    if len(_encode(result)) > settings.AGENTSITE_MAX_STATE_BYTES:
        raise ValueError(f"The state would be larger than {settings.AGENTSITE_MAX_STATE_BYTES:,} bytes.")
    return result


def store(document: dict[str, Any]) -> str | None:
    return blobs.store([_encode(document)])[0] if document else None


def _encode(document: dict[str, Any]) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()
