"""Trying a key before it is saved."""

import asyncio

from asgiref.sync import async_to_sync
from django.core.exceptions import ValidationError

from runs_app import presets
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.models import validators
from runs_app.providers.clients import sdk
from sessions_app.text import clean, clip

TIMEOUT_SECONDS = 15


def list_models(provider: str, base_url: str = "", api_key: str = "") -> list[str]:
    """The ids of the models that the key may use there. Raises ValidationError with the provider's reason."""
    url, api_key = presets.address(provider, base_url.strip()), api_key.strip()
    validators.validate_address(url)
    validators.validate_provider_key(provider, api_key)
    endpoint = ModelEndpoint(provider, provider, "", url, api_key or presets.environment_key(url))
    lister = sdk(provider).list_models

    async def fetch() -> list[str]:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return await lister(endpoint)

    try:
        return sorted({clean(name) for name in async_to_sync(fetch)()})
    except TimeoutError:
        raise ValidationError(f"{url} gave no answer within {TIMEOUT_SECONDS} seconds.") from None
    except ValueError as error:
        raise ValidationError(f"{url}: {clip(clean(endpoint.redact(str(error))), 500)}") from None
    except (AttributeError, TypeError):  # The SDKs hand on whatever was served, such as a web page.
        raise ValidationError(f"{url} answered, but not with a list of models. Is this the API's address?") from None
