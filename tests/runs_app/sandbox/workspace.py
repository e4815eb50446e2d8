import asyncio
from types import SimpleNamespace

from runs_app.builtin_tools.shell import shell
from runs_app.loop.types import ToolOptions
from runs_app.tools.context import Files
from sessions_app import files, lifecycle
from sessions_app.changes import changing
from sessions_app.models import Session, Snapshot


class Workspace:
    """A real session whose shell is called in this process, so that a test can change any setting."""

    def __init__(self, user):
        with lifecycle.creating(owner=user) as change:
            self.id, self.snapshot = change.session.id, change.session.head_id
        self.shown = []

    def context(self, network=False):
        files_id = Snapshot.objects.get(id=self.snapshot).files_id
        return SimpleNamespace(
            context_window=None,
            session_id=self.id,
            files=Files(files_id),
            options=ToolOptions(network),
            show=self.shown.append,
        )

    def run(self, command, *, keep=True, network=False):
        context = self.context(network)
        text = asyncio.run(shell(context, command))
        self.edits = context.files.edits
        if keep:
            self.store(
                {p: None if e.data is None else (e.data, e.executable, e.digest, e.size) for p, e in self.edits.items()}
            )
        return text

    def store(self, contents):
        edits = {path: content and files.Content(*content) for path, content in contents.items()}
        with changing(self.id) as change:
            files.edit(change, Snapshot.objects.get(id=self.snapshot), edits)

    def delete(self):
        with changing(self.id) as change:
            lifecycle.delete([change.session])
        assert not Session.objects.filter(id=self.id).exists()

    @property
    def files(self):
        return dict(self.context().files)
