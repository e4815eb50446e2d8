from typing import Annotated

from pydantic import Field

from runs_app import recall
from runs_app.models.memories import LONGEST
from runs_app.tools import ToolContext, ToolError, tool

REMEMBER = "remember"

Fact = Annotated[str, Field(pattern=r"\S", max_length=LONGEST, description="One sentence that is clear by itself.")]


@tool(effect="transactional")
def remember(ctx: ToolContext, fact: Fact) -> str:
    """Keep one lasting fact about the user or their work, in a sentence, for their later sessions."""
    if ctx.taken_over:
        raise ToolError("This is somebody else's session, so nothing is remembered from it.")
    is_new = recall.learn(ctx.user.pk, ctx.session_id, [fact], ctx.end_user or "")
    return "Remembered." if is_new else "That was remembered already."
