"""Model downloads, one child process each. Every function returns at once and may be called from any thread."""

import subprocess
import threading
from dataclasses import dataclass, replace
from typing import Literal

from runs_app.local import catalog, folders, subprocesses

_NETWORK_SETTINGS = ("HF_", "HUGGINGFACE_HUB_", "XDG_CACHE_HOME", "SSL_CERT_")
_PROXY_SETTINGS = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


@dataclass(frozen=True)
class Progress:
    state: Literal["absent", "downloading", "ready", "failed", "cancelled"]
    done_bytes: int = 0
    total_bytes: int = 0
    error: str = ""


@dataclass
class _Download:
    child: subprocess.Popen[bytes]
    progress: Progress


_lock = threading.RLock()
_downloads: dict[str, _Download] = {}


def start(model_id: str) -> None:
    """Begin a download, unless the model is here or on its way. What goes wrong shows in `progress`."""
    with _lock:
        if _obstacle(model_id) or progress(model_id).state in ("ready", "downloading"):
            return
        child = subprocesses.spawn(
            "download.py",
            model_id,
            inherit=_NETWORK_SETTINGS + _PROXY_SETTINGS,
            defaults={"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error"},
        )
        download = _downloads[model_id] = _Download(child, Progress("downloading"))
    threading.Thread(target=_follow, args=(model_id, download), name="local-download", daemon=True).start()


def cancel(model_id: str) -> None:
    """Stop a download. Finished files stay in the cache; the unfinished one is deleted."""
    with _lock:
        download = _downloads.get(model_id)
        if download and download.progress.state == "downloading":
            download.progress = replace(download.progress, state="cancelled")
            _hang_up(download)


def progress(model_id: str) -> Progress:
    if error := _obstacle(model_id):
        return Progress("failed", error=error)
    download = _downloads.get(model_id)
    latest = download.progress if download else Progress("absent")
    if latest.state == "downloading":
        return latest
    # The disk has the last word: another process may have fetched the model, or deleted it.
    if folder := folders.locate(model_id):
        size = latest.total_bytes or sum(file.stat().st_size for file in folder.iterdir() if file.is_file())
        return Progress("ready", size, size)
    return Progress("absent") if latest.state == "ready" else latest


def _obstacle(model_id: str) -> str | None:
    try:
        catalog.check(model_id)
    except ValueError as error:
        return str(error)
    return None if catalog.available() else catalog.MISSING_EXTRA


def _follow(model_id: str, download: _Download) -> None:
    error = ""
    for frame in subprocesses.frames(download.child):
        if "error" in frame:
            error = frame["error"].strip()
        else:
            with _lock:
                download.progress = replace(download.progress, done_bytes=frame["done"], total_bytes=frame["total"])
    ending = subprocesses.ending(download.child)
    if not error and not folders.locate(model_id):
        error = f"The download of {model_id} {ending} without all the files that a model needs."
    with _lock:
        _hang_up(download)
        if download.progress.state == "downloading":
            download.progress = replace(download.progress, state="failed" if error else "ready", error=error)


def _hang_up(download: _Download) -> None:
    assert download.child.stdin
    download.child.stdin.close()
