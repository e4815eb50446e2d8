from importlib import import_module

from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


class RunsConfig(AppConfig):
    name = "runs_app"
    verbose_name = "Agents and runs"

    def ready(self) -> None:
        for module in ("runs_app.tools.builtin", "runs_app.hooks.observing", "runs_app.engine.deliveries"):
            import_module(module)
        for module in settings.AGENTSITE_MODULES:
            try:
                import_module(module)
            except ModuleNotFoundError as error:
                hint = "It must be installed, or lie in a folder on PYTHONPATH."
                raise ImproperlyConfigured(f"AGENTSITE_MODULES names {module}: {error}. {hint}") from error
