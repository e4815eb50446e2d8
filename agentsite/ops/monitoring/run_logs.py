"""A log line as each run starts and ends. It is imported only at the level info or below."""

import logging

from runs_app.hooks import RunEvent, hook

logger = logging.getLogger("agentsite.runs")


@hook("run_start")
def log_start(event: RunEvent) -> None:
    logger.info("Run %s started", event.run_id, extra={"session_id": event.session_id, "run_id": event.run_id})


@hook("run_end")
def log_end(event: RunEvent) -> None:
    logger.info("Run %s ended: %s", event.run_id, event.reason, extra=vars(event))
