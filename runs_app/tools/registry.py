"""The tools that agents can name."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints, overload

import docstring_parser
import pydantic
from django.core.exceptions import ImproperlyConfigured
from pydantic.json_schema import GenerateJsonSchema

from runs_app.loop.types import Effect, ToolOptions, ToolSpec
from runs_app.tools.context import ToolContext
from runs_app.user_code.isolation import is_built_in

F = TypeVar("F", bound=Callable[..., Any])
Rule = Literal["never", "once", "always", "other"]
Approval = Rule | Callable[[ToolContext, dict[str, Any]], bool | Awaitable[bool]]

NAME = r"[A-Za-z_][\w-]{0,63}"
APPROVAL_RULES = get_args(Rule)
TOOLS: dict[str, "Tool"] = {}
# Built in since after release 0.1.0, so a site may have its own tool of such a name, which wins.
REPLACEABLE = ("push", "load_skill")


class ToolError(Exception):
    """Raise it to fail a call with just this message."""


class OutcomeUnknown(Exception):
    """Raise it when the call may or may not have taken effect. The call then waits for a person."""


@dataclass(frozen=True)
class Terms:
    """What a tool's effect and approval are for one agent on this worker, where that is not always the same.

    With `pins_files`, an approval covers the workspace as it was when the call began to wait, and the call gets that.
    `contained` says that an isolated run can keep the call to its own files.
    """

    effect: Effect
    always_ask: bool = False
    unavailable: str = ""
    pins_files: bool = False
    contained: bool = False


@dataclass(frozen=True)
class Tool:
    """`bind` makes the function's keyword arguments, or raises ValueError worded for the model.

    `terms` is given the agent's options, and runs on a thread.
    """

    spec: ToolSpec
    function: Callable[..., Any]
    bind: Callable[[dict[str, Any], ToolContext], dict[str, Any]]
    effect: Effect = "unsafe"
    approval: Approval = "never"
    timeout: float = 300
    polls: bool = False
    serial: bool = False
    terms: Callable[[ToolOptions], Terms] | None = None
    may_validate: bool = False  # Whether `bind` can run code that the tool's author wrote.
    takes_context: bool = False
    read_only: bool = False


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *,
    effect: Effect = ...,
    approval: Approval = ...,
    timeout: float = ...,
    polls: bool = ...,
    serial: bool = ...,
    read_only: bool = ...,
    name: str = ...,
    terms: Callable[[ToolOptions], Terms] | None = ...,
) -> Callable[[F], F]: ...
def tool(
    function: F | None = None,
    /,
    *,
    effect: Effect = "unsafe",
    approval: Approval = "never",
    timeout: float = 300,
    polls: bool = False,
    serial: bool = False,
    read_only: bool = False,
    name: str = "",
    terms: Callable[[ToolOptions], Terms] | None = None,
) -> F | Callable[[F], F]:
    """Register a function as a tool. Its signature gives the schema and its docstring the description.

    A turn's `serial` calls run one after another, in their order, so that each sees the changes of those before it.
    A `read_only` tool changes nothing outside, so an evaluation may run it.
    """

    def register(function: F) -> F:
        title = name or function.__name__
        if title in REPLACEABLE and title in TOOLS:
            if is_built_in(function):
                return function
            if is_built_in(TOOLS[title].function):
                del TOOLS[title]
        if fault := _fault(title, function, effect, approval, timeout):
            raise ImproperlyConfigured(f"The tool {title!r} {fault}.")
        flags = {"polls": polls, "serial": serial, "read_only": read_only}
        TOOLS[title] = make(function, title, effect=effect, approval=approval, timeout=timeout, terms=terms, **flags)
        return function

    return register(function) if function else register


def make(function: Callable[..., Any], name: str = "", **options: Any) -> Tool:
    """Describe a function as a tool, without registering it. The options are fields of `Tool`."""
    name = name or function.__name__
    parameters, context_parameter = _read_signature(name, function)
    schema = parameters.model_json_schema(schema_generator=_WithoutTitles)
    schema.pop("title", None)
    spec = ToolSpec(name, inspect.getdoc(function) or "", schema)
    _describe_parameters(schema, spec.description)
    bind = partial(_bind, parameters, context_parameter)
    fields = parameters.model_fields.values()
    custom = any(field.metadata or field.default_factory or not _is_plain(field.annotation) for field in fields)
    return Tool(spec, function, bind, may_validate=custom, takes_context=context_parameter is not None, **options)


def _bind(
    parameters: type[pydantic.BaseModel], context_parameter: str | None, arguments: dict[str, Any], context: ToolContext
) -> dict[str, Any]:
    try:
        values = parameters.model_validate_json(json.dumps(arguments))
    except pydantic.ValidationError as error:
        raise ValueError("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())) from None
    bound = {str(field.alias): getattr(values, name) for name, field in parameters.model_fields.items()}
    return bound | {context_parameter: context} if context_parameter else bound


def _is_plain(hint: Any) -> bool:
    plain = (str, int, float, bool, NoneType, list, dict, Any, Union, UnionType)
    return (get_origin(hint) or hint) in plain and all(map(_is_plain, get_args(hint)))


def _describe_parameters(schema: dict[str, Any], docstring: str) -> None:
    """Give each parameter the description that a docstring in Google's, NumPy's or Sphinx's style has for it."""
    with suppress(docstring_parser.ParseError, IndexError):  # It raises the second for some stray colons.
        for parameter in docstring_parser.parse(docstring).params:
            if parameter.description and parameter.arg_name in schema["properties"]:
                schema["properties"][parameter.arg_name].setdefault("description", parameter.description)


def _fault(name: str, function: Callable[..., Any], effect: str, approval: Approval, timeout: float) -> str | None:
    kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
    if not re.fullmatch(NAME, name, re.ASCII):
        return "needs a name of at most 64 ASCII letters, digits, _ and -"
    if name in TOOLS:
        return f"is already registered by {TOOLS[name].function.__module__}"
    if effect not in get_args(Effect):
        return f"has the effect {effect!r}; choose from {', '.join(get_args(Effect))}"
    if not callable(approval) and approval not in APPROVAL_RULES:
        return f"has the approval {approval!r}; give a function or one of {', '.join(APPROVAL_RULES)}"
    if effect == "transactional" and inspect.iscoroutinefunction(function):
        return "is transactional, so it must be sync"
    if not timeout > 0:
        return "needs a timeout above zero"
    if kinds - {inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY}:
        return "may have only parameters that can be passed by name"
    return None


def _read_signature(name: str, function: Callable[..., Any]) -> tuple[type[pydantic.BaseModel], str | None]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    context_parameter = None
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if hints.get(parameter.name) is ToolContext or (parameter.name == "ctx" and "ctx" not in hints):
            context_parameter = parameter.name
            continue
        # Under an alias, a parameter may be called "json", "schema" or "copy" like the attributes of a BaseModel.
        annotation = Annotated[hints.get(parameter.name, Any), pydantic.Field(alias=parameter.name)]  # type: ignore[valid-type]
        fields[f"field_{place}"] = (annotation, ... if parameter.default is parameter.empty else parameter.default)
    return pydantic.create_model(name, __config__=pydantic.ConfigDict(extra="forbid"), **fields), context_parameter


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
