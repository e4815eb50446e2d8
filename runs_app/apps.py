from importlib import import_module

from django.apps import AppConfig
from django.conf import settings


class RunsConfig(AppConfig):
    name = "runs_app"
    verbose_name = "Agents and runs"

    def ready(self) -> None:
        for module in ("runs_app.tools.builtin", "runs_app.hooks", *settings.AGENTSITE_MODULES):
            import_module(module)
