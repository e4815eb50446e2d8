"""The settings of this app, with their defaults. A project's Django settings override them."""

from collections.abc import Sequence

from runs_app.conf import RunsSettings

# The settings of drf-spectacular with which the API is described.
OPENAPI = {
    "TITLE": "Agentsite",
    "DESCRIPTION": "Run agents in the background, watch them live, and cancel, rewind or fork them.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": ".*/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PREPROCESSING_HOOKS": [],
    "POSTPROCESSING_HOOKS": [],
}


class SiteSettings(RunsSettings):
    AGENTSITE_STANDALONE = False  # Whether the project is Agentsite's own, and not one that mounts its apps.
    AGENTSITE_TRUSTED_PROXIES: Sequence[str] = ()
    AGENTSITE_CORS_ORIGINS: Sequence[str] = ()
    AGENTSITE_DISABLE_PASSWORDS = False
    AGENTSITE_OIDC_ISSUER = ""
    AGENTSITE_OIDC_CLIENT_ID = ""
    AGENTSITE_OIDC_CLIENT_SECRET = ""
    AGENTSITE_OIDC_SCOPES: Sequence[str] = ("profile", "email")
    AGENTSITE_OIDC_GROUPS_CLAIM = "groups"
    AGENTSITE_OIDC_ALLOWED_DOMAINS: Sequence[str] = ()
    AGENTSITE_OIDC_ALLOWED_GROUPS: Sequence[str] = ()
    AGENTSITE_OIDC_STAFF_GROUPS: Sequence[str] = ()
    AGENTSITE_OIDC_PROJECT_GROUPS: Sequence[str] = ()  # Each is GROUP=PROJECT:ROLE.
    AGENTSITE_LOG_LEVEL = "warning"
    AGENTSITE_METRICS_TOKEN = ""
    AGENTSITE_TRACING = False
    AGENTSITE_GRACE_SECONDS = 20.0
    AGENTSITE_MAX_BODY_BYTES = 10 * 2**20
    AGENTSITE_MAX_JSON_DEPTH = 100
    AGENTSITE_MAX_STREAMS = 2000
    AGENTSITE_MAX_REQUESTS_PER_SECOND = 500
    AGENTSITE_MAX_SIGN_IN_ATTEMPTS = 10
    AGENTSITE_MAX_IMPORT_BYTES = 4 * 2**30

    @property
    def max_archive_bytes(self) -> int:
        """A full workspace, uncompressed, with a tar's headers and padding for each file."""
        return self.AGENTSITE_MAX_WORKSPACE_BYTES + 2048 * self.AGENTSITE_MAX_FILES + 2**16

    @property
    def max_end_user_file_bytes(self) -> int:
        """An end user uploads a file in order to attach it."""
        return min(self.AGENTSITE_MAX_FILE_BYTES, self.AGENTSITE_MAX_ATTACHMENT_BYTES)


app_settings = SiteSettings()
