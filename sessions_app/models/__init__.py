from sessions_app.models.history import Message, Snapshot, Summary, Turn
from sessions_app.models.session import Event, Session, Title
from sessions_app.models.workspace import Blob, FileChange, FileSet

__all__ = ["Blob", "Event", "FileChange", "FileSet", "Message", "Session", "Snapshot", "Summary", "Title", "Turn"]
