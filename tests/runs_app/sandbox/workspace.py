import asyncio
import shutil
from types import SimpleNamespace

from django.conf import settings

from runs_app.actions import environments
from runs_app.builtin_tools.shell import shell
from runs_app.loop.types import ToolOptions, WorkspaceRef
from runs_app.models import Environment
from runs_app.tools import storage
from runs_app.tools.context import Files
from sessions_app import files, lifecycle
from sessions_app.changes import changing
from sessions_app.models import Session, Snapshot
from tests.support.probes import unique


class Workspace:
    """A real session whose shell is called in this process, so that a test can change any setting."""

    def __init__(self, user):
        with lifecycle.creating(owner=user) as change:
            self.id, self.snapshot = change.session.id, change.session.head_id
        self.shown = []
        self.environment = None

    def use(self, secrets=None, **fields):
        """Give it a new environment."""
        self.environment = environments.save(Environment(name=unique("environment"), **fields), secrets)

    def context(self, network=False):
        files_id, environment = self.mark(), self.environment
        return SimpleNamespace(
            context_window=None,
            session_id=self.id,
            files=Files(files_id),
            place=WorkspaceRef(files_id, None),
            options=ToolOptions(
                network, environment and environment.pk, bool(environment and environment.allowed_hosts)
            ),
            show=self.shown.append,
        )

    def run(self, command, *, keep=True, network=False, **arguments):
        context = self.context(network)
        self.shown.clear()
        text = asyncio.run(shell(context, command, **arguments))
        self.edits = context.files.edits
        if keep:
            self.store({path: storage.as_content(edit) for path, edit in self.edits.items()})
        return text

    def cancel(self, command, *, once_shown):
        async def cancelled():
            task = asyncio.create_task(shell(context, command))
            while once_shown not in "".join(self.shown) and not task.done():  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            task.cancel()
            await asyncio.wait([task])
            return task.cancelled()

        context = self.context()
        self.shown.clear()
        assert asyncio.run(cancelled())

    def store(self, contents):
        edits = {path: content and files.Content(*content) for path, content in contents.items()}
        with changing(self.id) as change:
            files.edit(change, Snapshot.objects.get(id=self.snapshot), edits)

    def mark(self):
        return Snapshot.objects.get(id=self.snapshot).files_id

    def rewind(self, mark):
        Snapshot.objects.filter(id=self.snapshot).update(files_id=mark)

    def lose_checkout(self):
        shutil.rmtree(settings.AGENTSITE_HOME / "checkouts")

    def delete(self):
        with changing(self.id) as change:
            lifecycle.delete([change.session])
        assert not Session.objects.filter(id=self.id).exists()

    @property
    def files(self):
        return dict(self.context().files)

    @property
    def entries(self):
        return self.context().files.entries
