"""The audit trail: who did what, written in the transaction that did it."""

from runs_app.audit.writing import deleting, differences, name_of, record, record_export, saving

__all__ = ["deleting", "differences", "name_of", "record", "record_export", "saving"]
