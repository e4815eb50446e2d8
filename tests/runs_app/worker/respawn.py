"""Loaded into a worker, this is its supervisor: it forks a new one after each death, without the seconds of imports."""

import os
from importlib import import_module

from runs_app.providers import clients

for module in (
    "agentsite.server.lifecycle",
    "celery.worker.consumer",
    "kombu.transport.redis",
    "channels_redis.pubsub",
):
    import_module(module)
clients.sdk("openai-compatible")

while os.fork():
    os.wait()
