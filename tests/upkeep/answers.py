"""What the API says of stored things, by path, to be asked again after a restore or an upgrade."""

import hashlib

LISTS = ("messages", "runs", "turns", "snapshots", "events", "files")


def of_session(api, session_id):
    """With the state and the files at the end of every branch."""
    root = f"sessions/{session_id}"
    paths = [f"{root}/", f"tool-calls/?session={session_id}", *(f"{root}/{name}/" for name in LISTS)]
    parents = {snapshot["id"]: snapshot["parent"] for snapshot in api.snapshots(session_id)}
    for end in parents.keys() - parents.values():
        paths += [f"snapshots/{end}/", listing := f"{root}/files/?snapshot={end}"]
        paths += [f"{root}/files/{file['path']}?snapshot={end}" for file in api.rows(listing)]
    return {path: ask(api, path) for path in paths}


def ask(api, path):
    """A list's rows, an object, or the digest of a file."""
    response = api.request("GET", path)
    assert response.is_success, f"{path} gave {response.status_code}: {response.text[:1000]}"
    if not path.partition("?")[0].endswith("/"):
        return hashlib.sha256(response.content).hexdigest()
    body = response.json()
    return body["results"] + (api.rows(body["next"]) if body["next"] else []) if "results" in body else body


def losses(old, new, where=""):
    """Where `new` does not say what `old` did. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from losses(value, new[name], f"{where} {name}") if name in new else [f"{where} {name} is gone"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from losses(*pair, f"{where} [{place}]")
    elif old != new:
        yield f"{where} was {old!r:.200}, and is {new!r:.200}"
