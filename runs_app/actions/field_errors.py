"""Reporting bad input as the fault of one field."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Raise a ValueError as a ValidationError of that field."""
    try:
        yield
    except ValueError as error:
        raise ValidationError({field: str(error)}) from None
