"""Start the shop and an Agentsite of its own. Ctrl-C stops both."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import orders
import shop
from agentsite_api import Api

HERE = Path(__file__).resolve().parent
AGENT = {
    "instructions": (
        "You are the support agent of an online store. Be brief and kind, and write plain text without Markdown. "
        "Look orders up with list_orders, and never guess. If it is unclear which order the customer means, call "
        "pick_order. Ask what is wrong before you call refund_order, and promise no refund until it has succeeded."
    ),
    "tools": ["list_orders", "refund_order"],
    "budget": {"max_turns": 10},
}
NO_MODEL = """
There is no model yet, so the chat cannot answer. Do one of these:
  - Sign in to {url} and connect a provider on its first page. The chat starts by itself.
  - Press Ctrl-C, and start again with OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY set.
    For an OpenAI-compatible server, set OPENAI_BASE_URL as well as OPENAI_API_KEY.
"""


def main() -> None:
    options = _options()
    data, url = options.data.resolve(), f"http://127.0.0.1:{options.agentsite_port}"
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    _configure(data, options.port)
    orders.create()
    program = _program()
    with ExitStack() as stack:
        agentsite = subprocess.Popen([program, "serve", "--port", str(options.agentsite_port)])
        stack.callback(agentsite.wait)
        stack.callback(agentsite.terminate)
        while not _is_listening(options.agentsite_port):
            _pause(agentsite)

        # The shop owns its customers' sessions, and is not staff. Only setting the agent up takes staff rights.
        with ThreadPoolExecutor() as threads:
            owner, admin = threads.map(lambda name: Api(url, _token(program, data, name)), ("shop", "admin"))
        server = stack.enter_context(shop.Shop(options.port, owner, options.token_seconds))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)

        if not _models(admin):
            print(NO_MODEL.format(url=url), flush=True)
        while not (models := _models(admin)):
            _pause(agentsite, 1)
        _save_agent(admin, models[0])
        print(f"\nThe shop is at {shop.origins(options.port)[0]}", flush=True)
        print(f"Staff approve refunds at {url}/inbox/?all=1\nCtrl-C stops both.", flush=True)
        while True:
            _pause(agentsite, 1)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--port", type=int, default=8100, help="the shop's port")
    parser.add_argument("--agentsite-port", type=int, default=8101, help="Agentsite's port")
    parser.add_argument("--data", type=Path, default=HERE / "data", help="the folder for both databases")
    parser.add_argument("--token-seconds", type=int, default=900, help="how long a customer's token lasts")
    options = parser.parse_args()
    for port in (options.port, options.agentsite_port):
        if not 0 < port < 65536 or options.port == options.agentsite_port or _is_listening(port):
            parser.error(f"Port {port} is not free. Choose others with --port and --agentsite-port.")
    return options


def _configure(data: Path, shop_port: int) -> None:
    """Set Agentsite's environment, apart from any other site that this shell is set up for."""
    for name in ("DATABASE_URL", "REDIS_URL", "AGENTSITE_URL", "DJANGO_SETTINGS_MODULE"):
        os.environ.pop(name, None)
    os.environ.update(
        AGENTSITE_HOME=str(data / "agentsite"),
        AGENTSITE_CORS_ORIGINS=",".join(shop.origins(shop_port)),
        AGENTSITE_MODULES="support_tools",
        PYTHONPATH=str(HERE),
        SHOP_DATABASE=str(data / "shop.sqlite3"),
    )


def _program() -> Path:
    """Find the `agentsite` command beside this Python, or else install it into the checkout as `make run` does."""
    if (beside := Path(sys.executable).with_name("agentsite")).exists():
        return beside
    subprocess.run(["make", "--silent", ".venv/installed"], cwd=HERE.parents[1], check=True)
    return HERE.parents[1] / ".venv/bin/agentsite"


def _token(program: Path, data: Path, username: str) -> str:
    """Return the user's API token. The first start makes it."""
    if not (path := data / f"{username}.token").exists():
        printed = subprocess.check_output([program, "token", username, "--name", "Support example"], text=True)
        path.write_text(printed.split()[-1])
    return path.read_text()


def _models(admin: Api) -> list[str]:
    return [model["name"] for model in admin.call("GET", "models/")["results"] if not model["retired"]]


def _save_agent(admin: Api, model: str) -> None:
    """Create the agent, or bring it up to date. One that exists keeps its model."""
    if any(agent["name"] == shop.AGENT for agent in admin.call("GET", "agents/")["results"]):
        admin.call("PATCH", f"agents/{shop.AGENT}/", **AGENT)
    else:
        admin.call("POST", "agents/", name=shop.AGENT, model=model, **AGENT)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _pause(agentsite: subprocess.Popen[bytes], seconds: float = 0.1) -> None:
    time.sleep(seconds)
    if agentsite.poll() is not None:
        sys.exit("Agentsite has stopped, so the shop stops too.")


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        print("\nStopped.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The example could not start: {error}")
