from importlib import import_module

from django.apps import AppConfig
from django.core.exceptions import ImproperlyConfigured

from runs_app.conf import app_settings


class RunsConfig(AppConfig):
    name = "runs_app"
    default_auto_field = "django.db.models.BigAutoField"
    verbose_name = "Agents and runs"

    def ready(self) -> None:
        app_settings.AGENTSITE_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        for module in ("builtin_tools", "hooks.observing", "engine.deliveries", "engine.emails"):
            import_module(f"runs_app.{module}")
        for module in app_settings.AGENTSITE_MODULES:
            try:
                import_module(module)
            except ModuleNotFoundError as error:
                hint = "It must be installed, or lie in a folder on PYTHONPATH."
                raise ImproperlyConfigured(f"AGENTSITE_MODULES names {module}: {error}. {hint}") from error
