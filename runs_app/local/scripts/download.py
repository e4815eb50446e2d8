"""Download one model into the Hugging Face cache, reporting `{done, total}` as it goes, or `{error}`."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from fnmatch import fnmatch
from typing import Any, Self, cast

from huggingface_hub import RepoFile, hf_hub_download, list_repo_tree
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

# In download order. Weights come last, so a folder that has them has everything else too.
WANTED = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
    "model.safetensors",
    "model*-of-*.safetensors",
)


def main(model_id: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        _download(model_id)
    except GatedRepoError:
        _say(error=f"{model_id} is gated: accept its terms on Hugging Face and set HF_TOKEN.")
    except RepositoryNotFoundError:
        _say(error=f"Hugging Face has no model named {model_id}. If it is private, set HF_TOKEN.")
    except HfHubHTTPError as error:
        _say(error=f"Hugging Face answered {error.response.status_code} for {model_id}. {error.server_message or ''}")
    except Exception as error:
        _say(error=f"{model_id} could not be downloaded: {str(error) or type(error).__name__}")


def _download(model_id: str) -> None:
    sizes = {entry.path: entry.size for entry in list_repo_tree(model_id) if isinstance(entry, RepoFile)}
    names = [name for pattern in WANTED for name in sizes if fnmatch(name, pattern)]
    if not any(name.endswith(".safetensors") for name in names):
        raise ValueError("it has no weights in the safetensors format.")
    if "tokenizer.json" not in names:
        raise ValueError("it has no tokenizer.json.")
    Meter.total = sum(sizes[name] for name in names)
    for name in names:
        before = Meter.done
        Meter().update(0)
        hf_hub_download(model_id, name, tqdm_class=cast(Any, Meter))
        Meter.done = before + sizes[name]  # A cached file reports nothing.


class Meter:
    """Takes the place of huggingface_hub's progress bars, and counts the bytes written to disk."""

    done = 0
    total = 0

    def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def __enter__(self) -> Self:
        return self

    def update(self, n: float | None = 1) -> None:
        Meter.done += int(n or 0)
        _say(done=min(Meter.done, Meter.total), total=Meter.total)

    def _ignore(self, *args: Any, **kwargs: Any) -> None: ...

    __exit__ = close = update_transfer = set_postfix_str = set_transfer_postfix_str = _ignore


def _say(**frame: object) -> None:
    with suppress(BrokenPipeError):
        os.write(1, json.dumps(frame).encode() + b"\n")


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)  # Unwinding lets huggingface_hub delete its partial file.
    time.sleep(3)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1])
