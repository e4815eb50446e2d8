import json
from typing import Any
from urllib.parse import urlsplit

import pydantic
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, RegexValidator

from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelSettings
from runs_app.schemas import checks
from sessions_app.text import clean_json

MAX_KEY_LENGTH = 10_000
MAX_SCHEMA_LENGTH = 100_000
MAX_SCHEMAS_LENGTH = 300_000

validate_name = RegexValidator(
    r"\A\w[\w .:@+()-]*\Z", "Start with a letter or a digit, and go on with those, spaces and . : @ + ( ) - _"
)
validate_key = RegexValidator(r"\A[!-~]*\Z", "A key holds only ASCII letters, digits and signs, and no spaces.")


def validate_provider_key(provider: str, key: str) -> None:
    """A key that an HTTP header can carry, or for Vertex AI the JSON of a service account."""
    MaxLengthValidator(MAX_KEY_LENGTH)(key)
    if provider != "vertex" or not key.startswith("{"):
        return validate_key(key)
    try:
        account = json.loads(key)
    except (ValueError, RecursionError):
        raise ValidationError("That is not JSON. Paste the whole of the service account's file.") from None
    if missing := [name for name in ("client_email", "private_key", "token_uri") if not account.get(name)]:
        raise ValidationError(f"That is not a service account's file: it lacks {', '.join(missing)}.")
    return None


def validate_address(url: str) -> None:
    """Unlike Django's URLValidator it takes a bare host name, which is how containers reach each other."""
    try:
        parts = urlsplit(url)
        fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if not fits or not url.isprintable() or " " in url:
        raise ValidationError("Give an http or https address, such as http://localhost:11434/v1.")
    if parts.username or parts.password:
        raise ValidationError("Leave credentials out of the address: it is shown to users.")


def validate_budget(value: Any) -> None:
    validate_by(Budget, value)


def validate_settings(value: Any) -> None:
    validate_by(ModelSettings, value)


def validate_schema(value: Any) -> None:
    """A JSON Schema that needs nothing from elsewhere. It may take seconds, so call it before any transaction."""
    validate_object(value)
    if _length(value) > MAX_SCHEMA_LENGTH:
        raise ValidationError(f"The schema is too large: it may have {MAX_SCHEMA_LENGTH:,} characters.")
    if faults := checks.schema_faults(value):
        raise ValidationError(f"The schema is not valid: {faults}.")


def validate_schemas_size(schemas: list[Any]) -> None:
    """The schemas of one request, which are all checked before it is answered and all sent with each turn."""
    validate_object({"schemas": schemas})
    if _length(schemas) > MAX_SCHEMAS_LENGTH:
        raise ValidationError(f"The schemas are too large: together they may have {MAX_SCHEMAS_LENGTH:,} characters.")


def validate_object(value: Any) -> None:
    """A JSON object that every database can hold."""
    if not isinstance(value, dict):
        raise ValidationError("Give a JSON object.")
    try:
        if clean_json(value) != value:
            raise ValueError("a string holds NUL or half a surrogate pair")
    except ValueError as error:
        raise ValidationError(f"It cannot be stored: {error}.") from None


def validate_by(shape: type[pydantic.BaseModel], value: Any) -> None:
    validate_object(value)
    try:
        shape.model_validate(value)
    except pydantic.ValidationError as error:
        unknown = f"not one of {', '.join(shape.model_fields)}"
        causes = {e["loc"][0]: unknown if e["type"] == "extra_forbidden" else e["msg"] for e in error.errors()}
        raise ValidationError([f"{name}: {cause}." for name, cause in causes.items()]) from None


def _length(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
