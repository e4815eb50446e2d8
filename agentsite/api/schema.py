"""The OpenAPI schema. Answers are described by the same typed shapes that build them."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, get_type_hints

from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import resolve_type_hint
from rest_framework import serializers

from agentsite.api.errors import ErrorShape
from agentsite.api.fields import Body

ERRORS = {
    "400": "Bad input",
    "401": "Not signed in",
    "403": "Not allowed",
    "404": "Not found, or another user's",
    "409": "Wrong state",
    "413": "Too large",
    "415": "The body is not marked as JSON",
    "429": "Too many",
    "503": "The database is unavailable",
}


class Shown(serializers.Serializer[Any]):
    """Made by `shown`."""

    shape: ClassVar[Any]
    build: ClassVar[Callable[[Any], Mapping[str, Any]]]

    def to_representation(self, instance: Any) -> Any:
        return type(self).build(instance)


def shown(build: Callable[[Any], Mapping[str, Any]]) -> type[Shown]:
    """A serializer for answers, from a function that returns a TypedDict."""
    shape = get_type_hints(build)["return"]
    return type(shape.__name__.removesuffix("Shape"), (Shown,), {"shape": shape, "build": build, "__doc__": " "})


def _error(body: ErrorShape) -> ErrorShape:
    return body


_Error = shown(_error)


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.resolve_serializer(_Error(), "response").ref}}
            for status, meaning in ERRORS.items():
                operation["responses"].setdefault(status, {"description": meaning, "content": content})
        return operation


class _ShownExtension(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = Shown
    match_subclasses = True

    def map_serializer(self, auto_schema: AutoSchema, direction: Any) -> Any:
        return resolve_type_hint(self.target.shape)  # type: ignore[no-untyped-call]


class _BodyExtension(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = Body
    match_subclasses = True

    def map_serializer(self, auto_schema: AutoSchema, direction: Any) -> Any:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)  # type: ignore[no-untyped-call]
        return schema | {"additionalProperties": False}


class _BearerExtension(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "agentsite.credentials.BearerAuthentication"
    name = "bearer"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> Any:
        return {"type": "http", "scheme": "bearer", "description": "From `agentsite token USERNAME`."}
