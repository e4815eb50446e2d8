from sessions_app.models.history import LongMessage, Message, Snapshot, Summary, Turn
from sessions_app.models.projects import Membership, Project, Role, Share
from sessions_app.models.session import Event, Label, Session, Title
from sessions_app.models.workspace import Blob, FileChange, FileSet, Hold, Piece

__all__ = [
    "Blob",
    "Event",
    "FileChange",
    "FileSet",
    "Hold",
    "Label",
    "LongMessage",
    "Membership",
    "Message",
    "Piece",
    "Project",
    "Role",
    "Session",
    "Share",
    "Snapshot",
    "Summary",
    "Title",
    "Turn",
]
