"""SmolLM2 behind Ollama, behind llama.cpp and as a folder. Its own chat template lists no tools, so each gets ours."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from tests.support.processes import Process, free_port
from tests.support.site import clean_environment
from tests.support.waiting import wait_until

HERE = Path(__file__).parent
MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
WITHOUT_TOOLS = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
THREADS = max(os.cpu_count() - 1, 1)  # Threads that wait for each other crawl when the site takes one's core.
WINDOW = 2048


@pytest.fixture(scope="session")
def store(pytestconfig):
    """The folder that keeps the weights from one test run to the next."""
    return Path(os.environ.get("AGENTSITE_TEST_MODELS") or pytestconfig.cache.mkdir("models"))


@pytest.fixture(scope="session")
def weights(store):
    hub = pytest.importorskip("huggingface_hub")
    if not (store / "smol/model.safetensors").exists():
        hub.snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"], local_dir=store / "smol")
    return store / "smol"


@pytest.fixture
def model_folder(weights, tmp_path):
    for file in weights.glob("[!.]*"):
        (tmp_path / file.name).symlink_to(file)
    shutil.copy(HERE / "tools.jinja", tmp_path / "chat_template.jinja")
    return tmp_path


@pytest.fixture(scope="session")
def ollama(store, weights, tmp_path_factory):
    """A server with the models `with-tools` and `without-tools`."""
    folder, address = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    env = clean_environment() | {
        "HOME": str(folder),
        "OLLAMA_CONTEXT_LENGTH": str(WINDOW),
        "OLLAMA_HOST": address,
        "OLLAMA_MAX_LOADED_MODELS": "1",
        "OLLAMA_MODELS": str(store / "ollama-models"),
        "OLLAMA_NO_CLOUD": "1",
    }

    def run(*arguments):
        done = subprocess.run([program("ollama"), *arguments], env=env, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    with serving([program("ollama"), "serve"], folder, f"http://{address}/api/version", env):
        if "smol:" not in run("list"):
            (folder / "Modelfile").write_text(f"FROM {weights}")
            run("create", "smol", "--quantize", "q8_0")
        for name, template in {
            "with-tools": (HERE / "tools.gotmpl").read_text(),
            "without-tools": WITHOUT_TOOLS,
        }.items():
            lines = ["FROM smol", f'TEMPLATE """{template}"""', f"PARAMETER num_thread {THREADS}"]
            (folder / "Modelfile").write_text("\n".join(lines))
            run("create", name)
        gguf = re.search(r"^FROM (.+)$", run("show", "smol", "--modelfile"), re.MULTILINE)[1]
        yield SimpleNamespace(url=f"http://{address}/v1", gguf=gguf, run=run)


@pytest.fixture
def llama_cpp(ollama, tmp_path):
    """The address of a llama-server, which runs the GGUF file that Ollama made."""
    port = free_port()
    command = [program("llama-server"), "--model", ollama.gguf, "--host", "127.0.0.1", "--port", port, "--offline"]
    command += ["--ctx-size", WINDOW, "--parallel", 1, "--threads", THREADS]
    command += ["--jinja", "--chat-template-file", HERE / "tools.jinja"]
    with serving(command, tmp_path, f"http://127.0.0.1:{port}/health", clean_environment()):
        yield f"http://127.0.0.1:{port}/v1"


def program(name):
    return shutil.which(name) or pytest.fail(f"{name} is not on PATH. See docs/local-models.md.", pytrace=False)


@contextmanager
def serving(command, folder, health, env):
    process = Process(command, folder / "server.log", env=env)

    def ready():
        assert process.alive, process.log
        return httpx2.get(health, trust_env=False, timeout=60).is_success

    try:
        wait_until(ready, f"{command[0]} to be ready", seconds=300)
        yield
    finally:
        process.kill()
