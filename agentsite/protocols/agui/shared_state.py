"""The state that a client sends with every request: a change, or only an echo of what it was sent."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied

from agentsite.protocols.agui.threads import Thread
from agentsite.protocols.histories import digest
from runs_app import access
from sessions_app import state
from sessions_app.models import Blob, Session

EARLIER = 50  # So many of a session's states count as echoes from those who may not write it.

Document = dict[str, Any]


def fingerprint(document: Document) -> str:
    """Return a digest that survives a JavaScript client, which reorders keys and has only floats."""
    return digest(json.loads(json.dumps(document), parse_int=float))


def current(session: Session) -> Document:
    return state.of(session.draft or session.head)


def is_change(caller: access.Caller, thread: Thread, sent: Document | None) -> bool:
    """Whether the client has changed the state. Raises PermissionDenied if it has, and may not."""
    if not sent or (mark := fingerprint(sent)) in _known(thread):
        return False
    if access.may_write_state(caller):
        return True
    recent = thread.session.snapshots.exclude(state=None).order_by("-created_at").values_list("state", flat=True)
    if any(mark == fingerprint(state.read(each)) for each in list(dict.fromkeys(recent[: 20 * EARLIER]))[:EARLIER]):
        return False
    raise PermissionDenied("This token may not write the state.")


def _known(thread: Thread) -> Iterator[str]:
    """Yield the fingerprints of the session's state, and of those that the latest stream may have ended with."""
    yield fingerprint(current(thread.session))
    if "final_state" in thread.streamed:
        yield thread.streamed["final_state"]
    elif "seq" in thread.streamed:
        patches = thread.session.events.filter(type="state.patched", seq__gt=thread.streamed["seq"]).order_by("seq")
        with suppress(Blob.DoesNotExist, ValueError):  # The state was pruned, or the session was rewound.
            yield fingerprint(document := state.read(thread.streamed["state_id"]))
            for event in patches:
                yield fingerprint(document := state.patched(document, (event.data or {})["patch"]))
