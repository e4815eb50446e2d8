"""The ASGI application: the probes, the project's URLs, and the WebSockets."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import path, re_path, reverse

from agentsite.api.consumers import SessionSocket
from agentsite.dashboard import urls as dashboard
from agentsite.http.consumers import FeedConsumer
from agentsite.ops.monitoring import probes
from agentsite.server.handler import Handler


class NoSuchSocket(FeedConsumer):
    def admits(self) -> bool:
        return False


sockets: list[Any] = [
    re_path(r"^ws/v1/sessions/(?P<session_id>\w+)/$", SessionSocket.as_asgi()),  # type: ignore[arg-type]
    *dashboard.websocket_urlpatterns,
]
# Under the prefix at which the project includes `agentsite.app_urls`.
websocket_urlpatterns: list[Any] = [path(reverse("agentsite:home")[1:], URLRouter(sockets))]  # type: ignore[arg-type]

http = Handler()
_refused: Any = re_path(r"", NoSuchSocket.as_asgi())  # type: ignore[arg-type]
application = ProtocolTypeRouter(
    {"http": probes.ahead_of(http), "websocket": URLRouter([*websocket_urlpatterns, _refused])}
)
