import json
from contextlib import aclosing

from agentsite.api.streams import AfterQuery
from agentsite.http.consumers import FeedConsumer
from runs_app.streams.watch import StartPosition
from sessions_app.models import Session


class SessionSocket(FeedConsumer):
    """The same JSON as the session's stream, one frame a message."""

    serves_products = True

    def admits(self) -> bool:
        self.session_id: str = self.scope["url_route"]["kwargs"]["session_id"]
        query = AfterQuery(data=self.query)
        if not query.is_valid():
            return False
        self.after: int = query.validated_data["after"]
        if (session := Session.objects.only("last_seq", "draft").filter(id=self.session_id).first()) is None:
            return False
        self.since = StartPosition.of(session)
        return self.viewer.may_read(self.session_id)

    async def feed(self) -> None:
        async with aclosing(self.viewer.watch(self.session_id, self.after, self.since)) as batches:
            async for batch in batches:
                for frame in batch:
                    await self.send(json.dumps(frame, separators=(",", ":")))
