"""Give the workspaces that were stored without manifests one wherever a new write would have."""

import hashlib
import json
import zlib
from collections import defaultdict
from typing import Any

from django.db import migrations


def fill(apps: Any, editor: Any) -> None:
    blobs, file_sets, changes = (
        apps.get_model("sessions_app", name).objects for name in ("Blob", "FileSet", "FileChange")
    )
    children = defaultdict(list)
    for key, parent, depth in file_sets.values_list("id", "parent", "depth").iterator():
        children[parent].append((key, depth))
    waiting: list[Any] = [(root, {}, None, 0, 0) for root in children[None]]
    while waiting:
        (key, depth), files, manifest, replay_from, backlog = waiting.pop()
        for path, *file in changes.filter(file_set=key).values_list("path", "blob", "size", "executable"):
            backlog += 1
            if file[0] and not path.startswith("/"):
                files[path] = file
            else:
                files.pop(path, None)
        if backlog > max(64, len(files) // 8):
            data = zlib.compress(json.dumps(dict(sorted(files.items())), separators=(",", ":")).encode(), 1)
            manifest, replay_from, backlog = hashlib.sha256(data).hexdigest(), depth + 1, 0
            blobs.bulk_create([blobs.model(digest=manifest, data=data)], ignore_conflicts=True)
        file_sets.filter(id=key).update(manifest=manifest, replay_from=replay_from, backlog=backlog)
        for place, child in enumerate(children[key]):
            waiting.append((child, dict(files) if place else files, manifest, replay_from, backlog))


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0003_holds_and_manifests")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
