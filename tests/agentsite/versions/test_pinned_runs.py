"""Runs that are pinned to a version, on a real site."""

import json

from tests.support.probes import unique
from tests.support.scripts import call, script


def test_a_pinned_run_has_that_versions_model_instructions_tools_approvals_and_budget(api, model_server, probe):
    agent = api.new_agent(instructions="LIVE-TEXT", tools=[])
    changes = {"tools": ["add", "repeatable"], "approvals": {"repeatable": "always"}, "budget": {"max_turns": 1}}
    api.post(f"agents/{agent}/versions/", instructions="DRAFT-TEXT", model="claude", **changes)
    pinned, plain = api.new_session(agent=agent, agent_version=2), api.new_session(agent=agent)
    assert api.session(pinned)["model"] == "claude"

    tried = api.ask(plain, text := script(unique("answer")), agent_version=2)
    assert "DRAFT-TEXT" in json.dumps(model_server.requests(text))
    replay = api.wait_for(api.post(f"runs/{tried['id']}/replay/"))
    assert [turn["agent_version"] for turn in api.turns(replay["session"])][-1:] == [2]
    api.ask(plain, script("Live again."))
    assert [(turn["agent_version"], turn["model"]) for turn in api.turns(plain)] == [(2, "claude"), (1, "chat")]

    run = api.wait_for(api.send(pinned, script(call("repeatable", probe=probe), call("add", a=1, b=2), "3")), "waiting")
    api.decide(api.tool_calls(run)[0], "approve")
    assert (api.wait_for(run)["end_reason"], len(probe.trace)) == ("budget_exhausted", 1)

    export = api.request("GET", f"sessions/{plain['id']}/export/").content
    assert json.loads(export.splitlines()[0])["version"] == 1
    imported = api.request("POST", "sessions/import/", content=export).json()
    assert [turn["agent_version"] for turn in api.turns(imported)] == [2, 1]


def test_a_pinned_run_fails_rather_than_go_without_its_environment(api):
    agent, environment = api.new_agent(), api.post("environments/", name=unique("box"))["name"]
    api.post(f"agents/{agent}/versions/", environment=environment, network=True)
    session = api.new_session(agent=agent, agent_version=2)
    api.delete(f"environments/{environment}/")
    run = api.ask(session, script("Never said."))
    assert run["status"] == "failed"
    assert f"needs the environment {environment}, which has been deleted" in json.dumps(run)
    api.patch(f"sessions/{session['id']}/", agent_version=None)
    assert api.ask(session, script("Unpinned."))["output"] == "Unpinned."
