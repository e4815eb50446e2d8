"""Loaded into the site `deployed`."""

import logging

from django.core.signals import request_started
from django.dispatch import receiver

from runs_app.tools import tool
from tests.agentsite.ops.deployed import PRIVATE
from tests.support.probes import Probe

logger = logging.getLogger(__name__)


@receiver(request_started)
def hold_the_thread(scope, **_):
    if name := scope["query_string"].decode().partition("hold=")[2]:
        Probe(name).record()
        Probe(name).pass_gate()


@tool()
def remark() -> None:
    """Log a line."""
    logger.info("remark")


@tool()
async def remark_async() -> None:
    """Log a line."""
    logger.info("remark_async")


@tool(terms=lambda options: {}[PRIVATE])
def indiscreet() -> None:
    """Fail outside any call, with an error that quotes what it should not."""
