"""Where two snapshots parted. A merge counts as a second parent, so what was merged once is not merged again."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import connection

from sessions_app import files
from sessions_app.manifests import File
from sessions_app.merging.contents import DISPUTED, Contents
from sessions_app.merging.trees import combine
from sessions_app.models import FileSet, Snapshot

MAX_BASES = 20  # How many further bases one merge may combine.


class _Node(NamedTuple):
    parent: str | None
    merged: str | None
    files: str | None


class History:
    """Some snapshots with all their ancestors. A merged snapshot that has since been deleted is left out."""

    def __init__(self, ours: str, theirs: str) -> None:
        table = Snapshot._meta.db_table
        with connection.cursor() as cursor:
            cursor.execute(
                f"""WITH RECURSIVE line(id, parent_id, merged_id, files_id) AS (
                        SELECT id, parent_id, merged_id, files_id FROM {table} WHERE id IN (%s, %s)
                        UNION
                        SELECT up.id, up.parent_id, up.merged_id, up.files_id
                        FROM line JOIN {table} up ON up.id IN (line.parent_id, line.merged_id)
                    ) SELECT * FROM line""",
                (ours, theirs),
            )
            self._nodes = {key: _Node(*rest) for key, *rest in cursor.fetchall()}
        if not {ours, theirs} <= self._nodes.keys():
            raise Snapshot.DoesNotExist
        self._bases_left = MAX_BASES

    def __contains__(self, snapshot_id: str) -> bool:
        return snapshot_id in self._nodes

    def bases(self, ours: Collection[str], theirs: str) -> list[str]:
        """Return the latest common ancestors. There are several where each side has merged the same, or the other."""
        common = self._ancestors(ours) & self._ancestors([theirs])
        return sorted(common - {above for key in common for above in self._nodes[key][:2]})

    def entries(self, snapshot_id: str) -> dict[str, File]:
        """Return a snapshot's files. Raises Snapshot.DoesNotExist if they have been deleted meanwhile."""
        found = files.entries(file_set_id := self._nodes[snapshot_id].files)
        if file_set_id and not FileSet.objects.filter(id=file_set_id).exists():
            raise Snapshot.DoesNotExist
        return found

    def base_entries(self, bases: list[str], contents: Contents) -> dict[str, File]:
        """Return the files to compare both sides with. As in git, several bases are first merged with each other."""
        found = self.entries(bases[0]) if bases else {}
        for place, other in enumerate(bases[1:], 1):
            if self._bases_left == 0:
                break
            self._bases_left -= 1
            older = self.base_entries(self.bases(bases[:place], other), contents)
            merge = combine(older, found, self.entries(other), contents)
            changed = found | merge.changes | dict.fromkeys(merge.conflicts, DISPUTED)
            found = {path: file for path, file in changed.items() if file}
        return found

    def _ancestors(self, start: Iterable[str]) -> set[str]:
        found: set[str] = set()
        waiting: list[str | None] = list(start)
        while waiting:
            if (key := waiting.pop()) and key in self._nodes and key not in found:
                found.add(key)
                waiting += self._nodes[key][:2]
        return found
