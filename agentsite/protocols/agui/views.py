"""/agui/AGENT/"""

from django.http import HttpResponseBase
from rest_framework.request import Request

from agentsite.api import streams
from agentsite.auth import rate_limits
from agentsite.protocols import waiting
from agentsite.protocols.agui import accepting, inputs, streaming
from agentsite.protocols.base import ProtocolView
from sessions_app.text import clean


class RunAgent(ProtocolView):
    def post(self, request: Request, name: str) -> HttpResponseBase:
        agent = self.agents().get(name=clean(name))
        asked = inputs.parse(request.data)
        rate_limits.require_stream_room(self.caller)
        if (accepted := accepting.accept(self.caller, agent, asked)) is None:
            return streams.respond_with_events(self.caller, streaming.nothing(asked))
        url = waiting.link(request, accepted.thread.session.id)
        return streams.respond_with_events(self.caller, streaming.Stream(self.viewer, asked, accepted, url).events())
