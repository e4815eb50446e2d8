import base64
import json
from types import SimpleNamespace

import pytest

from tests.runs_app.builtin_tools.steps import PNG, upload
from tests.runs_app.providers.clouds import azure, bedrock, vertex
from tests.support.probes import Probe
from tests.support.scripts import call, calls, fail, hold, invocation, say, script

pytestmark = [pytest.mark.slow, pytest.mark.any_database]

PROJECT = f"/v1/projects/{vertex.PROJECT}/locations/europe-west1"
SIGNING = f"{bedrock.ACCESS_ID}:{bedrock.SECRET}"
WAYS = {
    "azure-responses": ("azure", "", azure.DEPLOYMENT, azure.KEY),
    "azure-chat": ("azure", "/openai/v1/chat/completions", azure.DEPLOYMENT, azure.KEY),
    "bedrock": ("bedrock", "", bedrock.MODEL, SIGNING),
    "vertex-gemini": ("vertex", PROJECT, "gemini-3.8-flash", None),
    "vertex-claude": ("vertex", PROJECT, "claude-sonnet-4-5@20250929", None),
}


@pytest.fixture
def connect(site, clouds):
    """Adds a model in a cloud. Without a key it gets Vertex AI's service account."""

    def connect(provider, path, model_id, key, **fields):
        cloud = getattr(clouds, provider)
        fields |= {"base_url": cloud.url + path, "model_id": model_id, "api_key": key or cloud.account()}
        prices = {"input_price": 1, "output_price": 2, "cached_input_price": 0.1}
        return SimpleNamespace(name=site.new_model(provider, **fields, **prices), asked=cloud.asked)

    return connect


@pytest.fixture(params=WAYS)
def model(request, connect):
    return connect(*WAYS[request.param])


def test_text_streams_and_cancel_closes_the_request(api, session, model, model_server, probe):
    run = api.send(session, text := script(say("Half ", hold(probe), "never sent")), model=model.name)
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
    assert api.cancel(run)["status"] == "cancelled"
    assert api.texts(session, "assistant") == ["Half "]
    model_server.wait_closed(text)
    assert api.ask(session, script("Again."), model=model.name)["output"] == "Again."


def test_tools_are_called_and_reasoning_goes_back(api, session, model):
    both = calls(invocation("add", {"a": 1, "b": 2}), invocation("echo", {"text": ""}), think="Two calls.")
    run = api.ask(session, text := script(both, call("explode"), "It is 3."), model=model.name)
    assert run["output"] == "It is 3.", run
    assert sorted(made["status"] for made in api.tool_calls(run)) == ["failed", "succeeded", "succeeded"]
    assert len(model.asked(text)) == 3


def test_a_run_switches_to_it_and_away_from_it(api, model):
    for first, second in (("responses", model.name), (model.name, "claude")):
        session, gate = api.new_session(model=first), Probe()
        step = calls(invocation("add", {"a": 1, "b": 2}), think="Adding.", wait=gate)
        run = api.send(session, script(step, "It is 3."))
        gate.wait_reached()
        api.patch(f"sessions/{session['id']}/", model=second)
        gate.open()
        assert api.wait_for(run)["output"] == "It is 3."
        assert [turn["model"] for turn in api.turns(session)] == [first, second]


def test_an_image_reaches_the_model(api, session, model, model_server):
    upload(api, session, "cat.png", PNG)
    run = api.ask(session, text := script("A cat."), model=model.name, attachments=["cat.png"])
    assert run["output"] == "A cat."
    sent = json.dumps(model_server.requests(text)[0]["body"])
    assert "image/png" in sent
    assert any(encode(PNG).decode() in sent for encode in (base64.b64encode, base64.urlsafe_b64encode))


def test_usage_is_counted_and_cached_tokens_cost_less(api, session, model):
    usage = api.ask(session, script(say("Hi", usage=[1000, 50], cached=800)), model=model.name)["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (1000, 50)
    assert usage["cost"] == pytest.approx((200 + 800 * 0.1 + 50 * 2) / 1e6)


@pytest.mark.parametrize("way", ["bedrock", "vertex-claude"])
def test_claude_is_asked_to_cache_up_to_the_last_message(api, session, connect, model_server, way):
    api.ask(session, text := script(call("add", a=1, b=2), "It is 3."), model=connect(*WAYS[way]).name)
    body = model_server.requests(text)[-1]["body"]
    assert "cache_control" in body or "cache_control" in json.dumps(body["messages"][-1])


def test_azure_is_asked_to_keep_nothing(api, session, connect):
    model = connect(*WAYS["azure-responses"])
    api.ask(session, text := script("Hi"), model=model.name)
    assert model.asked(text)[0].body["store"] is False


@pytest.mark.parametrize("failure", [fail(429, "Hi", times=1), say("Hi", cut="clean", times=1)], ids=["429", "cut"])
def test_a_passing_failure_is_retried(api, session, model, failure):
    run = api.ask(session, text := script(failure), model=model.name)
    assert run["output"] == "Hi"
    assert len(model.asked(text)) == 2


@pytest.mark.parametrize(
    ("address", "protocol", "path"),
    [
        ("/openai/v1/", None, "/openai/v1/responses"),
        ("", "chat", "/openai/v1/chat/completions"),
        ("/openai/v1?api-version=preview", None, "/openai/v1/responses"),
        ("/?api-version=2025-04-01-preview", None, "/openai/responses"),
        ("/openai/responses?api-version=2025-04-01-preview", None, "/openai/responses"),
        ("?api-version=2024-10-21", "chat", "/openai/deployments/{}/chat/completions"),
        ("/openai/deployments/{}?api-version=2024-10-21", None, "/openai/deployments/{}/chat/completions"),
        (
            "/openai/deployments/{}/chat/completions?api-version=2024-10-21",
            None,
            "/openai/deployments/{}/chat/completions",
        ),
    ],
)
def test_an_azure_address_works_as_the_portal_shows_it(api, session, connect, address, protocol, path):
    model = connect("azure", address.format(azure.DEPLOYMENT), azure.DEPLOYMENT, azure.KEY, protocol=protocol)
    run = api.ask(session, text := script("Hi"), model=model.name)
    assert run["output"] == "Hi"
    [seen] = model.asked(text)
    assert seen.path == path.format(azure.DEPLOYMENT)
    assert seen.query.get("api-version", "") == address.partition("=")[2]


@pytest.mark.parametrize(
    "way",
    [
        ("bedrock", "", bedrock.MODEL, bedrock.KEY),
        ("vertex", "", "gemini-3.8-flash", vertex.KEY),
        ("vertex", PROJECT, "gemini-3.8-flash", vertex.KEY),
        ("vertex", "", "gemini-3.8-flash", None),
    ],
    ids=["bedrock key", "vertex key", "vertex key and project", "project of the account"],
)
def test_the_other_kinds_of_credentials_work(api, session, connect, way):
    run = api.ask(session, script("Hi"), model=connect(*way).name)
    assert run["output"] == "Hi", run


@pytest.mark.parametrize(
    ("way", "key", "cause"),
    [
        ("azure-responses", "wrong-key-1", "invalid subscription key"),
        ("bedrock", "wrong-key-1", "API Key is valid"),
        ("bedrock", "AKIAWRONGWRONGWRONG1:wrong", "security token"),
        ("vertex-gemini", "wrong-key-1", "invalid authentication"),
        ("vertex-gemini", None, "Invalid JWT Signature"),
        ("vertex-claude", None, "Invalid JWT Signature"),
        ("vertex-claude", vertex.KEY, "takes no API key"),
    ],
)
def test_refused_credentials_say_why_and_mark_the_model(api, session, connect, clouds, way, key, cause):
    model = connect(*WAYS[way][:3], key or clouds.vertex.account(vertex.new_key()))
    run = api.ask(session, "Hi", model=model.name, budget={"retry_seconds": 2})
    assert (run["end_reason"], cause in run["detail"]) == ("auth_error", True), run["detail"]
    assert api.get(f"models/{model.name}/")["key_refused"]


def test_a_mistyped_bedrock_model_fails_with_bedrocks_own_words(api, session, connect):
    run = api.ask(session, "Hi", model=connect("bedrock", "", "claude-typo", SIGNING).name)
    assert run["detail"].endswith("answered 400: The provided model identifier is invalid.")
