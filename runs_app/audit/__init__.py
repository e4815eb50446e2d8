"""The audit trail: who did what, written in the transaction that did it."""

from runs_app.audit.redaction import Hidden
from runs_app.audit.writing import deleting, differences, name_of_row, record, record_export, record_once, saving

__all__ = ["Hidden", "deleting", "differences", "name_of_row", "record", "record_export", "record_once", "saving"]
