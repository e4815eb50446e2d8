"""What kind of file some bytes are, and the forms in which a model can take them. Imports no Django."""

import codecs
import io
import math
import re
import zipfile
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from runs_app import documents
from runs_app.documents import DOCX, PPTX, XLSX
from runs_app.documents import PDF as PDF
from runs_app.documents import Unreadable as Unreadable
from sessions_app.text import decode

if TYPE_CHECKING:
    from PIL.Image import Image

TEXT = "text/plain"
BINARY = "application/octet-stream"
# What every provider takes. `fit_image` converts the other IMAGES.
PORTABLE = {"image/png", "image/jpeg", "image/webp"}
IMAGES = PORTABLE | {"image/gif", "image/bmp", "image/tiff", "image/avif"}
MAX_PIECES = 8
MAX_IMAGE_BYTES = 1_500_000

_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a[^\0]*+\0",
    "image/webp": rb"(?s)RIFF....WEBP",
    "image/bmp": rb"(?s)BM....\0\0\0\0",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/avif": rb"(?s)....ftypavi[fs]",
    PDF: rb"\s*%PDF-",
}
_FOLDERS = {"word": DOCX, "xl": XLSX, "ppt": PPTX}
_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
_MAX_DECODED_PIXELS = 80_000_000


class Picture(NamedTuple):
    media_type: str
    data: bytes


def media_type(data: bytes) -> str:
    """Tell the type by content, since a provider refuses a JPEG that is announced as a PNG.

    It is one of IMAGES, of `documents.TYPES`, TEXT or BINARY.
    """
    return _format(data) or (TEXT if decode(data) else BINARY)


def as_text(data: bytes, name: str) -> str:
    """The text of a text file or of a Word, Excel, PowerPoint or PDF file. Raises Unreadable, which names the file.

    A document takes up to seconds the first time, so call this on a thread.
    """
    kind = _format(data)
    if kind in documents.TYPES:
        return documents.read(data, kind, name)
    if kind in IMAGES:
        raise Unreadable(f"{name} is an image, not text.")
    if decoded := decode(data):
        return decoded.text
    raise Unreadable(why_unreadable(data, name))


def why_unreadable(data: bytes, name: str) -> str:
    """Say why a model cannot take a file whose type is BINARY, and what to do about it."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return (
            f"{name} is an Office file that is encrypted or in a format from before 2007. "
            "Save it without a password as .docx, .xlsx or .pptx."
        )
    if data.startswith(codecs.BOM_UTF8):
        return f"{name} is marked as UTF-8, but holds bytes that are not. Save it again in one encoding."
    if data[4:11] in (b"ftyphei", b"ftypmif"):
        return f"{name} is a HEIC photo. Save it as JPEG or PNG."
    return f"{name} is neither UTF-8 text, UTF-16 or Windows-1252 text, an image, a PDF nor an Office file."


def fit_image(
    data: bytes, *, max_side: int = 2000, max_pixels: int = 3_000_000, max_bytes: int = MAX_IMAGE_BYTES
) -> list[Picture]:
    """Make copies of an image that are upright and within the limits. Raises Unreadable.

    An image that fits is returned as it is. A long one is cut into up to MAX_PIECES pieces, from the top or the left,
    since scaling it whole would blur its text. The same image always gives the same bytes, as prompt caches need.
    """
    from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError  # noqa: PLC0415 - slow to import

    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            kind, (width, height) = _format(data), image.size
            fits = max(width, height) <= max_side and width * height <= max_pixels and len(data) <= max_bytes
            if kind == "image/jpeg" and not fits:
                image.draft(None, (max_side, max_side))
            if image.width * image.height > _MAX_DECODED_PIXELS:
                raise ValueError(f"it has {width:,} by {height:,} pixels")
            image.load()
            plain = image.getexif().get(ExifTags.Base.Orientation, 1) == 1 and image.mode != "CMYK"
            if fits and plain and kind in PORTABLE and not getattr(image, "is_animated", False):
                return [Picture(kind, data)]
            pieces = _pieces(_on_white(ImageOps.exif_transpose(image)), max_side)
            return [_encode(piece, kind != "image/jpeg", max_side, max_pixels, max_bytes) for piece in pieces]
    except UnidentifiedImageError:
        raise Unreadable("The image cannot be read: it is damaged, or in an unknown format.") from None
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise Unreadable(f"The image cannot be read: {error}") from None


def _format(data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        with (
            suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
            zipfile.ZipFile(io.BytesIO(data)) as archive,
        ):
            if "[Content_Types].xml" in (names := archive.namelist()):
                folders = {name.partition("/")[0] for name in names}
                return next((kind for folder, kind in _FOLDERS.items() if folder in folders), "")
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data)), "")


def _on_white(image: "Image") -> "Image":
    from PIL import Image  # noqa: PLC0415

    if image.mode.startswith("I;16"):  # Converting would clip, not scale.
        image = image.convert("I").point(lambda value: value / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    sheet, image = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    sheet.paste(image, mask=image)
    return sheet


def _pieces(image: "Image", max_side: int) -> list["Image"]:
    """Neighbouring pieces overlap, so that a line of text on the cut is whole in one of them."""
    short, long = sorted(image.size)
    if long <= max_side or long <= 2.5 * short:
        return [image]
    overlap = max(short, max_side) // 40
    count = min(math.ceil(long / (max(short, max_side) - overlap)), MAX_PIECES)
    spans = [(long * n // count, min(long * (n + 1) // count + overlap, long)) for n in range(count)]
    tall = image.height > image.width
    return [image.crop((0, start, short, end) if tall else (start, 0, end, short)) for start, end in spans]


def _encode(image: "Image", lossless: bool, max_side: int, max_pixels: int, max_bytes: int) -> Picture:
    scale = min(1, max_side / max(image.size), math.sqrt(max_pixels / (image.width * image.height)))
    while True:
        scaled = image.resize((max(int(image.width * scale), 1), max(int(image.height * scale), 1)))
        for name in ("png", "jpeg") if lossless else ("jpeg",):
            scaled.save(buffer := io.BytesIO(), name, quality=85)
            if buffer.tell() <= max_bytes or scaled.size == (1, 1):
                return Picture(f"image/{name}", buffer.getvalue())
        scale *= 0.75
