from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import re_path

from agentsite.api.socket import SessionSocket
from agentsite.dashboard import urls as dashboard
from agentsite.monitoring import probes
from agentsite.serving.handler import Handler
from agentsite.sockets import FeedConsumer


class NoSuchSocket(FeedConsumer):
    def admits(self) -> bool:
        return False


sockets: list[Any] = [
    re_path(r"^ws/v1/sessions/(?P<session_id>\w+)/$", SessionSocket.as_asgi()),  # type: ignore[arg-type]
    *dashboard.websocket_urlpatterns,
    re_path(r"", NoSuchSocket.as_asgi()),  # type: ignore[arg-type]
]

http = Handler()
application = ProtocolTypeRouter({"http": probes.ahead_of(http), "websocket": URLRouter(sockets)})
