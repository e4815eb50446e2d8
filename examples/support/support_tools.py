"""The agent's tools. Agentsite imports this module, because run.py names it in AGENTSITE_MODULES."""

from typing import Any

import orders

from runs_app.tools import ToolContext, ToolError, tool


@tool(effect="repeatable")
def list_orders(ctx: ToolContext) -> list[dict[str, Any]]:
    """List the customer's orders."""
    return orders.of(*_whose(ctx))


@tool(approval="always", effect="repeatable")
def refund_order(ctx: ToolContext, number: int, reason: str) -> str:
    """Refund one of the customer's orders in full, once a member of staff has approved.

    Args:
        number: The order's number.
        reason: What the customer said was wrong, for the member of staff.
    """
    try:
        # After a crash the call runs again with the same id, so the customer is paid once.
        total = orders.refund(*_whose(ctx), number, reason, idempotency_key=ctx.call_id)
    except orders.Refused as refusal:
        raise ToolError(str(refusal)) from None
    return f"Refunded {total}."


def _whose(ctx: ToolContext) -> tuple[str, str]:
    """Return the tenant and the customer. Both come from the token: never let the model pass them as arguments."""
    if not ctx.end_user or "tenant" not in ctx.context:
        raise ToolError("This session belongs to no customer.")
    return ctx.context["tenant"], ctx.end_user
