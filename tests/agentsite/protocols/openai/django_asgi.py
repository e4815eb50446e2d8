"""The site under Django's own ASGI handler, as a project with its own server has it."""

from django.core.asgi import get_asgi_application

application = get_asgi_application()
