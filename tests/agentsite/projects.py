"""Django projects that use Agentsite, written as docs/django.md says."""

import subprocess
import sys

from tests.agentsite.api.examples import blocks
from tests.support.site import clean_environment

OWN_SETTINGS, MOUNTED_SETTINGS, MOUNTED_URLS, MOUNTED_ASGI = blocks("django", "python")

SHOP = {
    "shop/__init__.py": "",
    "shop/migrations/__init__.py": "",
    "shop/models.py": """
from django.db import models

class Order(models.Model):
    pass
""",
    "shop/tools.py": '''
from runs_app.tools import tool
from shop.models import Order

@tool(effect="transactional")
def order() -> int:
    """Place an order."""
    Order.objects.create()
    return Order.objects.count()
''',
}
PEOPLE = {
    "people/__init__.py": "",
    "people/migrations/__init__.py": "",
    "people/models.py": """
from django.contrib.auth.models import AbstractUser

class Person(AbstractUser):
    pass
""",
}
# What a project may have before Agentsite comes.
EXISTING = """
import os
from pathlib import Path

INSTALLED_APPS += ["people"]
AUTH_USER_MODEL = "people.Person"
DATABASES["default"] |= {"OPTIONS": {"transaction_mode": "IMMEDIATE"}, "ATOMIC_REQUESTS": True}
if "DATABASE_URL" in os.environ:
    import environ
    DATABASES["default"] = environ.Env().db() | {"ATOMIC_REQUESTS": True}
REST_FRAMEWORK = {
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.AllowAny"],
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.BasicAuthentication"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.LimitOffsetPagination",
}
TIME_ZONE = "Asia/Tokyo"
AGENTSITE_HOME = Path(os.environ["AGENTSITE_HOME"])
REDIS_URL = os.environ.get("REDIS_URL", "")
"""


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("a") as file:
            file.write(text)


def mount(site):
    """Make the site's folder a project from `startproject`, with its own user model, and Agentsite under /agents/."""
    start = [sys.executable, "-m", "django", "startproject", "host", site.folder]
    subprocess.run(start, check=True, env=clean_environment())
    added = {
        "host/settings.py": EXISTING + MOUNTED_SETTINGS,
        "host/urls.py": MOUNTED_URLS,
        "host/asgi.py": MOUNTED_ASGI,
    }
    write(site.folder, PEOPLE | added)
    site.env |= {"DJANGO_SETTINGS_MODULE": "host.settings", "PYTHONPATH": str(site.folder)}
    site.command("makemigrations", "people")
