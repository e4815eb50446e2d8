"""What the views of the REST API and of the other protocols share."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, cast

from django.http import HttpRequest, HttpResponseBase
from rest_framework.permissions import IsAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from agentsite.api import errors
from agentsite.api.parsing import AnyAccept, JsonParser
from agentsite.auth.credentials import BearerAuthentication, Viewer
from agentsite.auth.rate_limits import RequestRate
from runs_app import access, actors


class Endpoint(APIView):
    """A view that takes JSON and a bearer token. It names its own policies, whatever a project's settings say."""

    authentication_classes: Sequence[Any] = [BearerAuthentication]
    permission_classes: Sequence[Any] = [IsAuthenticated]
    throttle_classes = [RequestRate]
    parser_classes: Sequence[Any] = [JsonParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class: Any = AnyAccept
    versioning_class = None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._until_answered:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self._until_answered.enter_context(actors.acting_as(self.caller if request.user.is_authenticated else None))

    def get_exception_handler(self) -> Any:
        return errors.handle

    @property
    def caller(self) -> access.Caller:
        return cast(access.Caller, self.request.user)

    @property
    def viewer(self) -> Viewer:
        if self.request.auth:
            return Viewer.of(self.caller, self.request.auth)
        return Viewer(access.owner_of(self.caller), session_key=self.request.session.session_key or "")
