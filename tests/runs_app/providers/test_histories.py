"""Histories for the models that are particular about them."""

import pytest

from tests.runs_app.builtin_tools.steps import upload
from tests.runs_app.tools.samples import picture
from tests.support.scripts import call, calls, invocation, script

SUM = {"a": 1, "b": 2}


def statuses(model_server, text, model_id):
    return [seen["status"] for seen in model_server.requests(text) if seen["model"] == model_id]


def test_a_model_that_refuses_tools_goes_on_without_them_and_reads_earlier_calls(site, api, session, model_server):
    api.ask(session, script(call("add", **SUM), "3"))
    run = api.ask(session, text := script("Hi"), model=site.new_model(model_id="plain-no-tools"))
    assert run["output"] == "Hi"
    sent = model_server.requests(text)[-1]["body"]["messages"]
    assert [message["role"] for message in sent] == ["user", "assistant", "user", "assistant", "user"]
    assert sent[1]["content"] == '[Called add with {"a": 1, "b": 2}]'
    [warning] = [event["data"]["message"] for event in api.events(session) if event["type"] == "run.warning"]
    assert "does not support tools" in warning


@pytest.mark.parametrize(("model_id", "refusals"), [("deepseek-v4-flash", []), ("alias-reasoning-back", [400])])
def test_a_fallback_to_deepseek_gets_reasoning_with_another_models_calls(site, api, model_server, model_id, refusals):
    session = api.new_session(model="claude")
    api.ask(session, script(calls(invocation("add", SUM), think="Claude's own."), "3"))
    first = site.new_model(model_id="first-down", fallback=site.new_model(model_id=model_id))
    text = script(calls(invocation("add", SUM), think="Its own."), "3 again")
    assert api.ask(session, text, model=first, budget={"retry_seconds": 0})["output"] == "3 again"
    assert statuses(model_server, text, model_id) == [*refusals, 200, 200]
    assert model_server.requests(text)[-1]["body"]["messages"][-2]["reasoning_content"] == "Its own."


@pytest.mark.parametrize(("model_id", "refusals"), [("mistral-small-latest", []), ("alias-alternating", [400])])
def test_mistral_goes_on_after_a_cancel_and_a_tools_image(site, api, model_server, probe, model_id, refusals):
    session = api.new_session(model="chat")
    upload(api, session, "cat.png", picture())
    text = script(call("show_files", paths=["cat.png"]), call("unsafe_async", probe=probe, block=True))
    run = api.send(session, text)
    probe.wait_reached()
    api.cancel(run)
    model = site.new_model(model_id=model_id, settings={"max_tokens": 100})
    assert api.ask(session, "And now?", model=model)["output"] == "ok"
    assert statuses(model_server, text, model_id) == [*refusals, 200]
