"""The settings of this app, with their defaults. A project's Django settings override them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from sessions_app.conf import SessionsSettings


class RunsSettings(SessionsSettings):
    AGENTSITE_HOME: Path = user_data_path("agentsite", appauthor=False)
    AGENTSITE_URL = ""  # The scheme, host and port.
    AGENTSITE_MODULES: Sequence[str] = ()
    AGENTSITE_CELERY: Mapping[str, Any] = {}
    AGENTSITE_ALLOWED_PRIVATE_HOSTS: Sequence[str] = ()
    AGENTSITE_UNSANDBOXED_SHELL = False
    AGENTSITE_SHELL_PATHS: Sequence[str] = ()
    AGENTSITE_LEASE_SECONDS = 10.0
    AGENTSITE_WEBHOOK_RETRY_SECONDS = 5.0
    AGENTSITE_SEND_EMAIL = False
    AGENTSITE_EMAIL_DELAY_SECONDS = 60.0
    AGENTSITE_PROBE_SECONDS = 60.0
    AGENTSITE_EVALUATION_RUNS = 8
    AGENTSITE_MAX_QUEUED_RUNS = 100
    AGENTSITE_MAX_RESULT_CHARACTERS = 50_000
    AGENTSITE_MAX_ATTACHMENT_BYTES = 20 * 2**20
    AGENTSITE_MAX_RECALL_CHARACTERS = 4000
    AGENTSITE_SHELL_SECONDS = 300.0
    AGENTSITE_SHELL_MEMORY_BYTES = 2 * 2**30
    AGENTSITE_SHELL_PROCESSES = 256
    AGENTSITE_SHELL_TMP_BYTES = 512 * 2**20
    AGENTSITE_SHELL_OUTPUT_BYTES = 10 * 2**20
    AGENTSITE_SHELL_CHECKOUTS = 20
    AGENTSITE_SHELL_CACHE_BYTES = 20 * 2**30
    AGENTSITE_SETUP_SECONDS = 1800.0
    AGENTSITE_FETCH_SECONDS = 30.0
    AGENTSITE_FETCH_BYTES = 5 * 2**20


app_settings = RunsSettings()
