"""The `agentsite` command: Django's own command line, and the commands that reach a site over HTTP."""

import logging
import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from agentsite import memory, optional_imports

OWN_SETTINGS = "agentsite.settings"
CLIENT_COMMANDS = ("ask", "apply", "dump", "eval")  # Modules of agentsite.client, which start without importing Django.


def main() -> None:
    if len(sys.argv) > 1 and sys.argv[1] in CLIENT_COMMANDS:
        sys.exit(import_module(f"agentsite.client.{sys.argv[1]}").main(sys.argv[2:]))
    _run_django()


def _run_django() -> None:
    import django  # noqa: PLC0415
    from django.conf import ENVIRONMENT_VARIABLE  # noqa: PLC0415
    from django.core.exceptions import ImproperlyConfigured  # noqa: PLC0415
    from django.core.management import execute_from_command_line, handle_default_options  # noqa: PLC0415

    memory.tune()
    os.environ.setdefault(ENVIRONMENT_VARIABLE, OWN_SETTINGS)
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--settings")
    parser.add_argument("--pythonpath")
    handle_default_options(parser.parse_known_args()[0])
    try:
        import_module("agentsite.celery")
        django.setup()  # Left to the command line, a bad setting would read as an unknown command.
    except ImproperlyConfigured as error:
        sys.exit(f"agentsite: {error}")
    except ModuleNotFoundError as error:
        if not f"{os.environ[ENVIRONMENT_VARIABLE]}.".startswith(f"{error.name}."):
            raise
        sys.exit(f"agentsite: The settings cannot be imported: {error}. Put their folder on PYTHONPATH.")
    if sys.argv[1:2] == ["serve"] and os.environ[ENVIRONMENT_VARIABLE] == OWN_SETTINGS:
        optional_imports.skip()
    logging.captureWarnings(True)
    execute_from_command_line()
