"""The routes under /openai/v1/."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api import streams
from agentsite.auth import rate_limits
from agentsite.http.deferred import defer
from agentsite.models import Exchange, StoredResponse
from agentsite.protocols import waiting
from agentsite.protocols.base import ProtocolView
from agentsite.protocols.histories import Item
from agentsite.protocols.openai import chat_output, errors, exchanges, matching, responses_output
from agentsite.protocols.openai.answers import Answer
from agentsite.protocols.openai.chat_request import ChatBody
from agentsite.protocols.openai.parameters import Body, Json
from agentsite.protocols.openai.responses_request import ResponseBody
from runs_app import access, audit
from runs_app.actions import runs
from runs_app.models import Agent
from sessions_app.changes import writing
from sessions_app.text import clean, clean_json


class View(ProtocolView):
    """`params` are the protocol's names for the fields that the actions' errors name."""

    params: Mapping[str, str] = {}

    def get_exception_handler(self) -> Any:
        return errors.handle

    def agent(self, name: str) -> Agent:
        if agent := self.agents().filter(name=clean(name)).first():
            return agent
        if isinstance(self.caller, access.EndUser) and self.request.method == "POST" and name not in self.caller.agents:
            raise PermissionDenied(f"This token is not for the agent {name[:100]}.")
        raise errors.Failure(404, "model_not_found", f"There is no agent named {clean(name[:100])!r}.", "model")

    def data(self) -> Json:
        try:
            return dict(clean_json(self.request.data))
        except ValueError as error:
            raise errors.Failure(400, "invalid_value", f"The body cannot be read: {error}.") from None

    def submission(
        self, body: Body, items: list[Item], options: runs.RunRequest, previous: Exchange | None = None
    ) -> exchanges.Submission:
        if len(key := self.request.headers.get("Idempotency-Key", "")) > 255:
            raise errors.invalid("Idempotency-Key", "It may be 255 characters long.")
        is_retry = self.request.headers.get("x-stainless-retry-count", "0") != "0"
        asked = (self.caller, self.agent(body.model), items, options, body.end_user, body.metadata)
        return exchanges.Submission(*asked, previous, clean(key), is_retry)

    def answer(self, exchange: Exchange) -> Answer:
        self.headers |= {"Agentsite-Session": exchange.session_id, "Agentsite-Run": exchange.run_id}
        return Answer(self.viewer, exchange, waiting.link(self.request, exchange.session_id))

    def stream(self, events: AsyncGenerator[str]) -> HttpResponseBase:
        return streams.respond_with_events(self.caller, events)


class Unknown(View):
    authentication_classes = ()
    permission_classes = [AllowAny]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise errors.Failure(404, "unknown_url", f"There is no such route: {request.method} {clean(request.path)}")


class Models(View):
    def get(self, request: Request, name: str = "") -> Response:
        if name:
            return Response(_model(self.agent(name)))
        return Response({"object": "list", "data": [_model(agent) for agent in self.agents().order_by("name")]})


class ChatCompletions(View):
    params = {"input": "messages", "attachments": "messages", "client_tools": "tools"}
    params |= {"output_schema": "response_format", "thinking": "reasoning_effort", "stop_sequences": "stop"}

    def post(self, request: Request) -> HttpResponseBase:
        body = ChatBody.read_request(self.data())
        conversation = body.conversation()
        asked = self.submission(body, conversation.items, body.options(conversation))
        rate_limits.require_stream_room(self.caller)
        answer = self.answer(exchanges.submit(asked))
        if body.stream:
            return self.stream(chat_output.chunks(answer, body.model, body.stream_options.get("include_usage") is True))
        return _after_waiting(request, answer, partial(chat_output.completion, answer, body.model))


class ResponsesView(View):
    def stored(self, response_id: str, param: str | None = None) -> Exchange:
        rows = exchanges.own(self.caller).select_related("response").filter(response__isnull=False)
        prefix, _, exchange_id = clean(response_id).partition("_")
        if f"{prefix}_" == responses_output.PREFIX and (exchange := rows.filter(id=exchange_id).first()):
            return exchange
        code = "previous_response_not_found" if param else "not_found"
        raise errors.Failure(404, code, f"There is no response with the id {clean(response_id[:100])!r}.", param)


class Responses(ResponsesView):
    params = {"attachments": "input", "client_tools": "tools", "output_schema": "text.format"}
    params |= {"thinking": "reasoning.effort", "max_tokens": "max_output_tokens"}

    def post(self, request: Request) -> HttpResponseBase:
        body = ResponseBody.read_request(self.data())
        conversation, previous = body.conversation(self.caller), None
        if body.previous_response_id:
            previous = self.stored(body.previous_response_id, "previous_response_id")
            # System and developer messages are part of the conversation, unlike `instructions`.
            earlier = previous.response.parameters["system_messages"]
            conversation.instructions = list(dict.fromkeys([*earlier, *conversation.instructions]))
        asked, parameters = (
            self.submission(body, conversation.items, body.options(conversation), previous),
            body.repeated(),
        )
        if body.stream or not body.background:
            rate_limits.require_stream_room(self.caller)
        with writing():
            exchange = exchanges.submit(asked)
            if body.store:
                kept = {"repeated": parameters, "system_messages": conversation.instructions}
                StoredResponse.objects.get_or_create(exchange=exchange, defaults={"parameters": kept})
        answer = self.answer(exchange)
        if body.stream:
            return self.stream(responses_output.events(answer, parameters))
        if body.background:
            return Response(responses_output.response(answer, parameters))
        return _after_waiting(request, answer, partial(responses_output.finished, answer, parameters))


class OneResponse(ResponsesView):
    def get(self, request: Request, response_id: str) -> HttpResponseBase:
        exchange = self.stored(response_id)
        answer, parameters = self.answer(exchange), exchange.response.parameters["repeated"]
        if "starting_after" in request.query_params:
            raise errors.unsupported("starting_after", "A stream starts again from its first event.")
        if request.query_params.get("stream") == "true":
            return self.stream(responses_output.events(answer, parameters))
        answer.read()
        return Response(responses_output.response(answer, parameters))

    def delete(self, request: Request, response_id: str) -> Response:
        """Forget the response's id. Its messages stay in the session, where other responses build on them."""
        with writing():
            if StoredResponse.objects.filter(exchange=(exchange := self.stored(response_id))).delete()[0]:
                audit.record("response.deleted", response_id, {"session": exchange.session_id})
        return Response({"id": response_id, "object": "response", "deleted": True})


class Cancellation(ResponsesView):
    def post(self, request: Request, response_id: str) -> Response:
        if not matching.successor(exchange := self.stored(response_id)):  # Or else the run is a later response's.
            exchange.run = runs.cancel_one(exchange.run_id)
        answer = self.answer(exchange)
        answer.read()
        return Response(responses_output.response(answer, exchange.response.parameters["repeated"]))


def _model(agent: Agent) -> Json:
    return {"id": agent.name, "object": "model", "created": int(agent.created_at.timestamp()), "owned_by": "agentsite"}


def _after_waiting(request: Request, answer: Answer, render: Callable[[], Json]) -> HttpResponseBase:
    async def make() -> HttpResponse:
        with rate_limits.open_stream(answer.viewer.caller):
            async with aclosing(answer.follow()) as batches:
                async for _ in batches:
                    pass
        try:
            return JsonResponse(render())
        except errors.Failure as failure:
            return failure.response()

    return defer(request, make)
