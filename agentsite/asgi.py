"""The ASGI application, for a server of your own."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agentsite.settings")
django.setup(set_prefix=False)

from agentsite.server.routing import application  # noqa: E402

__all__ = ["application"]
