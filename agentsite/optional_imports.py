"""Keeps libraries from loading optional packages for features that a server never uses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# Each library is one that Agentsite needs. It tries to import these packages, and does without them if it cannot.
UNUSED = {
    "daphne.server": ["OpenSSL", "cbor2"],  # For TLS, which is the proxy's job, and for the protocol WAMP.
    "pydantic_ai": ["rich", "pygments"],  # For the command line of httpx, which it imports where that is installed.
    "django.test.utils": ["jinja2"],  # For a test decorator. drf-spectacular imports this module.
    # For a test client, the browsable API, and PostgreSQL's own fields. A site on PostgreSQL has its driver by now.
    "rest_framework.compat": ["requests", "pygments", "psycopg", "psycopg2"],
}


def skip() -> None:
    """Import each library as if those packages were not installed. Other code can still import them afterwards.

    A package that is loaded already, as by a module of tools, is not hidden. Call it after `django.setup()`, and before
    any thread starts.
    """
    for library, packages in UNUSED.items():
        with _hidden(packages):
            import_module(library)


@contextmanager
def _hidden(packages: list[str]) -> Iterator[None]:
    """Python refuses to import a name that `sys.modules` maps to None."""
    absent = [name for name in packages if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]
