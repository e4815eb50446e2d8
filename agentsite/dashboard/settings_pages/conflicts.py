"""Guards against a form that was opened before its row last changed."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.core.exceptions import ValidationError

from agentsite.dashboard.settings_pages.base import RowForm


def hidden_fields(form: RowForm) -> dict[str, str]:
    """Return what the page sends back with the form: a key for this copy, and a digest of the row as it is now."""
    return {"submission": form.data.get("submission") or str(uuid4()), "opened_as": _digest(form)}


@contextmanager
def changing(form: RowForm) -> Iterator[None]:
    """Refuse, once, to save over a change that the person has not seen."""
    if form.has_changed() and form.data.get("opened_as") not in (None, _digest(form)):
        names = ", ".join(str(form[name].label).lower() for name in form.changed_data)
        raise ValidationError(
            f"This was changed elsewhere after you opened it. Saving again replaces what is stored now for: {names}."
        )
    yield


def _digest(form: RowForm) -> str:
    return hashlib.sha256(ascii(sorted(form.initial.items())).encode()).hexdigest()[:16]
