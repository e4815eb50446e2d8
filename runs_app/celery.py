"""The Celery app of Agentsite's tasks. It is its own, so a project's other Celery app keeps its broker and queues."""

import ssl
from typing import Any

from celery import Celery

from runs_app.conf import app_settings

QUEUE = "agentsite"


def _configuration() -> dict[str, Any]:
    redis = app_settings.REDIS_URL
    return {
        "broker_url": redis or "memory://localhost",
        "broker_transport": None if redis else "runs_app.memory_broker:Transport",
        "broker_transport_options": {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0},
        "broker_use_ssl": _tls_options(redis),
        "broker_channel_error_retry": True,  # Or one error reply, such as a failover's READONLY, ends the consumer.
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "task_default_queue": QUEUE,
        "task_ignore_result": True,
        "worker_concurrency": 256,
        "worker_enable_remote_control": bool(redis),
        "worker_hijack_root_logger": False,
        "worker_prefetch_multiplier": 0,  # A message reserves nothing: whichever worker has room claims the run.
        "worker_redirect_stdouts": False,
        **app_settings.AGENTSITE_CELERY,
    }


def _tls_options(url: str) -> dict[str, Any] | None:
    """Check the certificate, which Kombu would not. Options in the address's query still hold."""
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss:") else None


app = Celery("agentsite", include=["runs_app.tasks"], fixups=[], set_as_current=False)
app.add_defaults(_configuration)
