"""OpenAI's Agents SDK, which resends its history and runs its own tools."""

import asyncio

import agents
import httpx2
import openai
import pytest

from tests.support.scripts import call, script

UNTRACED = agents.RunConfig(tracing_disabled=True)


@agents.function_tool
def weather(city: str) -> str:
    return f"-3 in {city}"


@pytest.mark.parametrize("protocol", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
def test_tools_handoffs_and_a_second_input_share_one_session(site, protocol, probe, model_server):
    agents.set_tracing_disabled(True)
    api = site.user()
    said = script(call("unsafe", probe=probe), call("transfer_to_expert"), call("weather", city="Oslo"), "cold")

    async def converse():
        http = httpx2.AsyncClient(trust_env=False)
        async with openai.AsyncOpenAI(base_url=f"{api.url}/openai/v1", api_key=api.token, http_client=http) as client:
            model = protocol("tester", client)
            expert = agents.Agent("expert", instructions="Know the weather.", model=model, tools=[weather])
            triage = agents.Agent("triage", instructions="Pass it on.", model=model, handoffs=[expert])
            first = agents.Runner.run_streamed(triage, said, run_config=UNTRACED)
            async for _ in first.stream_events():
                pass
            history = [*first.to_input_list(), {"role": "user", "content": script("Bye.")}]
            return first.final_output, (await agents.Runner.run(expert, history, run_config=UNTRACED)).final_output

    assert asyncio.run(converse()) == ("cold", "Bye.")
    (session,) = api.rows("sessions/")
    assert (api.texts(session, "tool")[-1], len(probe.trace)) == ("-3 in Oslo", 1)
    assert len(api.rows(f"sessions/{session['id']}/runs/")) == 2
    assert any(
        "Know the weather." in seen["body"]["messages"][0]["content"] for seen in model_server.requests(said)[:4]
    )
