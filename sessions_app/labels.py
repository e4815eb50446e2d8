"""Finding sessions by their metadata. No database can index every key of a JSON column for both filters and sums."""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, Q

from sessions_app.models import Label, Session

MOST, LONGEST_KEY, LONGEST_VALUE = 100, 100, 200
COMMON = 2000  # From so many sessions on, it is quicker to walk the newest ones than to sort all that match.


def of(metadata: Mapping[str, Any]) -> dict[str, str]:
    """Return the first of the metadata's short strings, numbers and booleans, as a query would spell them."""
    scalars = ((key, value) for key, value in metadata.items() if isinstance(value, str | int | float))
    texts = ((key, value if isinstance(value, str) else json.dumps(value)) for key, value in scalars)
    return dict(islice(((k, v) for k, v in texts if len(k) <= LONGEST_KEY and len(v) <= LONGEST_VALUE), MOST))


def store(session: Session, *, replace: bool) -> None:
    if replace:
        Label.objects.filter(session_id=session.id).delete()
    if found := of(session.metadata):
        Label.objects.bulk_create(Label(session_id=session.id, key=key, value=value) for key, value in found.items())


def matching(key: str, value: str) -> Q:
    """Match the sessions whose metadata has this value."""
    rows = Label.objects.filter(key=key, value=value)
    if rows[COMMON:].exists():
        return Q(Exists(rows.filter(session_id=OuterRef("id"))))
    return Q(id__in=list(rows.values_list("session_id", flat=True)))
