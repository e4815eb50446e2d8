"""Where a model's files are, and whether they are all there."""

import json
import os
from importlib import import_module
from pathlib import Path

_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
_INDEX = "model.safetensors.index.json"


def locate(model_id: str) -> Path | None:
    """The complete folder of this model, if it is on disk. Uses no network."""
    folder = expand(model_id) if is_path(model_id) else _cached(model_id)
    return folder if folder and not fault(folder) else None


def is_path(model_id: str) -> bool:
    """Only an absolute path is a folder, so that no name changes its meaning with the working directory."""
    return expand(model_id).is_absolute()


def expand(model_id: str) -> Path:
    return Path(os.path.expanduser(model_id) if model_id.startswith("~/") else model_id)  # noqa: PTH111


def fault(folder: Path) -> str | None:
    """What keeps this folder from being a model, if anything."""
    try:
        if not folder.is_dir():
            return "there is no such folder"
        missing = [name for name in (*_REQUIRED, *_weights(folder)) if not (folder / name).is_file()]
    except OSError as error:
        return f"it cannot be read ({error.strerror})"
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"its {_INDEX} is damaged"
    return f"it lacks {', '.join(missing)}" if missing else None


def _weights(folder: Path) -> list[str]:
    index = folder / _INDEX
    if not index.is_file():
        return ["model.safetensors"]
    return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))


def _cached(model_id: str) -> Path | None:
    config = import_module("huggingface_hub").try_to_load_from_cache(model_id, "config.json")  # An optional extra.
    return Path(config).parent if isinstance(config, str) else None
