"""Files that a client sends inside its JSON."""

import base64
import mimetypes
import posixpath
from urllib.parse import unquote_to_bytes

from runs_app.engine.uploads import Upload
from sessions_app.text import clean


def upload(data: str, name: str = "", media_type: str = "") -> Upload:
    """Read a data URL, or bare base64. Raises ValueError for anything else, such as an address to fetch."""
    is_base64 = True
    if data[:5].lower() == "data:":
        header, comma, data = data[5:].partition(",")
        if not comma:
            raise ValueError("A data URL needs a comma before its data.")
        media_type, is_base64 = header.partition(";")[0], header.lower().endswith(";base64")
    elif "://" in data[:20]:
        raise ValueError("The server fetches no addresses. Send the file itself, as a data URL.")
    try:
        packed = "".join(data.split()).rstrip("=")
        content = base64.b64decode(packed + "=" * (-len(packed) % 4), validate=True) if is_base64 else None
    except ValueError:
        raise ValueError("Its data is not valid base64.") from None
    content = unquote_to_bytes(clean(data)) if content is None else content
    if not content:
        raise ValueError("The file is empty.")
    return Upload(_path(name, media_type.lower()), content)


def _path(name: str, media_type: str) -> str:
    """Keep only a name's last part, so that a client's folders do not become the workspace's."""
    usual = ("image" if media_type.startswith("image/") else "file") + (mimetypes.guess_extension(media_type) or "")
    return posixpath.basename(clean(name).replace("\\", "/")).strip() or usual
