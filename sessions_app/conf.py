"""The settings of this app, with their defaults. A project's Django settings override them."""

from typing import Any

from django.conf import settings


class SessionsSettings:
    """Reads each upper-case attribute from Django's settings, and else from the class."""

    REDIS_URL = ""
    AGENTSITE_MAX_FILES = 100_000
    AGENTSITE_MAX_FILE_BYTES = 500 * 2**20
    AGENTSITE_MAX_STATE_BYTES = 2**20
    AGENTSITE_MAX_WORKSPACE_BYTES = 2 * 2**30

    def __getattribute__(self, name: str) -> Any:
        default = super().__getattribute__(name)
        return getattr(settings, name, default) if name.isupper() else default


app_settings = SessionsSettings()
