from importlib import import_module

from django.apps import AppConfig
from django.conf import settings

from agentsite.celery import app as celery


class SiteConfig(AppConfig):
    name = "agentsite"

    def ready(self) -> None:
        celery.set_default()
        import_module("agentsite.checks")
        if settings.AGENTSITE_LOG_LEVEL in ("debug", "info"):
            import_module("agentsite.monitoring.run_logs")
        if settings.AGENTSITE_TRACING:
            import_module("agentsite.monitoring.tracing")
