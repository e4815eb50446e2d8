import json

import openai
import pytest

from tests.agentsite.protocols.openai.clients import CHAT_TOOLS, CITY, assistant, chat, chunks, joined, picture, user
from tests.support.probes import unique
from tests.support.scripts import call, calls, fail, hold, invocation, say, script


def tool(completion, content, index=0):
    return {"role": "tool", "tool_call_id": completion.message["tool_calls"][index]["id"], "content": content}


def test_chunks_add_up_and_end_with_usage(sdk):
    adding = say("Adding.", calls=[invocation("add", {"a": 1, "b": 2})], usage=[10, 1])
    said = [user(script(adding, say("It is ", "3.", usage=[20, 2], cached=5)))]
    *streamed, last = chunks(sdk, said, stream_options={"include_usage": True}, n=1, store=False, logprobs=False)
    assert joined(streamed) == chat(sdk, said).text == "Adding.\n\nIt is 3."
    assert not any(chunk.choices[0].delta.tool_calls for chunk in streamed)
    assert (streamed[-1].choices[0].finish_reason, last.choices) == ("stop", [])
    assert (last.usage.total_tokens, last.usage.prompt_tokens_details.cached_tokens) == (33, 5)


def test_the_sdk_assembles_streamed_calls(sdk):
    two = calls(*(invocation("weather", {"city": city}) for city in "AB"))
    with sdk.chat.completions.stream(model="tester", messages=[user(script(two))], tools=CHAT_TOOLS) as events:
        (choice,) = events.get_final_completion().choices
    assert [json.loads(each.function.arguments)["city"] for each in choice.message.tool_calls] == ["A", "B"]
    assert choice.finish_reason == "tool_calls"


def test_a_resent_history_stays_in_its_session_with_the_servers_calls(sdk, api, model_server):
    said = [user(script(call("add", a=20, b=22), " Done. \n"))]
    first = chat(sdk, said)
    second = chat(sdk, [{"role": "system", "content": "It is late."}, *said, assistant("Done."), user(tag := unique())])
    assert second.session == first.session
    assert "42" in [message["content"] for message in model_server.requests(tag)[0]["body"]["messages"]]


def test_chats_that_open_alike_stay_apart(sdk, api):
    opening = [user(unique())]
    firsts = [chat(sdk, opening, metadata={"tenant": name}) for name in "abb"]
    seconds = [
        chat(sdk, [*opening, assistant("ok"), user(str(n))], metadata={"tenant": name}) for n, name in enumerate("abb")
    ]
    assert seconds[0].session == firsts[0].session
    assert len({each.session for each in firsts} & {each.session for each in seconds}) == 3
    assert [api.texts(each.session)[2] for each in seconds] == ["0", "1", "2"]


def test_a_chat_with_other_metadata_that_only_opens_alike_is_no_edit(sdk, api):
    first = chat(sdk, said := [user(unique())], metadata={"tenant": "a"})
    other = chat(sdk, [*said, assistant("Hello."), user("More.")], metadata={"tenant": "b"})
    assert [api.session(each.session)["metadata"]["tenant"] for each in (first, other)] == ["a", "b"]


def test_reasoning_may_come_back_in_tags(sdk):
    first = chat(
        sdk, said := [user(script(say(think="Hm.", calls=[invocation("weather", {"city": "A"})])))], tools=CHAT_TOOLS
    )
    tagged = first.message | {"content": "<think>\nHm.\n</think>"}
    assert chat(sdk, [*said, tagged, tool(first, "-3")], tools=CHAT_TOOLS).run == first.run


def test_an_edit_or_a_regeneration_is_a_branch(sdk, api):
    first = chat(sdk, said := [user(script("one two"))])
    for later in (["one two", "left"], ["one two", "left"], ["one two", "right"], ["one", "cut"], ["uno", "edited"]):
        answer = chat(sdk, [*said, assistant(later[0]), user(later[1])])
        assert (answer.session, api.texts(first.session)[1:]) == (first.session, [*later, "ok"])
    assert (
        chat(sdk, [*said, assistant("one two"), user("left"), assistant("ok"), user("back")]).session == first.session
    )
    assert api.texts(first.session)[1:] == ["one two", "left", "ok", "back", "ok"]


def test_an_edit_forks_a_busy_session(sdk, api):
    first = chat(sdk, said := [user(unique())])
    waiting = chat(sdk, [*said, first.message, user(script(call("weather", city="Oslo")))], tools=CHAT_TOOLS)
    edited = chat(sdk, [*said, first.message, user("Never mind.")])
    assert (api.session(edited.session)["parent"], api.run(waiting.run)["status"]) == (first.session, "waiting")


def test_results_resume_the_run_again_and_again(sdk, api, probe):
    said = [user(script(call("unsafe", probe=probe), call("weather", city="A"), call("weather", city="B"), "cold"))]
    answers = [chat(sdk, said, tools=CHAT_TOOLS)]
    for degrees in ("-1", "-2"):
        said += [answers[-1].message, tool(answers[-1], degrees)]
        answers.append(chat(sdk, said, tools=CHAT_TOOLS))
    assert (answers[-1].text, len({each.run for each in answers}), len(probe.trace)) == ("cold", 1, 1)
    assert chat(sdk, said[:3], tools=CHAT_TOOLS).message == answers[1].message
    assert chat(sdk, [*said, answers[-1].message, user("Thanks.")]).session == answers[0].session
    assert api.texts(answers[0].session, "tool")[1:] == ["-1", "-2"]


def test_results_that_are_sent_again_get_their_answer_unless_the_format_differs(sdk, probe):
    two = calls(*(invocation("weather", {"city": city}) for city in "AB"))
    first = chat(sdk, said := [user(script(two, call("unsafe", probe=probe), "cold", "{}"))], tools=CHAT_TOOLS)
    said, results = [*said, first.message], [tool(first, "-1"), tool(first, "-2", 1)]
    second, again = (chat(sdk, [*said, *each], tools=CHAT_TOOLS) for each in (results, results[::-1]))
    assert (again.id, again.text, len(probe.trace)) == (second.id, "cold", 1)
    formatted = chat(sdk, [*said, *results], response_format={"type": "json_object"})
    assert (formatted.text, formatted.session) == ("{}", first.session)


def test_a_message_may_follow_a_result_or_take_its_place(sdk, api):
    for with_result, stored in ((True, "-3"), (False, "The client did not run this call.")):
        first = chat(sdk, said := [user(script(call("weather", city="Oslo")))], tools=CHAT_TOOLS)
        said += [first.message, *[tool(first, "-3")] * with_result, user(script("Fine."))]
        second = chat(sdk, said, tools=CHAT_TOOLS)
        assert (second.text, second.run, api.texts(first.session, "tool")) == ("Fine.", first.run, [stored])
        assert chat(sdk, [*said, second.message, user("Bye.")]).session == first.session


def test_a_result_for_a_cancelled_run_is_refused(sdk, api):
    first = chat(sdk, said := [user(script(call("weather", city="Oslo")))], tools=CHAT_TOOLS)
    api.cancel(first.run)
    with pytest.raises(openai.ConflictError, match="cancelled"):
        chat(sdk, [*said, first.message, tool(first, "-3")], tools=CHAT_TOOLS)


def test_results_that_are_sent_again_retry_a_failed_run_with_their_options(sdk, api, probe):
    steps = script(call("unsafe", probe=probe), call("weather", city="Oslo"), fail(400, "cold", times=1))
    first = chat(sdk, said := [user(steps)], tools=CHAT_TOOLS)
    said += [first.message, tool(first, "-3")]
    with pytest.raises(openai.InternalServerError):
        chat(sdk, said, tools=CHAT_TOOLS)
    second = chat(sdk, [{"role": "system", "content": "Be brief."}, *said], tools=CHAT_TOOLS)
    assert (second.text, len(probe.trace), api.run(second.run)["instructions"]) == ("cold", 1, "Be brief.")
    assert chat(sdk, [*said, second.message, user("Thanks.")]).session == first.session


def test_a_history_from_elsewhere_is_seeded_with_its_calls_and_files(sdk, api, model_server):
    asked = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    said = [
        user([{"type": "text", "text": (tag := unique())}, {"type": "image_url", "image_url": {"url": picture()}}]),
        {"role": "assistant", "content": "Looking.", "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "call_1", "content": "-3"},
    ]
    first = chat(sdk, said, tools=CHAT_TOOLS)
    sent = [message for message in model_server.requests(tag)[0]["body"]["messages"] if message["role"] != "system"]
    assert "data:image/png" in json.dumps(sent[0])
    assert (sent[1]["tool_calls"][0]["function"]["name"], sent[2]["content"]) == ("weather", "-3")
    assert chat(sdk, [*said, first.message, user("Thanks.")]).session == first.session
    assert api.texts(api.fork(first.session))[:3] == [tag, "Looking.", "-3"]


def test_a_history_with_a_formatted_answer_is_known_again(sdk):
    said = [user(script("Chilly.", '```json\n{"city": "Oslo"}\n```'))]
    first = chat(sdk, said, response_format={"type": "json_schema", "json_schema": {"name": "place", "schema": CITY}})
    assert json.loads(first.text) == {"city": "Oslo"}
    assert chat(sdk, [*said, first.message, user("Thanks.")]).session == first.session


def test_a_dropped_stream_cancels_nothing_and_its_start_is_known_again(sdk, api, probe):
    said = [user(script(say("Half ", hold(probe), "whole")))]
    with sdk.chat.completions.create(model="tester", messages=said, stream=True) as streamed:
        next(chunk for chunk in streamed if chunk.choices[0].delta.content)
    probe.open()
    run = api.wait_for(streamed.response.headers["Agentsite-Run"], "completed")
    assert chat(sdk, [*said, assistant("Half"), user("Sorry?")]).session == run["session"]
    assert api.texts(run["session"])[1:] == ["Half whole", "Sorry?", "ok"]


def test_a_stream_tells_of_a_failure_and_of_a_cut(sdk):
    with pytest.raises(openai.APIError, match="The script asked"):
        chunks(sdk, [user(script(fail(400)))])
    assert chunks(sdk, [user(script(say("Half", finish="length")))])[-1].choices[0].finish_reason == "length"
