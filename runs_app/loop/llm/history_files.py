"""A history's images and PDFs, in the forms that one model takes."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from pydantic_ai.models import Model

from runs_app import media
from runs_app.loop import tokens
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.types import Entry
from sessions_app.text import clip

SINGLE_TRIES = 8
USUAL_WINDOW = 100_000
PDF_SHARE = 0.4  # Of the window, for the text of one PDF.


class MediaRef(NamedTuple):
    """An image or a PDF, by its message's position and its place among that message's parts."""

    position: int
    place: int
    path: str
    is_pdf: bool


def of(history: Sequence[Entry]) -> list[MediaRef]:
    return [
        MediaRef(entry.position, place, part["path"], part["media_type"] == media.PDF)
        for entry in history
        if entry.role != "assistant"
        for place, part in enumerate(entry.parts)
        if part["media_type"] != media.TEXT
    ]


def takes_images(model: Model, endpoint: ModelEndpoint) -> bool:
    return endpoint.provider != "local" and endpoint.supports_images and model.profile.get("supports_image_input", True)


def takes_pdfs(model: Model, endpoint: ModelEndpoint) -> bool:
    """An unknown server may be a gateway to a model that does, so it gets the file until it refuses one."""
    if endpoint.provider in ("local", "ollama") or not model.profile.get("supports_document_input", True):
        return False
    return media.PDF in model.profile.get("supported_document_media_types", [media.PDF])


async def without(history: Sequence[Entry], omitted: Collection[MediaRef], window: int | None) -> Sequence[Entry]:
    """The history with a note in place of each of these images, and the text in place of each of these PDFs."""
    if not omitted:
        return history
    places = {(file.position, file.place) for file in omitted}
    room = round((window or USUAL_WINDOW) * PDF_SHARE * tokens.BYTES_A_TOKEN)

    def change(entry: Entry) -> Entry:
        parts = enumerate(entry.parts)
        return replace(entry, parts=[_as_text(p, room) if (entry.position, n) in places else p for n, p in parts])

    return await asyncio.to_thread(lambda: [change(entry) for entry in history])


def suspects(history: Sequence[Entry], sent: Sequence[MediaRef], input_from: int) -> Iterator[list[MediaRef]]:
    """What to try omitting after a provider has refused a request, the smallest loss first.

    A refusal seldom says which file it is about. The images of the run's own input are never among these.
    """
    inputs = {entry.position for entry in history if entry.role == "user" and entry.position >= input_from}
    pdfs = [file for file in sent if file.is_pdf]
    images = [file for file in sent if not file.is_pdf and file.position not in inputs]
    # A message that no answer follows may well have failed its run.
    unanswered = {one.position for one, then in pairwise(history) if then.role == "user"}
    failed = [file for file in images if file.position in unanswered]
    likeliest = sorted(images, key=lambda file: (file in failed, file), reverse=True)
    groups = [pdfs, *([file] for file in likeliest[:SINGLE_TRIES]), failed, images[: len(images) // 2], images + pdfs]
    return (group for number, group in enumerate(groups) if group and group not in groups[:number])


def _as_text(part: Mapping[str, Any], room: int) -> Mapping[str, Any]:
    text = f"{part['path']} is left out: this model does not take it."
    if part["media_type"] == media.PDF:
        try:
            text = clip(media.as_text(part["data"], part["path"]), room)
        except media.Unreadable as error:
            text = f"({error})"
    return {**part, "media_type": media.TEXT, "data": text.encode()}
