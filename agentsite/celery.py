from celery import Celery
from django.conf import settings

app = Celery("agentsite", include=["runs_app.tasks"], fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost",
    broker_transport=None if settings.REDIS_URL else "agentsite.serving.memory_broker:Transport",
    broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0},
    broker_channel_error_retry=True,  # Or one error reply, such as a failover's READONLY, ends the consumer.
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_default_queue="agentsite",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=0,  # A message reserves nothing: whichever worker has room claims the run.
)
