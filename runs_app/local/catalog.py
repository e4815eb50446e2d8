"""Which models are offered, and what may be named as one."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from runs_app.local import folders

MISSING_EXTRA = "Local models need the `local` extra: pip install 'agentsite[local]'"

_WORD = r"\w(?:[\w.-]{0,94}\w)?"
_HUB_NAME = re.compile(rf"(?!.*(?:--|\.\.))(?:{_WORD}/)?{_WORD}(?<!\.git)", re.ASCII)


@dataclass(frozen=True)
class Offer:
    model_id: str
    name: str
    label: str
    description: str
    size_mb: int
    context_window: int
    tools: bool


OFFERS = (
    Offer(
        model_id="HuggingFaceTB/SmolLM2-360M-Instruct",
        name="smollm2-360m",
        label="SmolLM2 360M",
        description="The quickest start. Chat only: it does not call tools.",
        size_mb=726,
        context_window=8192,
        tools=False,
    ),
    Offer(
        model_id="Qwen/Qwen3-0.6B",
        name="qwen3-0.6b",
        label="Qwen3 0.6B",
        description="Thinks and calls tools. A larger download, and slower to answer.",
        size_mb=1515,
        context_window=32768,
        tools=True,
    ),
)


def available() -> bool:
    """Whether the `local` extra is installed."""
    return all(find_spec(package) for package in ("mistralrs", "huggingface_hub"))


def check(model_id: str) -> None:
    """Raise ValueError unless this is a well-formed Hugging Face name or a model folder. Uses no network."""
    if folders.is_path(model_id):
        if fault := folders.fault(folders.expand(model_id)):
            raise ValueError(f"{model_id!r} is not a model folder: {fault}.")
    elif not _HUB_NAME.fullmatch(model_id):
        raise ValueError(
            f"{model_id!r} is neither a Hugging Face name, such as {OFFERS[0].model_id}, "
            "nor the absolute path of a model folder."
        )
