"""Agno's own server, AgentOS, on SQLite. It stores a run once the run has ended."""

import sys

from agno.agent import Agent
from agno.db.sqlite import AsyncSqliteDb
from agno.models.openai import OpenAIChat
from agno.os import AgentOS


async def add(a: int, b: int) -> int:
    """Return a + b."""
    return a + b


store = AsyncSqliteDb(db_file="peer.sqlite3")
model = OpenAIChat(id="scripted", base_url=sys.argv[2], api_key="none")
# Like the others, it sends the model the whole history. Its default is the last three runs.
whole_history = {"add_history_to_context": True, "num_history_runs": 10**6}
agent = Agent(id="bench", model=model, tools=[add], db=store, telemetry=False, **whole_history)
system = AgentOS(agents=[agent], db=store, tracing=False, telemetry=False)
system.serve(system.get_app(), host="127.0.0.1", port=int(sys.argv[1]), access_log=False, reload=False)
