from django.apps import AppConfig

from agentsite.celery import app as celery


class SiteConfig(AppConfig):
    name = "agentsite"

    def ready(self) -> None:
        celery.set_default()
