import json
import subprocess
import sys

import pytest

from runs_app.local import catalog


@pytest.mark.parametrize("name", [*(offer.model_id for offer in catalog.OFFERS), "gpt2", "a_b/c-1.5"])
def test_a_hugging_face_name_is_accepted(name):
    assert catalog.check(name) is None


@pytest.mark.parametrize(
    "name", ["", "a/b/c", "../x", "a b", "-x/y", "a/b\n", "a/b--c", "a/\0", "https://x/y", "a" * 97]
)
def test_anything_else_is_refused(name):
    with pytest.raises(ValueError, match="neither a Hugging Face name"):
        catalog.check(name)


def test_a_folder_is_refused_with_the_file_that_it_lacks(folder):
    catalog.check(str(folder))
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"a": "part-2.safetensors"}}))
    with pytest.raises(ValueError, match=r"lacks part-2\.safetensors"):
        catalog.check(str(folder))


@pytest.mark.parametrize("name", ["absent", "a\0", "a" * 5000])
def test_a_path_that_leads_nowhere_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="not a model folder"):
        catalog.check(str(tmp_path / name))


def test_without_the_extra_the_package_imports_and_says_what_to_install():
    program = """
import asyncio, sys
sys.modules.update(mistralrs=None, huggingface_hub=None)
from runs_app.local import catalog, model
assert not catalog.available()
asyncio.run(model.connect("some/model"))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"ModelRequestRejectedError: {catalog.MISSING_EXTRA}" in result.stderr
