"""From an agent's environment to the conditions of its commands."""

import re
from contextlib import suppress
from dataclasses import replace

from runs_app.loop.types import ToolOptions
from runs_app.models import Environment
from runs_app.sandbox import bubblewrap
from runs_app.sandbox.masking import Secrets
from runs_app.sandbox.running import Conditions
from runs_app.tools import ToolError, storage


def mask(environment_id: int, text: str) -> str:
    """Hide an environment's secrets in any tool's result, since a command may have written one to a file."""
    environment = storage.query(Environment.objects.filter(id=environment_id).first)
    with suppress(ValueError):  # Then no command gets them either.
        return Secrets(environment.decrypted_secrets().values() if environment else ()).mask(text)
    return text


def load(options: ToolOptions) -> tuple[Environment | None, Conditions]:
    """Raises ToolError if the environment is gone, or its secrets cannot be read."""
    if options.environment is None:
        return None, Conditions(options.network)
    environment = storage.query(Environment.objects.filter(id=options.environment).first)
    if environment is None:
        raise ToolError("The command did not run: the agent's environment was deleted after the call was made.")
    try:
        secrets = environment.decrypted_secrets()
    except ValueError as error:
        message = f"The command did not run. A secret of the environment {environment.name} cannot be read: {error}."
        raise ToolError(message) from None
    variables = environment.variables | secrets
    if "PATH" in variables:
        default = bubblewrap.environment()["PATH"]
        variables["PATH"] = re.sub(r"\$PATH\b|\$\{PATH\}", lambda _: default, variables["PATH"])
    # A call that was judged safe to repeat gets no hosts that have been allowed since.
    hosts = environment.allowed_hosts if options.allowed_hosts else ()
    network = options.network and not hosts
    return environment, Conditions(network, hosts, variables, Secrets(secrets.values()), with_cache=True)


def isolate(environment: Environment | None, conditions: Conditions) -> Conditions:
    """Return the conditions of an isolated run's commands: no network and no secrets, which are still masked."""
    secret = environment.encrypted_secrets if environment else ()
    variables = {name: value for name, value in conditions.variables.items() if name not in secret}
    return replace(conditions, network=False, hosts=(), variables=variables)
