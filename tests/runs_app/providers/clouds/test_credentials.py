"""Testing a key, the machine's own identity, and an SDK that is missing."""

import pytest
from django.core.exceptions import ValidationError

from runs_app import presets
from runs_app.models import LanguageModel
from runs_app.providers.discovery import list_models
from tests.runs_app.providers.clouds import azure, bedrock, vertex
from tests.support.model_server import LISTED_MODELS
from tests.support.scripts import script


@pytest.mark.parametrize("query", ["", "?api-version=2024-10-21"])
def test_an_azure_key_is_tested(clouds, query):
    assert list_models("azure", clouds.azure.url + query, azure.KEY) == list(LISTED_MODELS)


@pytest.mark.parametrize("key", [bedrock.KEY, f"{bedrock.ACCESS_ID}:{bedrock.SECRET}"])
def test_bedrock_lists_models_and_inference_profiles(clouds, key):
    assert list_models("bedrock", clouds.bedrock.url, key) == ["amazon.nova-lite-v1:0", bedrock.MODEL]


def test_vertex_lists_gemini_to_an_account_and_tries_a_key(clouds):
    assert list_models("vertex", clouds.vertex.url, clouds.vertex.account()) == ["gemini-scripted"]
    assert list_models("vertex", clouds.vertex.url, vertex.KEY) == [presets.PRESETS["vertex"].usual_model]


@pytest.mark.parametrize(
    ("provider", "key", "cause"),
    [
        ("azure", "wrong-key-1", "invalid subscription key"),
        ("bedrock", "wrong-key-1", "API Key is valid"),
        ("bedrock", f"{bedrock.ACCESS_ID}:wrong", "signature"),
        ("vertex", "wrong-key-1", "invalid authentication"),
        ("vertex", '{"type": "service_', "not JSON"),
        ("vertex", '{"installed": {}}', "lacks client_email"),
    ],
)
def test_a_bad_key_gives_the_cause(clouds, provider, key, cause):
    with pytest.raises(ValidationError, match=cause):
        list_models(provider, getattr(clouds, provider).url, key)


def test_the_machines_identity_goes_to_the_providers_own_address_only(make_site, clouds, tmp_path):
    (account := tmp_path / "account.json").write_text(clouds.vertex.account())
    site = make_site(
        AWS_ACCESS_KEY_ID=bedrock.ACCESS_ID,
        AWS_SECRET_ACCESS_KEY=bedrock.SECRET,
        AWS_ENDPOINT_URL_BEDROCK_RUNTIME=clouds.bedrock.url,
        AZURE_OPENAI_API_KEY=azure.KEY,
        AZURE_OPENAI_ENDPOINT=clouds.azure.url,
        GOOGLE_APPLICATION_CREDENTIALS=str(account),
        GOOGLE_VERTEX_BASE_URL=clouds.vertex.url,
    )
    for provider, model_id in {
        "azure": azure.DEPLOYMENT,
        "bedrock": bedrock.MODEL,
        "vertex": "gemini-3.8-flash",
    }.items():
        other = getattr(clouds, provider).url.replace("127.0.0.1", "localhost")
        for address, reason in ((None, "answered"), (other, "auth_error")):
            model = site.new_model(provider, model_id=model_id, base_url=address, api_key=None)
            run = site.api.ask(site.api.new_session(model=model), script("Hi"))
            assert run["end_reason"] == reason, (provider, run["detail"])


def test_a_missing_sdk_names_its_extra(monkeypatch, clouds):
    monkeypatch.setattr(presets, "find_spec", lambda module: None)
    with pytest.raises(ValidationError, match=r"pip install .*agentsite\[bedrock\]"):
        list_models("bedrock", clouds.bedrock.url, bedrock.KEY)
    with pytest.raises(ValidationError, match=r"agentsite\[bedrock\]"):
        LanguageModel(provider="bedrock", model_id=bedrock.MODEL, base_url=clouds.bedrock.url).clean()
