from importlib import import_module

from django.apps import AppConfig

from agentsite.conf import app_settings


class SiteConfig(AppConfig):
    name = "agentsite"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        import_module("agentsite.ops.checks")
        import_module("agentsite.auth.sign_in_records")
        import_module("agentsite.auth.user_records")
        if app_settings.AGENTSITE_LOG_LEVEL in ("debug", "info"):
            import_module("agentsite.ops.monitoring.run_logs")
        if app_settings.AGENTSITE_TRACING:
            import_module("agentsite.ops.monitoring.tracing")
