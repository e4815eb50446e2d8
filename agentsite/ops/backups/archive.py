"""The backup file: a ZIP of a manifest and the database. Its checksums show damage, and a cut loses its directory."""

import errno
import os
import shutil
import zlib
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management import CommandError
from pydantic import AwareDatetime, BaseModel, ValidationError

MANIFEST, DATABASE = "manifest.json", "database"


class Manifest(BaseModel):
    format: Literal["agentsite.backup"]
    version: Literal[1]
    release: str
    taken_at: AwareDatetime
    engine: str
    migrations: list[tuple[str, str]]
    key_fingerprint: str


def write(path: Path, manifest: Manifest, database: Path) -> None:
    """The file is its owner's alone, and gets its name once it is whole and on the disk."""
    draft = database.with_name("draft.zip")
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            archive.write(database, DATABASE)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(path)


def read(path: Path, database: Path) -> Manifest:
    """Unpack the database to that place, which checks every byte of it."""
    with path.open("rb") as file, database.open("wb") as unpacked:
        try:
            with ZipFile(file) as archive:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                with archive.open(DATABASE) as packed:
                    shutil.copyfileobj(packed, unpacked)
        except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            if isinstance(error, ValidationError) and error.errors()[0]["loc"] == ("version",):
                raise CommandError(f"{path} is in the format of a newer Agentsite. Upgrade first.") from None
            raise CommandError(f"{path} is cut off, damaged, or not made by `agentsite backup`.") from None
    return manifest
