"""Workspaces as zip and tar files, in and out. No archive is unpacked to a disk, so no link in one is followed."""

from sessions_app.archives.unpacking import Plan, is_archive, opened, plan
from sessions_app.archives.writing import tarred, zipped

__all__ = ["Plan", "is_archive", "opened", "plan", "tarred", "zipped"]
