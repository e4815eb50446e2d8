import gc
import logging
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

os.environ["DJANGO_SETTINGS_MODULE"] = "agentsite.settings"


def main() -> None:
    gc.set_threshold(50_000)  # By default the collector takes a fifth of the start, and often runs under load.
    try:
        django.setup()  # Left to the command line, a bad setting would read as an unknown command.
    except ImproperlyConfigured as error:
        sys.exit(f"agentsite: {error}")
    logging.captureWarnings(True)
    execute_from_command_line()
