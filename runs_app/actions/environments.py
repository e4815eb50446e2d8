"""Actions on the environments of agents' shells."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError

from runs_app import audit
from runs_app.models import Agent, Environment
from sessions_app.errors import Conflict


def save(environment: Environment, secrets: Mapping[str, Any] | None = None) -> Environment:
    """Create or change an environment. Of its secrets, those left out are kept, and those given as None are removed."""
    environment.full_clean()
    environment.set_secrets(secrets or {})
    try:
        with audit.saving("environment", environment):
            environment.save()
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
    return environment


def delete(environment: Environment) -> None:
    try:
        with audit.deleting("environment", environment):
            if users := agents_using(environment):
                raise Conflict("in_use", f"{environment.name} is in use by: {', '.join(users)}.")
            environment.delete()
    except IntegrityError:
        raise Conflict("in_use", f"An agent has just begun to use {environment.name}.") from None


def agents_using(environment: Environment) -> list[str]:
    return list(Agent.objects.filter(environment=environment).order_by("name").values_list("name", flat=True))
