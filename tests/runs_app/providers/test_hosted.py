"""Each hosted provider's protocol, through a whole site. clouds/ has the same for Azure, Bedrock and Vertex AI."""

import base64
import json

import pytest

from tests.runs_app.builtin_tools.steps import upload
from tests.runs_app.tools.samples import picture
from tests.support.probes import Probe, unique
from tests.support.scripts import call, calls, hold, invocation, say, script

WAYS = {
    "responses": ("openai", {"model_id": "gpt-5.5"}),
    "chat": ("openai", {"model_id": "gpt-4.1", "protocol": "chat"}),
    "anthropic": ("anthropic", {"model_id": "claude-sonnet-5-5"}),
    "gemini": ("google", {"model_id": "gemini-3.8-flash"}),
    "openrouter": ("openrouter", {"model_id": "anthropic/claude-sonnet-4.5"}),
}
PNG = picture()
SUM = {"a": 1, "b": 2}


@pytest.fixture
def connect(site, model_server):
    def connect(way, **more):
        provider, fields = WAYS[way]
        url = model_server.base_url("openai" if provider == "openrouter" else provider, locked=True)
        prices = {"input_price": 1, "output_price": 2, "cached_input_price": 0.1}
        return site.new_model(provider, base_url=url, **prices | fields | more)

    return connect


@pytest.fixture(params=WAYS)
def model(request, connect):
    return connect(request.param)


def test_reasoning_and_text_stream_and_cancel_closes_the_request(api, session, model, model_server, probe):
    run = api.send(session, text := script(say("Half ", hold(probe), "never sent", think="Let me see.")), model=model)
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
    assert (events.text("thinking.delta"), events.text()) == ("Let me see.", "Half ")
    assert api.cancel(run)["status"] == "cancelled"
    assert api.texts(session, "assistant") == ["Half "]
    model_server.wait_closed(text)
    assert api.ask(session, script("Again."), model=model)["output"] == "Again."


def test_arguments_are_shown_before_the_answer_ends(api, session, model):
    run = api.send(session, script(calls(invocation("add", SUM), stall=True)), model=model)
    with api.stream(f"runs/{run['id']}/stream/") as events:
        while events.text("arguments.delta") != json.dumps(SUM):
            assert events.until("arguments.delta")["data"]["name"] == "add"
    api.cancel(run)
    assert api.tool_calls(run) == []


def test_keep_alives_are_signs_of_life(api, session, model, model_server):
    run = api.ask(session, text := script(say("Thought.", busy=1.5)), model=model, budget={"turn_timeout": 1})
    assert run["output"] == "Thought."
    assert sum(seen["status"] == 200 for seen in model_server.requests(text)) == 1


def test_max_seconds_ends_a_model_that_only_keeps_alive(api, session):
    run = api.ask(session, script(say("Never.", busy=600)), model="claude", budget={"max_seconds": 1})
    assert (run["end_reason"], "max_seconds" in run["detail"]) == ("budget_exhausted", True)


def test_a_run_switches_to_it_and_away_from_it(api, model, model_server):
    for first, second in (("gemini", model), (model, "claude")):
        session, probe = api.new_session(model=first), Probe()
        run = api.send(session, text := script(calls(invocation("add", SUM), think="Adding.", wait=probe), "It is 3."))
        probe.wait_reached()
        api.patch(f"sessions/{session['id']}/", model=second)
        probe.open()
        assert api.wait_for(run)["output"] == "It is 3."
        assert [turn["model"] for turn in api.turns(session)] == [first, second]
        assert [seen["status"] for seen in model_server.requests(text)] == [200, 200]


def test_an_attached_image_and_a_tools_image_reach_the_model(api, model, model_server):
    session = api.new_session(agent=api.new_agent(tools=["show_files"]))
    upload(api, session, "cat.png", PNG)
    text = script(call("show_files", paths=["cat.png"]), "A cat.")
    assert api.ask(session, text, model=model, attachments=["cat.png"])["output"] == "A cat."
    forms = {encode(PNG).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    bodies = [json.dumps(seen["body"]) for seen in model_server.requests(text)]
    assert [sum(map(body.count, forms)) for body in bodies] == [1, 2]


def test_usage_is_counted_and_cached_tokens_cost_less(api, session, model):
    usage = api.ask(session, script(say("Hi", usage=[1000, 50], cached=800)), model=model)["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (1000, 50)
    assert usage["cost"] == pytest.approx((200 + 800 * 0.1 + 50 * 2) / 1e6)


def test_a_call_cut_at_the_length_limit_does_not_run_and_the_model_is_told(api, session, model, model_server):
    cut = calls(invocation("add", SUM), invocation("echo", '{"text": "A long'), finish="length")
    run = api.ask(session, text := script(cut, "In parts, then."), model=model)
    assert run["output"] == "In parts, then."
    assert {made["status"] for made in api.tool_calls(run)} == {"failed"}
    assert "in several parts" in json.dumps(model_server.requests(text)[-1]["body"])


def test_calls_that_are_cut_again_and_again_end_the_run(api, session):
    run = api.ask(session, script(calls(invocation("echo", '{"text": "A long'), finish="length", repeat=9)))
    assert (run["end_reason"], len(api.turns(session))) == ("agent_stuck", 3)


@pytest.mark.parametrize("way", ["responses", "chat"])
def test_openai_is_asked_to_keep_nothing(api, session, connect, model_server, way):
    api.ask(session, text := script(calls(invocation("add", SUM), think="Adding."), "3"), model=connect(way))
    assert [(seen["body"]["store"], seen["status"]) for seen in model_server.requests(text)] == [(False, 200)] * 2


@pytest.mark.parametrize(
    ("way", "asked"),
    [
        ("anthropic", '"eager_input_streaming": true'),
        ("anthropic", '"display": "summarized"'),
        ("responses", '"summary": "auto"'),
        ("gemini", '"include_thoughts": true'),
    ],
)
def test_arguments_and_reasoning_are_asked_for(api, session, connect, model_server, way, asked):
    api.ask(session, text := script("Hi"), model=connect(way, settings={"thinking": True}))
    assert asked in json.dumps(model_server.requests(text)[0]["body"]).replace("includeThoughts", "include_thoughts")


@pytest.mark.parametrize("field", ["eager_input_streaming", "cache_control"])
def test_a_default_that_a_gateway_refuses_is_left_out_from_then_on(api, session, connect, model_server, field):
    refusal = calls(invocation("add", SUM), status=400, message=f"{field}: Extra inputs are not permitted", times=1)
    assert api.ask(session, text := script(refusal, "3"), model=connect("anthropic"))["output"] == "3"
    assert [
        field in json.dumps(seen["body"]["tools"]) or field in seen["body"] for seen in model_server.requests(text)
    ] == [True, False, False]


def test_claude_refuses_stale_thinking_only_once_after_the_instructions_change(api, connect, model_server):
    agent = api.new_agent(
        model=connect("anthropic", model_id="claude-sonnet-5-5-binding"), instructions="Old.", tools=["add"]
    )
    session = api.new_session(agent=agent)
    api.ask(session, script(say("Hi", think=unique())))
    api.patch(f"agents/{agent}/", instructions="New.")
    assert api.ask(session, text := script(call("add", **SUM), "3"))["output"] == "3"
    assert api.ask(session, script("Again."))["output"] == "Again."
    assert [seen["status"] for seen in model_server.requests(text)] == [400, 200, 200, 200]
