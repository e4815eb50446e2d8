"""Serializers and fields that take only what they describe."""

import json
import re
from typing import Any, ClassVar

import pydantic
from django.core.validators import MaxLengthValidator, MinValueValidator
from django.db.models import Model as Table
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import APIException, NotFound
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from runs_app import access
from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelSettings
from runs_app.models import Agent, Environment, LanguageModel, validators
from sessions_app.models import Project
from sessions_app.models.session import LONGEST_END_USER


class Body(serializers.Serializer[Any]):
    """A request's body. It refuses an unknown field, because a misspelt one would otherwise be lost in silence.

    A field takes its bounds from the column of the same name in `table`, as the forms of the pages and the admin do.
    """

    table: ClassVar[type[Table] | None] = None
    component = ""  # Its name in the OpenAPI schema, and so in generated clients. By default the class's.

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for column in self.table._meta.concrete_fields if self.table else ():
            if column.name in fields and not column.is_relation and not column.choices:
                fields[column.name].validators.extend(_bounds(column))
        return fields

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in self.fields]):
            known = f"The fields are: {', '.join(self.fields)}." if self.fields else "This route takes no fields."
            raise serializers.ValidationError({name[:100]: [f"Unknown field. {known}"] for name in unknown[:20]})
        return super().to_internal_value(data)


def _bounds(column: Any) -> list[Any]:
    declared = column.deconstruct()[3].get("validators", [])  # Without the range that the database's type adds.
    # A maximum is left to `full_clean`: the released schema states none, and generated clients would enforce it.
    bounds = [each for each in declared if isinstance(each, MinValueValidator)]
    return [*bounds, MaxLengthValidator(column.max_length)] if column.max_length else bounds


class Query(serializers.Serializer[Any]):
    pass


class _NoSurrogates(ProhibitSurrogateCharactersValidator):
    """Finds them with one search. A loop over the characters of a large input takes half a second."""

    def __call__(self, value: Any) -> None:
        if not value.isascii() and (found := re.search("[\ud800-\udfff]", value)):
            super().__call__(found[0])


class Text(serializers.CharField):
    """A string, kept as it was written."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("trim_whitespace", False)
        super().__init__(**options)
        self.validators = [
            _NoSurrogates() if isinstance(each, ProhibitSurrogateCharactersValidator) else each
            for each in self.validators
        ]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid", input=data)
        return data


class Whole(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str | bool):
            self.fail("invalid")
        return super().to_internal_value(data)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, str | bool):
            self.fail("invalid")
        return super().to_internal_value(data)


class Many(serializers.ListField):
    """Its length is checked first, and it stops at the first bad item: a body has room for millions of them."""

    def run_child_validation(self, data: Any) -> list[Any]:
        if self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        items = []
        for place, item in enumerate(data):
            try:
                items.append(self.child.run_validation(item))
            except serializers.ValidationError as error:
                raise serializers.ValidationError({str(place): error.detail}) from None
        return items


@extend_schema_field({"type": "object"})
class Object(serializers.Field[Any, Any, Any, Any]):
    """A JSON object that every database can hold."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        validators.validate_object(data)
        return dict(data)


class Options(Object):
    """An object whose members are each checked. Describing a million bad ones would take gigabytes."""

    longest = 100_000

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if len(json.dumps(data)) > self.longest:
            raise serializers.ValidationError(f"As JSON it may be {self.longest:,} characters long.")
        return super().to_internal_value(data)


def _without_defaults(shape: type[pydantic.BaseModel]) -> dict[str, Any]:
    """A generated client would send them, and a value that is sent takes the place of the agent's."""
    schema = shape.model_json_schema()
    del schema["title"]  # A generator would name its class by it, and "ModelSettings" is also Model's `settings`.
    for field in schema["properties"].values():
        if (default := field.pop("default")) is not None:
            field["description"] = f"{field.get('description', '')} By default {default}.".strip()
    return schema


@extend_schema_field(_without_defaults(Budget), "Budget")
class BudgetField(Options):
    default_validators = [validators.validate_budget]


@extend_schema_field(_without_defaults(ModelSettings), "Settings")
class SettingsField(Options):
    default_validators = [validators.validate_settings]


class JsonSchema(Options):
    default_validators = [validators.validate_schema]


class EndUserName(Text):
    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "Your own id for a person who has no account here.")
        super().__init__(max_length=LONGEST_END_USER, **options)


class Named(Text):
    """The name of a row of `table`, which becomes that row."""

    table: type[Table]

    def rows(self) -> QuerySet[Any]:
        """Return those that the caller may know of. Any other reads as if it did not exist."""
        return self.table._default_manager.all()

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if (name := super().run_validation(data)) is None:
            return None
        if found := self.rows().filter(name=name).first():
            return found
        raise self.refusal(f"There is no {self.table._meta.verbose_name} named {name[:100]!r}.")

    def refusal(self, message: str) -> APIException:
        return serializers.ValidationError(message)


class ModelName(Named):
    table = LanguageModel


class AgentName(Named):
    table = Agent

    def rows(self) -> QuerySet[Agent]:
        return access.readable_agents(access.owner_of(self.context["caller"]), Agent.objects.all())


class UsableAgentName(AgentName):
    def rows(self) -> QuerySet[Agent]:
        return access.usable_agents(self.context["caller"], Agent.objects.all())


class EnvironmentName(Named):
    table = Environment


class ProjectName(Named):
    table = Project

    def rows(self) -> QuerySet[Project]:
        return access.readable_projects(self.context["caller"])

    def refusal(self, message: str) -> APIException:
        """A project is 404 to all outside it, wherever they name it. To one who reads them all, the name is wrong."""
        return super().refusal(message) if access.may_review(self.context["caller"]) else NotFound(message)


class VersionNumber(Whole):
    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "Pins that version of the agent. Null: whichever is live.")
        super().__init__(min_value=1, max_value=2**31 - 1, **options)
