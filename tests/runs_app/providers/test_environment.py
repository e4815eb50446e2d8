"""These also pin our use of the SDKs' private `_custom_headers`: they fail if its name or meaning changes."""

import pytest

from runs_app.presets import PRESETS

pytestmark = pytest.mark.anyio

PRIVATE = {
    "ANTHROPIC_API_KEY": "private",
    "ANTHROPIC_AUTH_TOKEN": "private",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: private\nAuthorization: Bearer private",
    "GOOGLE_API_KEY": "private",
    "GOOGLE_CLOUD_PROJECT": "private",
    "OPENAI_ADMIN_KEY": "private",
    "OPENAI_API_KEY": "private",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: private\nAuthorization: Bearer private",
    "OPENAI_ORG_ID": "private",
    "OPENAI_PROJECT_ID": "private",
}


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name, value in PRIVATE.items():
        monkeypatch.setenv(name, value)


# clouds/test_credentials.py has the same for Bedrock and Vertex AI.
@pytest.mark.parametrize("provider", sorted(PRESETS.keys() - {"local", "bedrock", "vertex"}))
async def test_another_address_gets_the_models_key_and_nothing_of_the_environment(replay, provider):
    await replay.ask(provider, settings={"temperature": 0.5})
    values = replay.requests[0].headers.values()
    assert {"key", "Bearer key"} & set(values)
    assert "private" not in str(values)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_the_providers_own_address_gets_its_headers(replay, monkeypatch, provider):
    monkeypatch.setenv(PRESETS[provider].url_variable, replay.url)
    await replay.ask(provider)
    assert replay.requests[0].headers["X-Gateway"] == "private"
