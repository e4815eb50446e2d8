"""Agents as tools, through the MCP SDK's client."""

import json

import pytest
from mcp import MCPError
from mcp.shared.tool_name_validation import validate_tool_name

from tests.agentsite.protocols.mcp.clients import connect, in_event_loop, texts
from tests.support.probes import unique
from tests.support.scripts import call, fail, script


@in_event_loop
async def test_an_agent_answers_with_progress_and_its_session_goes_on(api, mode):
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    async with connect(api, mode, "/mcp") as client:
        assert client.protocol_version == ("2025-11-25" if mode == "auto" else mode)
        asked = script(call("add", a=1, b=2), "It is 3.")
        first = await client.call_tool("tester", {"input": asked}, progress_callback=hear)
        session = first.structured_content["session"]
        second = await client.call_tool("tester", {"input": script("Again."), "session": session})
    assert (first.is_error, texts(first)) == (False, ["It is 3.", f"session: {session}"])
    assert (second.structured_content["output"], second.structured_content["session"]) == ("Again.", session)
    assert api.texts(session, "assistant") == ["", "It is 3.", "Again."]
    assert api.session(session)["source"] == "api"
    assert [count for count, _ in heard] == list(range(1, len(heard) + 1))
    assert {"Calling add", "add: succeeded"} < {message for _, message in heard}


@in_event_loop
async def test_names_that_mcp_forbids_get_distinct_legal_ones(api):
    stem = unique()
    names = [api.new_agent(name=stem + ending) for ending in (" é", " è", "__")]
    async with connect(api) as client:
        listed = {tool.title: tool.name for tool in (await client.list_tools()).tools}
        result = await client.call_tool(listed[names[1]], {"input": "Hello"})
    assert all(validate_tool_name(name).is_valid for name in listed.values())
    assert len({listed[name] for name in names}) == 3
    assert listed[names[2]] == names[2]
    assert api.session(result.structured_content["session"])["agent"] == names[1]


@in_event_loop
async def test_a_structured_answer_comes_as_a_value(api):
    agent = api.new_agent(output_schema={"type": "object", "properties": {"n": {"type": ["integer", "null"]}}})
    async with connect(api) as client:
        result = await client.call_tool(agent, {"input": script('{"n": null}')})
    assert result.structured_content["output_json"] == {"n": None}


@in_event_loop
async def test_a_failed_run_is_a_tool_error_whose_detail_an_end_user_does_not_see(api):
    asked = {"input": script(call("add", a=40, b=2), fail(400, message="A private cause"))}
    with api.end_user(None, "tester") as customer:
        async with connect(api) as client, connect(customer) as customers:
            whole, bare = await client.call_tool("tester", asked), await customers.call_tool("tester", asked)
    assert (whole.is_error, bare.is_error) == (True, True)
    assert "A private cause" in texts(whole)[0]
    assert "model_error" in texts(bare)[0]
    assert "A private cause" not in bare.model_dump_json()
    assert api.session(bare.structured_content["session"])["end_user"] == customer.username


@in_event_loop
async def test_callers_reach_only_their_own_agents_and_sessions(api, outsider, session, asker):
    with api.end_user(None, "tester") as customer:
        for stranger in (outsider, customer):
            async with connect(stranger) as client:
                for text in ("Hello", ""):
                    refused = await client.call_tool("tester", {"input": text, "session": session["id"]})
                    assert refused.is_error
                    assert "no such session" in texts(refused)[0]
        async with connect(customer) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["tester"]
            with pytest.raises(MCPError, match="no tool named"):
                await client.call_tool(asker, {"input": "Hello"})
    assert api.messages(session) == []


@in_event_loop
async def test_bad_arguments_are_told_to_the_model_and_leave_no_session(api, session, asker):
    cases = [
        ({}, "Write a message"),
        ({"input": ["a"]}, "input:"),
        ({"input": "a\0b"}, "input:"),
        ({"input": "a", "prompt": "b"}, "prompt: Unknown field"),
        ({"input": "a", "session": "\0"}, "session:"),
        ({"input": "a", "session": session["id"]}, "with the agent tester"),
    ]
    before = api.rows("sessions/", agent=asker)
    async with connect(api) as client:
        for arguments, cause in cases:
            result = await client.call_tool(asker, arguments)
            assert result.is_error
            assert cause in texts(result)[0]
    assert len(api.rows("sessions/", agent=asker)) == len(before)


@in_event_loop
async def test_an_approval_is_told_with_a_link_and_its_outcome_is_fetched(api, mode, probe):
    async with connect(api, mode) as client:
        told = await client.call_tool("tester", {"input": script(call("ask_always", probe=probe), "Done.")})
        session, run = told.structured_content["session"], told.structured_content["run"]
        assert (told.is_error, told.structured_content["status"]) == (False, "waiting")
        assert f"ask_always waits for an approval.\nSee {api.url}/sessions/{session}/" in texts(told)[0]

        refused = await client.call_tool("tester", {"input": "yes", "session": session})
        assert refused.is_error
        assert "not sent" in texts(refused)[0]
        assert texts(await client.call_tool("tester", {"input": "", "session": session})) == texts(told)
        assert probe.trace == []

        api.decide(api.tool_calls(run)[0], "approve")
        for _ in range(2):
            assert texts(await client.call_tool("tester", {"input": "", "session": session}))[0] == "Done."
    assert len(api.rows(f"sessions/{session}/runs/")) == len(probe.trace) == 1


@in_event_loop
async def test_a_question_is_answered_by_calling_again(api, asker):
    async with connect(api) as client:
        told = await client.call_tool(asker, {"input": script(call("ask_user", question="Which?"), "Blue it is.")})
        session = told.structured_content["session"]
        answered = await client.call_tool(asker, {"input": "Blue", "session": session})
    assert "The agent asks: Which?" in texts(told)[0]
    assert (texts(answered)[0], api.texts(session, "tool")) == ("Blue it is.", ["Blue"])


@in_event_loop
async def test_an_end_user_hears_of_a_subagents_waits_without_what_is_hidden(api, asker, probe):
    below = script(call("ask_user", question="Which?"), call("ask_always", probe=probe))
    with api.end_user(None, asker) as customer:
        async with connect(customer) as client:
            asked = await client.call_tool(asker, {"input": script(call("task", agent=asker, prompt=below))})
            session = asked.structured_content["session"]
            held = await client.call_tool(asker, {"input": "Blue", "session": session})
    assert "Which?" in texts(asked)[0]
    assert "The call of ask_always waits for an approval" in texts(held)[0]
    assert probe not in held.model_dump_json()
    api.cancel(held.structured_content["run"])


def test_an_agent_calls_another_through_a_tool_server(api):
    name = unique("self")
    api.post(
        "tool-servers/", name=name, transport="http", url=f"{api.url}/mcp/", headers=api.authorization, approval="never"
    )
    caller = api.new_agent(tools=[f"{name}__tester"])
    inner = script(call("add", a=2, b=3), "Five.")
    run = api.ask(api.new_session(agent=caller), script(call(f"{name}__tester", input=inner)))
    (made,) = api.tool_calls(run)
    answer, _, data = made["result"].splitlines()
    assert (run["status"], answer) == ("completed", "Five.")
    assert api.texts(json.loads(data)["session"], "tool") == ["5"]
