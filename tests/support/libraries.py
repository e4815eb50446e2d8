"""The imports that forks.py shares. None of them may read Django's settings or start a thread."""

import gc
from importlib import import_module

from django.contrib.auth.hashers import PBKDF2PasswordHasher

NAMES = """
    aiohttp autobahn.websocket.protocol bs4 celery.app.base celery.worker.consumer cryptography.fernet
    django.contrib.admin django.core.management django.db.migrations django.forms django.test
    genai_prices.data jsonschema kombu.transport.redis markdown_it markdownify psycopg pygments.lexers redis.asyncio
    regex requests twisted.web.http yaml
    pydantic_ai.direct pydantic_ai.models.anthropic pydantic_ai.models.google pydantic_ai.models.ollama
    pydantic_ai.models.openai pydantic_ai.models.openrouter openai.resources.chat openai.resources.responses
"""

gc.disable()
for name in NAMES.split():
    import_module(name)
gc.freeze()
gc.enable()

PBKDF2PasswordHasher.iterations = 1000  # Each of the suite's sign-ins would take half a second.
