"""The OpenAPI schema. Answers are described by the same typed shapes that build them."""

from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Any, ClassVar, TypeVar, get_args, get_origin, get_type_hints, is_typeddict

from drf_spectacular import utils
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentIdentity, resolve_type_hint
from rest_framework import serializers

from agentsite.api.errors import ErrorShape
from agentsite.api.fields import Body

F = TypeVar("F")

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


class PayloadSerializer(serializers.Serializer[Any]):
    """Made by `shown`."""

    shape: ClassVar[Any]
    build: ClassVar[Callable[[Any], Mapping[str, Any]]]

    def to_representation(self, instance: Any) -> Any:
        return type(self).build(instance)


def serializer_for(build: Callable[[Any], Mapping[str, Any]]) -> type[PayloadSerializer]:
    """A serializer for answers, from a function that returns a TypedDict."""
    return _serializer(get_type_hints(build)["return"], build)


def _serializer(shape: Any, build: Any = dict) -> type[PayloadSerializer]:
    return type(
        shape.__name__.removesuffix("Shape"), (PayloadSerializer,), {"shape": shape, "build": build, "__doc__": " "}
    )


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.describe(ErrorShape)}}
            for status, meaning in ERRORS.items():
                operation["responses"].setdefault(status, {"description": meaning, "content": content})
        return operation

    def describe(self, hint: Any) -> Any:
        """drf-spectacular alone would repeat a nested shape without its name, and spell null as OpenAPI 3.0 did."""
        if is_typeddict(hint):
            return self.resolve_serializer(_serializer(hint)(), "response").ref
        if get_origin(hint) is list:
            return {"type": "array", "items": self.describe(*get_args(hint))}
        if get_origin(hint) is UnionType:
            choices = [{"type": "null"} if each is NoneType else self.describe(each) for each in get_args(hint)]
            return {"oneOf": choices}
        return resolve_type_hint(hint)  # type: ignore[no-untyped-call]


def extend_schema(**options: Any) -> Callable[[F], F]:
    """Describe a view's method, as drf-spectacular's decorator does, whatever the project's DEFAULT_SCHEMA_CLASS."""

    def decorate(method: Any) -> Any:
        method.kwargs = {"schema": Schema, **getattr(method, "kwargs", {})}
        return utils.extend_schema(**options)(method)

    return decorate


class _PayloadExtension(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = PayloadSerializer
    match_subclasses = True

    def get_identity(self, auto_schema: AutoSchema, direction: Any) -> Any:
        return ComponentIdentity(self.target.shape)  # type: ignore[no-untyped-call]

    def map_serializer(self, auto_schema: Any, direction: Any) -> Any:
        shape = self.target.shape
        properties = {name: auto_schema.describe(hint) for name, hint in get_type_hints(shape).items()}
        for name, schema in properties.items():
            if name.rpartition("_")[2] == "at":
                schema.get("oneOf", [schema])[0]["format"] = "date-time"
        return {"type": "object", "properties": properties, "required": sorted(shape.__required_keys__)}


class _BodyExtension(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = Body
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Any) -> str:
        return self.target.component or type(self.target).__name__.removesuffix("Body")

    def map_serializer(self, auto_schema: AutoSchema, direction: Any) -> Any:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)  # type: ignore[no-untyped-call]
        schema.pop("description", None)  # It would be the base class's docstring.
        return schema | {"additionalProperties": False}


class _BearerExtension(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "agentsite.auth.credentials.BearerAuthentication"
    name = "bearer"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> Any:
        return {"type": "http", "scheme": "bearer", "description": "From `agentsite token USERNAME`."}
