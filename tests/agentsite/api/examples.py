"""The examples of the README and docs/, read from the Markdown."""

import re
import subprocess
import sys

from tests.support.processes import CHECKOUT

PAGES = {path.stem: path for path in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"))}

# What the examples leave to their reader.
SHOP = """
from types import SimpleNamespace


def refund(order, cents=None, key=None, idempotency_key=None):
    return SimpleNamespace(id=key, pdf=b"%PDF") if key else f"{order} {idempotency_key}"


def orders(tenant, customer, key):
    return [{"tenant": tenant, "customer": customer, "key": key}]


payments = SimpleNamespace(exists=lambda order: order != "none", refund=refund)
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page].read_text(), re.MULTILINE | re.DOTALL)


def python(page):
    return "\n".join(blocks(page, "python"))


def curl(page):
    return [block for block in blocks(page, "sh") if re.search(r"\bcurl |^api ", block, re.MULTILINE)]


def write_modules(folder):
    """The names of the modules that register the examples' tools and hooks."""
    modules = {
        "shop": SHOP,
        "shop_tools": python("tools"),
        "readme_tools": "from shop import payments\n" + python("README").replace("def refund", "def refund_all"),
        "product_tools": "import shop\n" + python("product"),
        "example_hooks": python("hooks"),
    }
    for name, source in modules.items():
        (folder / f"{name}.py").write_text(source)
    return list(modules)


def run_in_bash(site, folder, text, **variables):
    """What it printed. Whatever address curl is given, it connects to this site, and an error stops the script."""
    (folder / ".curlrc").write_text(f'fail-with-body\nnoproxy = "*"\nconnect-to = "::127.0.0.1:{site.port}"\n')
    if not (folder / ".venv").exists():
        (folder / ".venv").symlink_to(sys.prefix)
    env = site.env | {"CURL_HOME": str(folder), "SITE": site.url, "TOKEN": site.api.token} | variables
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", text], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
    return done.stdout
