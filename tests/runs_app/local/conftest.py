import json

import pytest


@pytest.fixture
def extra():
    pytest.importorskip("mistralrs", reason="The `local` extra is not installed.")


@pytest.fixture
def folder(tmp_path):
    """Every file that a model needs, with nothing usable in them."""
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": "{{ messages }}"}))
    return tmp_path
