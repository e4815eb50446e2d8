"""Reading a message's content, which is a text or a list of parts, in either protocol."""

from typing import Any

from agentsite.protocols.histories import AssistantText, UserText
from agentsite.protocols.openai import errors
from agentsite.protocols.openai.parameters import MOST_FILES, Conversation, Json, Shape, kind_of, require_inline, upload
from runs_app.engine.uploads import Upload

Content = str | list[Any]

_TEXTS = ["text", "input_text", "output_text", "refusal"]
_FILES = ["image_url", "input_image", "file", "input_file"]


class _Text(Shape):
    text: str


class _Refusal(Shape):
    refusal: str


class _Image(Shape):
    image_url: str | Json | None = None
    file_id: str | None = None


class _Address(Shape):
    url: str


class _File(Shape):
    filename: str = ""
    file_data: str | None = None
    file_id: str | None = None
    file_url: str | None = None


def add_message(conversation: Conversation, role: str, content: Content, path: str) -> None:
    """Add a user's, an assistant's, a system or a developer message. `path` is that of its content."""
    if role == "user":
        conversation.items.append(_read(content, path, _TEXTS + _FILES))
    elif role != "assistant":
        conversation.instructions.append(text_of(content, path))
    elif (text := text_of(content, path)).strip():
        conversation.items.append(AssistantText(text))


def text_of(content: Content, path: str) -> str:
    return _read(content, path, _TEXTS).text


def _read(content: Content, path: str, kinds: list[str]) -> UserText:
    if isinstance(content, str):
        return UserText(content)
    texts, uploads = [], []
    for index, part in enumerate(content):
        kind = kind_of(part, place := f"{path}[{index}]", kinds)
        if kind in _FILES:
            uploads.append(_upload(kind, part, place))
        else:
            texts.append(_Refusal.read(part, place).refusal if kind == "refusal" else _Text.read(part, place).text)
    if len(uploads) > MOST_FILES:
        raise errors.invalid(path, f"A message may have {MOST_FILES} files.")
    return UserText("\n\n".join(texts), uploads)


def _upload(kind: str, part: Json, path: str) -> Upload:
    if kind in ("image_url", "input_image"):
        image = _Image.read(part, path)
        require_inline(path, file_id=image.file_id)
        url, path = image.image_url, f"{path}.image_url"
        return upload(path, _Address.read(url, path).url if isinstance(url, dict) else url)
    path = f"{path}.file" if kind == "file" else path
    file = _File.read(part.get("file") if kind == "file" else part, path)
    require_inline(path, file_id=file.file_id, file_url=file.file_url)
    return upload(f"{path}.file_data", file.file_data, file.filename)
