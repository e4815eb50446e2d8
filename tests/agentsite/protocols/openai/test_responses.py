import json

import openai
import pydantic
import pytest

from tests.agentsite.protocols.openai.clients import (
    TOOLS,
    checked,
    connect,
    data_url,
    deltas,
    picture,
    respond,
    result,
    retrieve,
    stream,
    user,
)
from tests.support.probes import unique
from tests.support.scripts import call, calls, fail, hold, invocation, say, script
from tests.support.waiting import wait_until


class Forecast(pydantic.BaseModel):
    degrees: int


def test_models_are_agents(sdk):
    assert "tester" in [openai.types.Model.model_validate(model.to_dict()).id for model in sdk.models.list()]
    assert sdk.models.retrieve("tester").id == "tester"


def test_server_tools_run_on_the_server(sdk, api):
    response = respond(sdk, script(call("add", a=1, b=2), "three"))
    assert (response.status, response.output_text) == ("completed", "three")
    assert [item.type for item in response.output] == ["message"]
    assert (api.texts(response.session, "tool"), api.session(response.session)["source"]) == (["3"], "api")
    assert retrieve(sdk, response).output == response.output


def test_a_stream_has_each_item_in_turn(sdk):
    events = stream(
        sdk, script(say("one ", "two", think="Hm.", calls=[invocation("weather", {"city": "Oslo"})])), tools=TOOLS
    )
    final = events[-1].response
    assert [event.type.removeprefix("response.") for event in events if not event.type.endswith(".delta")] == [
        *("created", "in_progress", "output_item.added", "reasoning_summary_part.added"),
        *("reasoning_summary_text.done", "reasoning_summary_part.done", "output_item.done"),
        *("output_item.added", "content_part.added", "output_text.done", "content_part.done", "output_item.done"),
        *("output_item.added", "function_call_arguments.done", "output_item.done", "completed"),
    ]
    assert (deltas(events), deltas(events, "reasoning_summary_text")) == ("one two", "Hm.")
    assert json.loads(deltas(events, "function_call_arguments")) == {"city": "Oslo"}
    assert [event.item for event in events if event.type == "response.output_item.done"] == final.output
    assert retrieve(sdk, final).output == final.output
    assert (
        list(sdk.responses.retrieve(final.id, stream=True))[-1].response.to_dict()["output"]
        == final.to_dict()["output"]
    )


def test_a_result_resumes_the_run_and_each_response_has_its_share(sdk, api, probe):
    both = calls(invocation("unsafe", {"probe": probe}), invocation("weather", {"city": "Oslo"}), usage=[100, 10])
    first = respond(sdk, script(both, say("cold", usage=[200, 20], cached=50)), tools=TOOLS)
    (asked,) = first.output
    second = respond(sdk, [result(asked, "-3")], tools=TOOLS, previous_response_id=first.id)
    assert (asked.name, second.output_text, second.run, len(probe.trace)) == ("weather", "cold", first.run, 1)
    assert (second.usage.input_tokens, second.usage.input_tokens_details.cached_tokens) == (200, 50)
    assert (retrieve(sdk, first).output, retrieve(sdk, first).usage.total_tokens) == (first.output, 110)
    assert respond(sdk, [result(asked, "-3")], tools=TOOLS, previous_response_id=first.id).id == second.id

    other = respond(sdk, [result(asked, "+30")], tools=TOOLS, previous_response_id=first.id)
    assert (api.texts(other.session, "tool")[1], api.texts(first.session, "tool")[1]) == ("+30", "-3")
    assert len(probe.trace) == 1


def test_a_missing_or_unknown_result_changes_nothing(sdk, api):
    two = calls(*(invocation("weather", {"city": city}) for city in "AB"))
    first = respond(sdk, script(two, "done"), tools=TOOLS)
    with pytest.raises(openai.BadRequestError, match=first.output[1].call_id):
        respond(sdk, [result(first.output[0], "1")], tools=TOOLS, previous_response_id=first.id)
    with pytest.raises(openai.BadRequestError, match="nothing"):
        respond(sdk, [result(first.output[0], "1") | {"call_id": "nothing"}], previous_response_id=first.id)
    assert [each["status"] for each in api.tool_calls(first.run)] == ["waiting", "waiting"]


def test_an_older_response_goes_on_in_a_fork(sdk, api):
    first = respond(sdk, script("one"))
    second, third = (respond(sdk, text, previous_response_id=first.id) for text in ("left", "right"))
    assert (second.session, api.session(third.session)["parent"]) == (first.session, first.session)
    assert [api.texts(each.session)[1:] for each in (second, third)] == [["one", "left", "ok"], ["one", "right", "ok"]]


def test_a_deleted_response_is_gone_and_the_next_keeps_its_history(sdk, api):
    first = respond(sdk, script("one"))
    second = respond(sdk, "more", previous_response_id=first.id)
    sdk.responses.delete(first.id)
    for use in (
        sdk.responses.retrieve,
        sdk.responses.delete,
        lambda name: respond(sdk, "x", previous_response_id=name),
    ):
        with pytest.raises(openai.NotFoundError):
            use(first.id)
    assert "one" in api.texts(respond(sdk, "again", previous_response_id=second.id).session)
    with pytest.raises(openai.NotFoundError):
        retrieve(sdk, respond(sdk, "unkept", store=False))


def test_a_background_response_is_polled_or_cancelled(sdk, api, probe):
    kept, dropped = (respond(sdk, script(say("Half ", hold(probe), "whole")), background=True) for _ in range(2))
    probe.wait_reached(2)
    assert (kept.status, retrieve(sdk, kept).status) == ("queued", "in_progress")
    assert checked(sdk.responses.with_raw_response.cancel(dropped.id)).status == "cancelled"
    api.wait_for(dropped.run, "cancelled")
    probe.open()
    wait_until(lambda: retrieve(sdk, kept).status == "completed")
    assert (retrieve(sdk, kept).output_text, retrieve(sdk, dropped).status) == ("Half whole", "cancelled")


def test_results_that_are_sent_again_retry_a_cancelled_run(sdk, api, probe):
    first = respond(sdk, script(call("weather", city="Oslo"), say("cold", wait=probe)), tools=TOOLS)
    results = {"said": [result(first.output[0], "-3")], "tools": TOOLS, "previous_response_id": first.id}
    sdk.responses.cancel(respond(sdk, **results, background=True).id)
    api.wait_for(first.run, "cancelled")
    probe.open()
    again = respond(sdk, **results)
    assert (again.output_text, again.session) == ("cold", first.session)


def test_options_reach_the_model_and_the_session(sdk, api, model_server):
    said, customer = script("ok"), unique()
    first = respond(
        sdk,
        [{"role": "developer", "content": "Speak Norse."}, user(said)],
        instructions="Be brief.",
        temperature=0.25,
        max_output_tokens=77,
        safety_identifier=customer,
        metadata={"tenant": "acme"},
        include=["reasoning.encrypted_content"],
        truncation="auto",
        tools=TOOLS,
        tool_choice="none",
    )
    body, session = model_server.requests(said)[0]["body"], api.session(first.session)
    assert (body["temperature"], body.get("max_tokens") or body["max_completion_tokens"]) == (0.25, 77)
    assert "Be brief.\n\nSpeak Norse." in body["messages"][0]["content"]
    assert "weather" not in [tool["function"]["name"] for tool in body["tools"]]
    assert (session["end_user"], session["metadata"], first.metadata) == (customer, *[{"tenant": "acme"}] * 2)
    assert api.run(respond(sdk, "more", previous_response_id=first.id).run)["instructions"] == "Speak Norse."
    with pytest.raises(openai.BadRequestError, match="end user never changes"):
        respond(sdk, "more", previous_response_id=first.id, user="another")


def test_images_and_files_reach_the_model(sdk, api, model_server):
    said = script("seen")
    file = {"type": "input_file", "filename": "../notes.txt", "file_data": data_url(b"tea at five", "text/plain")}
    response = respond(
        sdk, [user([{"type": "input_text", "text": said}, {"type": "input_image", "image_url": picture()}, file])]
    )
    assert api.messages(response.session)[0]["attachments"] == ["image.png", "notes.txt"]
    sent = json.dumps(model_server.requests(said)[0]["body"])
    assert "data:image/png;base64," in sent
    assert "tea at five" in sent


def test_a_format_gives_only_the_answer_that_fits(sdk):
    steps = ("Chilly.", '```json\n{"degrees": -3}\n```')
    assert sdk.responses.parse(model="tester", input=script(*steps), text_format=Forecast).output_parsed.degrees == -3
    events = stream(sdk, script(*steps), text={"format": {"type": "json_object"}})
    assert json.loads(deltas(events)) == {"degrees": -3}


def test_output_items_may_come_back_as_references(sdk, outsider):
    said = user(script(say("Asking.", think="Hm.", calls=[invocation("weather", {"city": "Oslo"})]), "cold"))
    first = respond(sdk, [said], tools=TOOLS)
    history = [
        said,
        *({"type": "item_reference", "id": item.id} for item in first.output),
        result(first.output[-1], "-3"),
    ]
    with connect(outsider) as other, pytest.raises(openai.NotFoundError):
        respond(other, history, tools=TOOLS)
    second = respond(sdk, history, tools=TOOLS)
    assert (second.output_text, second.run) == ("cold", first.run)


def test_a_failed_run_is_an_error_that_is_not_retried(sdk, api, probe):
    with pytest.raises(openai.InternalServerError, match="The script asked") as failed:
        respond(sdk.with_options(max_retries=2), script(call("unsafe", probe=probe), fail(400)))
    assert (failed.value.status_code, failed.value.code, len(probe.trace)) == (502, "model_error", 1)
    assert failed.value.response.request.headers["x-stainless-retry-count"] == "0"
    assert api.run(failed.value.response.headers["Agentsite-Run"])["status"] == "failed"
    last = stream(sdk, script(fail(400)))[-1]
    assert (last.type, retrieve(sdk, last.response).error) == ("response.failed", last.response.error)


def test_an_answer_that_was_cut_off_is_incomplete(sdk):
    last = stream(sdk, script(say("Half", finish="length")))[-1]
    assert (last.type, last.response.output_text) == ("response.incomplete", "Half")
    assert last.response.incomplete_details.reason == "max_output_tokens"


def test_a_model_that_starts_again_is_not_streamed_twice(sdk):
    events = stream(sdk, script(say("one ", "two", rate=20, cut="abrupt", times=1)))
    assert deltas(events) == events[-1].response.output_text == "one two"


@pytest.mark.parametrize("again", [{"Idempotency-Key": "KEY"}, {"x-stainless-retry-count": "1"}])
def test_a_repeated_request_gets_the_first_ones_run(sdk, probe, again):
    said, again = (
        script(call("unsafe", probe=probe), "once"),
        {name: value.replace("KEY", probe) for name, value in again.items()},
    )
    first, second = (respond(sdk, said, extra_headers=again) for _ in range(2))
    assert (second.id, second.output_text, len(probe.trace)) == (first.id, "once", 1)
    assert respond(sdk, said).run != first.run


def test_a_key_is_bound_to_its_body(sdk):
    respond(sdk, "one", extra_headers=(key := {"Idempotency-Key": unique()}))
    with pytest.raises(openai.ConflictError, match="another body"):
        respond(sdk, "two", extra_headers=key)
