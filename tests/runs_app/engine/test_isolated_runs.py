"""What becomes of the calls of an isolated run."""

# ruff: noqa: F811 - the fixtures are imported

import pytest
from django.urls import reverse

from runs_app import hooks
from runs_app.actions import catalog, comparisons, decisions, environments, runs, sessions, versions
from runs_app.engine import calls
from runs_app.models import Environment, Memory, Run, ToolCall, ToolServer
from runs_app.testing import use
from runs_app.tools import OutcomeUnknown, ToolContext
from sessions_app import files, state
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from tests.agentsite.rows import client_of
from tests.runs_app.engine.in_process import calls_of, charged, engine, outcomes  # noqa: F401

CLIENT_TOOL = {"name": "locate", "description": "Find the user.", "parameters": {"type": "object", "properties": {}}}


def isolate(engine, past, *steps, **given):
    return engine.work(comparisons.replay(past.id, engine.owner, "api", isolated=True, **given), *steps)


def test_a_call_gets_its_record_and_without_one_only_a_read_only_tool_runs(engine, charged, register):
    looked = []

    def look(ctx: ToolContext, key: str) -> str:
        looked.append((key, ctx.isolated))
        return key

    register(read_only=True)(look)
    register(read_only=True, approval="always", name="peek")(look)
    register(read_only=True, approval="other", name="pry")(look)
    tools = ["charge", "look", "peek", "pry", "fetch_url", "remember", "ask_user", "write_file", "read_file", "push"]
    agent = engine.agent(*tools, approvals={"fetch_url": "always"})
    past = engine.ask(
        engine.session(agent), [use("charge", cents=1), use("look", key="a")], "Ok.", client_tools=[CLIENT_TOOL]
    )
    known = [use("charge", cents=1), use("look", key="a")]
    own = [use("peek", key="b"), use("write_file", path="f", content="x"), use("read_file", path="f")]
    new = [use("charge", cents=2), use("pry", key="c"), use("remember", fact="Tea."), use("ask_user", question="?")]
    new += [use("locate"), use("push", branch="agent/x", message="m"), use("fetch_url", url="nowhere")]
    run = isolate(engine, past, [*known, *own, *new], "Ok.")
    assert run.status == "completed"
    expected = [("succeeded", "replayed")] * 2 + [("succeeded", "")] * 3 + [("failed", "unrecorded")] * 7
    assert [outcome[1:] for outcome in outcomes(run)] == expected
    assert calls_of(run)[0].result.text == "Receipt 1"
    assert (charged, looked, Memory.objects.count()) == ([1], [("a", False), ("b", True)], 0)

    again = engine.work(comparisons.replay(run.id, engine.owner, "api"), use("charge", cents=2), "Ok.")
    assert (outcomes(again), charged) == ([("charge", "failed", "unrecorded")], [1])


def test_a_record_brings_its_changes_unless_the_files_differ(engine, register):
    ran = []

    @register
    def download(ctx: ToolContext) -> str:
        ran.append(ctx.call_id)
        ctx.files["data/order"] = ctx.files["wanted"] + b" is paid"
        del ctx.files["wanted"]
        ctx.state["orders"] = 1
        return "Saved."

    def steps(order):
        return (
            use("write_file", path="wanted", content=order),
            use("download"),
            use("read_file", path="data/order"),
            ".",
        )

    def left(run):
        return list(files.listing(run.snapshot.files_id)), state.of(run.snapshot), calls_of(run)[2].status

    past = engine.ask(engine.session(engine.agent("download", "write_file", "read_file")), *steps("7"))
    run = isolate(engine, past, *steps("7"))
    assert left(run) == left(isolate(engine, run, *steps("7"))) == (["data/order"], {"orders": 1}, "succeeded")
    assert "7 is paid" in calls_of(run)[2].result.text
    assert (left(isolate(engine, past, *steps("8"))), len(ran)) == ((["wanted"], {}, "failed"), 1)


def test_an_evaluation_does_not_show_in_the_original_session_or_among_calls(engine, client):
    past = engine.ask(engine.session(engine.agent("list_files")), "Ok.")
    before = past.session.updated_at, past.session.last_seq
    run = comparisons.run_in_fork(past, engine.owner, "api", "evaluation", {}, isolated=True)
    run = engine.work(run, use("list_files"), "Ok.")
    past.session.refresh_from_db()
    assert (past.session.updated_at, past.session.last_seq) == before
    replayed = isolate(engine, past, "Ok.")
    client.force_login(engine.owner)
    tree = client.get(reverse("agentsite:tree", args=[past.session_id])).text
    assert (replayed.snapshot_id in tree, run.snapshot_id in tree) == (True, False)
    replays = client.get(reverse("agentsite:replay", args=[past.id])).text
    assert (replayed.id in replays, run.id in replays) == (True, False)
    listed = [client_of(engine.owner).get("/api/v1/tool-calls/", query).json() for query in ({}, {"run": run.id})]
    assert [len(page["results"]) for page in listed] == [0, 1]


def test_subagents_run_with_the_records_of_the_originals(engine, charged):
    helper = engine.agent("charge")
    agent = engine.agent("task")
    agent.subagents = [helper.name]
    first, second = (use("task", agent=helper.name, prompt=prompt) for prompt in ("One.", "Two."))
    script = [first, use("charge", cents=1), "Did.", second, use("charge", cents=1), use("charge", cents=2), "Did."]
    past = engine.ask(engine.session(catalog.save_agent(agent)), *script, "Ok.")
    reworded = use("task", agent=helper.name, prompt="The first.")
    all_three = [use("charge", cents=cents) for cents in (1, 2, 3)]
    run = isolate(engine, past, second, use("charge", cents=1), "Did.", reworded, all_three, "Did.", "Ok.")
    results = [[call.result.text[:16] for call in calls_of(task.child_run)] for task in calls_of(run)]
    assert results == [["Receipt 2"], ["Receipt 1", "Receipt 3", "The call did not"]]
    assert (run.status, charged) == ("completed", [1, 1, 2])


def test_nothing_waits_for_a_person_and_only_the_tool_hooks_are_told(engine, register):
    @register(read_only=True)
    def flaky() -> str:
        raise OutcomeUnknown

    agent = engine.agent("flaky", "write_file", "read_file", approvals={"write_file": "always"})
    past = engine.ask(engine.session(agent), use("write_file", path="no", content=""), budget={"soft_turns": 2})
    decisions.decide(calls_of(past)[0].id, engine.owner, "deny")
    past = engine.work(past, "Ok.")
    told = []
    engine.hook(
        "before_tool", lambda event: told.append(event.isolated) or (hooks.Ask() if event.name != "flaky" else None)
    )
    engine.hook("after_tool", lambda event: hooks.Ask() if event.name == "read_file" else None)
    engine.hook("run_end", told.append)
    writes = [use("write_file", path=path, content="") for path in ("no", "yes")]
    run = isolate(engine, past, [*writes, use("read_file", path="yes")], use("flaky"), "In sum.")
    assert outcomes(run) == [
        ("write_file", "denied", "replayed"),
        ("write_file", "succeeded", ""),
        ("read_file", "denied", "withheld"),
        ("flaky", "failed", "interrupted"),
        ("extend_budget", "denied", "unrecorded"),
    ]
    assert (run.end_reason, run.output, told) == ("budget_exhausted", "In sum.", [True] * 4)
    assert not run.session.events.filter(type__in=["tool.waiting", "run.waiting"]).exists()

    interrupted = calls_of(run)[3]
    interrupted.status = ToolCall.Status.RUNNING
    with changing(run.session_id) as change:
        calls.recover(change, [interrupted], in_flight=())
    assert (interrupted.effect, interrupted.status) == ("unsafe", "pending")


def test_a_run_goes_on_where_its_original_was_allowed_to(engine):
    steps = [use("list_files"), "Ok."]
    past = engine.ask(engine.session(engine.agent("list_files")), steps[0], budget={"soft_turns": 1})
    decisions.decide(calls_of(past)[1].id, engine.owner, "approve")
    run = isolate(engine, engine.work(past, steps[1]), *steps)
    assert (run.status, outcomes(run)[1]) == ("completed", ("extend_budget", "succeeded", "replayed"))


def test_an_evaluations_session_takes_no_message_and_a_retry_stays_isolated(engine, charged, monkeypatch):
    past = engine.ask(engine.session(engine.agent("charge")), "Ok.", budget={"max_turns": 1})
    seen = []
    monkeypatch.setattr("runs_app.hooks.observing.OBSERVERS", [lambda event: seen.append(event["session"])])
    run = comparisons.run_in_fork(past, engine.owner, "api", "evaluation", {}, isolated=True)
    for on_busy in ("queue", "steer", "interrupt"):
        with pytest.raises(Conflict, match="Fork it"):
            runs.send(run.session_id, runs.RunRequest("More.", on_busy=on_busy))
    assert engine.work(run, use("charge", cents=1)).status == "failed"
    assert run.session_id not in seen
    fork = sessions.fork(run.session_id, engine.owner, "api")
    retried = engine.work(
        runs.retry(run.id, budget={"max_turns": 5}, in_session=fork.id), use("charge", cents=2), "Ok."
    )
    assert (outcomes(retried), charged) == ([("charge", "failed", "unrecorded")], [])
    engine.ask(fork, use("charge", cents=3), "Ok.")
    assert (charged, fork.id in seen) == ([3], True)


def test_a_replay_takes_a_version(engine):
    agent = engine.agent()
    past = engine.ask(engine.session(agent), "Ok.")
    versions.draft(agent, {"instructions": "Be brief."})
    replays = [comparisons.replay(past.id, engine.owner, "api", agent_version=number) for number in (2, None)]
    assert [engine.work(run, "Ok.", "Ok.").turn.agent_version for run in replays] == [2, 1]


def test_only_staff_say_that_a_servers_tool_is_read_only():
    overrides = {"shop__find": {"effect": "read_only"}}
    server = ToolServer(name="shop", transport="stdio", command="shop", overrides=overrides)
    server.clean()
    assert (server.is_read_only("find"), server.is_read_only("buy")) == (True, False)
    assert server.terms("find") == ("repeatable", "always")


@pytest.mark.bubblewrap
def test_only_the_setup_gets_the_secrets_and_the_proxy(engine, settings, tmp_path):
    settings.AGENTSITE_HOME = tmp_path
    setup = 'echo cache > .gitignore; echo "${#TOKEN} ${HTTPS_PROXY:+proxy}" >> cache'
    environment = Environment(name="ci", setup=setup, variables={"MODE": "ci"}, allowed_hosts=["packages.invalid"])
    environments.save(environment, {"TOKEN": "s3cret-value"})
    agent = engine.agent("shell", environment=environment, approvals={"shell": "never"})
    probe = use("shell", command='echo "$(cat cache) / $MODE ${#TOKEN} ${HTTPS_PROXY:+proxy}"')

    def printed(run):
        return calls_of(run)[0].result.text.partition("\n")[0]

    past = engine.ask(engine.session(agent), probe, "Ok.")
    assert printed(past) == "12 proxy / ci 12 proxy"
    run = isolate(engine, past, probe, "Ok.")
    assert printed(run) == "12 proxy / ci 0 "
    assert printed(engine.ask(run.session, probe, "Ok.")) == "12 proxy / ci 12 proxy"

    online = isolate(
        engine, past, [probe, use("shell", command="true")], "Ok.", agent=engine.agent("shell", network=True)
    )
    assert [caveat for *_, caveat in outcomes(online)] == ["replayed", "unrecorded"]
    assert not Run.objects.exclude(status="completed").exists()
