"""Reads an address as people paste it: with a query, with the route at its end, or as a cloud's console shows it."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, urlsplit

from runs_app.loop.endpoints import ModelEndpoint

_ROUTES = {"/chat/completions": "chat", "/responses": "responses"}
_AZURE_PATH = re.compile(r"(?P<host>\w+://[^/]+)|(?P<root>.+)/openai(?P<deployment>/deployments/[^/]+)?")
_AZURE_HOSTS = ("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com")


@dataclass(frozen=True)
class Address:
    """`url` is what routes are appended to. `protocol` is empty where the provider's usual one holds."""

    url: str
    query: dict[str, str]
    protocol: str = ""
    chosen: bool = False  # The protocol was named, by the model or by the route in its address.
    azure: bool = False


def split(url: str) -> Address:
    """The SDKs append a route to the whole address, and so to its query."""
    parts = urlsplit(url)
    return Address(f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}", dict(parse_qsl(parts.query)))


def for_openai(endpoint: ModelEndpoint) -> Address:
    address = split(endpoint.base_url)
    route = next((route for route in _ROUTES if address.url.endswith(route)), "")
    protocol = endpoint.protocol or _ROUTES.get(route, "")
    address = Address(address.url.removesuffix(route), address.query, protocol, chosen=bool(protocol))
    if endpoint.provider == "azure" or "api-version" in address.query or is_at(address.url, *_AZURE_HOSTS):
        return _for_azure(address, endpoint)
    return address


def is_at(url: str, *domains: str) -> bool:
    """Whether the address's host is one of these domains, or lies under one."""
    return f".{urlsplit(url).hostname}".endswith(tuple(f".{domain}" for domain in domains))


def _for_azure(address: Address, endpoint: ModelEndpoint) -> Address:
    """Azure has /openai/v1 for both protocols. With a dated version it has /openai, and chat under each deployment."""
    found = _AZURE_PATH.fullmatch(address.url)
    deployment = found and found["deployment"]
    usual = "responses" if endpoint.provider in ("azure", "openai") and not deployment else "chat"
    address = replace(address, protocol=address.protocol or usual, azure=True)
    if not found:
        return address
    if not address.query.get("api-version", "")[:1].isdigit():
        path = "/v1"
    elif address.protocol == "chat" and endpoint.model_id:
        path = deployment or f"/deployments/{quote(endpoint.model_id, safe='')}"
    else:
        path = ""
    return replace(address, url=f"{found['host'] or found['root']}/openai{path}")
