import django_stubs_ext
from django.apps import AppConfig

django_stubs_ext.monkeypatch()  # Lets annotations such as ModelAdmin[Run] be evaluated.


class SessionsConfig(AppConfig):
    name = "sessions_app"
    default_auto_field = "django.db.models.BigAutoField"
    verbose_name = "History"
