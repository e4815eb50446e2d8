"""Using a site as people do, until each of its tables has rows."""

from io import BytesIO
from zipfile import ZipFile

from tests.runs_app.builtin_tools.steps import FILE_TOOLS, PNG, upload, use
from tests.runs_app.repositories.project import Project
from tests.runs_app.worker.events import errands_done
from tests.support.probes import Probe
from tests.support.scripts import call, calls, fail, hold, say, script

ENVIRONMENT = {
    "AGENTSITE_SECRET_KEY": "the secret key of the recorded sites, which protects nothing real",
    "AGENTSITE_MODULES": "tests.support.tools,tests.upkeep.promises.tools",
    "AGENTSITE_ALLOWED_PRIVATE_HOSTS": "127.0.0.1",
}
TOOLS = [*FILE_TOOLS, "task", "ask_user", "put_file", "unsafe", "ask_always", "narrate", "absent"]
WORD = "Quitten"
BURIED_WORD = "Mispeln"  # In the middle of a long message, which is indexed later.


def furnish(site, desk):
    """Return the webhook's secret."""
    api, prices = site.api, {"input_price": 1, "output_price": 2}
    site.new_model(name="chat", locked=True, settings={"temperature": 0.5}, **prices)
    site.new_model("anthropic", name="claude", locked=True, **prices)
    site.new_model(name="down", model_id="scripted-down", fallback="chat", **prices)
    site.new_model(name="desk", base_url=desk.url)
    api.new_agent(name="tester", tools=TOOLS, instructions="Be brief.", budget={"max_turns": 20})
    api.new_agent(name="mindful", model="desk", tools=["remember"], approvals={"remember": "once"})
    api.post("tool-servers/", name="unused", transport="stdio", command="no-such-program", env={"KEY": "a secret"})
    api.patch("allowances/ada/", concurrent_runs=50)
    api.post("end-user-allowances/", daily_cost=100)
    api.post("end-user-tokens/", end_user="kim", agents=["tester"], context={"tenant": "acme"})
    api.post("memories/", text="Lives in Porto.")
    for name, paused in (("Paused", True), ("Daily", False)):
        api.post("schedules/", name=name, cron="0 9 * * *", agent="tester", input="Report.", paused=paused)
    return api.post("webhooks/", url=desk.url)["secret"]


def cause_every_event(api):
    """Return the main session, and the events seen. A later release is run through the same steps."""
    session = api.new_session(title="Grüße 🌍", metadata={"ticket": 7})
    path = f"sessions/{session['id']}"
    upload(api, session, "pictures/cat.png", PNG)
    patch = [{"op": "add", "path": "/fruit", "value": [WORD, 1.5, None]}]
    edits = calls(use("write_file", path="notes.md", content=f"{WORD}\r\n"), use("update_state", patch=patch))
    task = call("task", agent="tester", prompt=script(call("write_file", path="child.txt", content="Hi"), "Wrote."))
    narration = Probe()
    steps = script(edits, task, call("narrate", probe=narration), say(f"{WORD} ", "sind reif.", think="Hm."))
    body = {"input": steps, "attachments": ["pictures/cat.png"], "stream": True}
    with api.stream(f"{path}/runs/", body, headers={"Idempotency-Key": "first"}) as stream:
        stream.until("tool.delta")
        narration.open()
        first = stream.until("run.ended")["data"]

    api.ask(session, script(call("put_file", path="notes.md", text=None), "Left behind."))
    api.rewind(session, first["snapshot"])
    asking = api.ask(session, script(call("ask_always", probe=Probe()), "Approved."))
    api.send(session, script("Steered."), on_busy="steer")
    api.decide(api.tool_calls(asking)[0], "approve")
    api.wait_for(asking, "completed")
    failed = api.ask(session, script(fail(503, "Mended.", times=1)), budget={"retry_seconds": 0})
    api.wait_for(api.retry(failed), "completed")
    api.wait_for(api.send(session, script("Spared."), model="down", budget={"retry_seconds": 0}), "completed")
    api.wait_for(api.post(f"{path}/compact/"), "completed")
    held = api.send(session, script(say("Half ", hold(Probe()), "never sent")))
    with api.stream(f"runs/{held['id']}/stream/") as half:
        half.until("text.delta")
    api.cancel(held)
    api.patch(f"{path}/", title="Grüße, renamed")
    api.post(f"sessions/{(fork := api.fork(session, snapshot=first['snapshot']))['id']}/end/")
    api.ask(untitled := api.new_session(agent="mindful", title=""), "I like tea.")
    errands_done(api, untitled)
    stored = (event for each in (session, fork, untitled) for event in api.events(each))
    return session, [*stream.seen, *stored, *cause_the_rarer_events(api)]


def cause_the_rarer_events(api):
    """Those of an end user's upload, an archive, a pause before another attempt, and a dismissed input."""
    with api.end_user() as visitor:
        path = f"sessions/{(session := visitor.new_session())['id']}"
        visitor.request("PUT", f"{path}/files/mine.txt", content=b"Mine").raise_for_status()
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("packed.txt", "Packed")
    api.request("POST", f"{path}/files/", content=packed.getvalue()).raise_for_status()
    with api.stream(f"{path}/runs/", {"input": script(fail(503, "Mended.", times=1)), "stream": True}) as stream:
        stream.until("run.ended")
    waiting = api.ask(session, script(call("ask_always", probe=Probe())))
    api.post(f"runs/{api.cancel(api.send(session, 'Never sent.'))['id']}/dismiss/")
    api.cancel(waiting)
    return [*stream.seen, *api.events(session)]


def add_the_rest(api, session, export):
    """Trials, an import, a schedule's session, signed reasoning, history that outlived its session, a long input."""
    first = api.rows(f"sessions/{session['id']}/runs/")[0]
    compared = api.post(f"sessions/{session['id']}/compare/", input=script("Compared."), models=["chat", "claude"])
    scheduled = api.post(f"schedules/{api.rows('schedules/')[0]['id']}/run/")
    for run in (*compared["runs"], api.post(f"runs/{first['id']}/replay/"), scheduled):
        api.wait_for(run, "completed")
    assert api.request("POST", "sessions/import/", content=export).status_code == 201
    api.ask(doomed := api.new_session(model="claude"), script(say("Inherited.", think="Signed.")))
    api.fork(doomed, title="Heir")
    api.delete(f"sessions/{doomed['id']}/")
    api.ask(api.new_session(), f"{'and ' * 10_000}{BURIED_WORD} {'so ' * 15_000}")


def serve_an_end_user(site):
    """A session with all that one can be given, and a conversation on each protocol that keeps a table."""
    api, served = site.api, {"end_user": "kim", "context": {"tenant": "acme"}, "secrets": {"shop": "a secret"}}
    session = api.new_session(instructions="Be kind.", messages=[{"role": "user", "text": "Hello"}], **served)
    run = api.ask(
        session, script(call("pick"), "7"), client_tools=[{"name": "pick"}], output_schema={"type": "integer"}
    )
    api.decide(api.tool_calls(run)[0], "answer", text="Friday")
    api.wait_for(run, "completed")
    said = [{"id": "first", "role": "user", "content": script("Hi.")}]
    for path, body in {
        "/openai/v1/responses": {"model": "tester", "input": script("Hi.")},
        "/agui/tester/": {"threadId": "thread", "runId": "run", "messages": said},
    }.items():
        site.http.post(path, json=body, headers=api.authorization).raise_for_status()
        errands_done(api, api.rows("sessions/")[0])


def work_on_a_repository(api, git_server):
    """A clone and a push, a file in pieces, an environment and a skill."""
    api.post("environments/", name="python", setup="true", secrets={"TOKEN": "a secret"})
    api.post("skills/", name="tidy", description="Tidies up.", body="Put things away.", status="draft")
    project = Project(api, git_server, users=["bob"], groups=["Reviewers"])
    project.put(session := project.cloned(), "large.bin", bytes(5 * 2**20))
    assert project.push(session)["status"] == "completed"


def evaluate_two_versions(api):
    """Feedback, a suite, a version that breaks its case, and the search for it. Only the model desk says "Noted"."""
    api.new_agent(name="clerk", model="desk")
    run = api.ask(api.new_session(agent="clerk"), "Take a note.")
    api.post(f"runs/{run['id']}/feedback/", score=1, comment="Quick.")
    api.post("agents/clerk/versions/", model="chat", note="Cheaper.")
    api.post("suites/", name="notes")
    case = api.post("suites/notes/cases/", run=run["id"], checks=[{"type": "contains", "text": "Noted"}])
    api.post("suites/notes/cases/", input="Say something.", checks=[{"type": "matches", "pattern": "."}])
    baseline = None
    for version in (1, 2):
        baseline = api.post("suites/notes/evaluations/", agent="clerk", agent_version=version, baseline=baseline)["id"]
        assert api.get(f"evaluations/{baseline}/", wait=30)["status"] == "completed"
    bisection = api.post(f"evaluations/{baseline}/bisect/", case=case["id"])
    assert api.get(f"bisections/{bisection['id']}/", wait=30)["verdict"] == "found"
    return [f"runs/{run['id']}/feedback/", f"bisections/{bisection['id']}/"]


def work_as_a_team(api, colleague):
    """A project, in whose session a colleague takes over and asks for what needs a second person, and a share."""
    api.post("projects/", name="support", retention_days=36_500, daily_cost=100)
    api.request("PUT", "projects/support/members/bob/", {"role": "operator"}).raise_for_status()
    api.new_agent(name="helpdesk", project="support", tools=["add"], approvals={"add": "other"})
    session = api.new_session(agent="helpdesk")
    colleague.cancel(colleague.ask(session, script(call("add", a=1, b=2))))
    colleague.ask(session, script("Taken over."))
    shared = api.new_session()
    api.request("PUT", f"sessions/{shared['id']}/shares/bob/", {"role": "viewer"}).raise_for_status()


def leave_an_evaluation_unfinished(api, gate):
    api.post("suites/", name="unfinished")
    steps = script(say("Went ", hold(gate), "on."))
    api.post("suites/unfinished/cases/", input=steps, checks=[{"type": "contains", "text": "Went on."}])
    evaluation = api.post("suites/unfinished/evaluations/", agent="tester")
    gate.wait_reached(4)
    return evaluation["id"]


def leave_unfinished(api, gate):
    """Return runs in each state that an upgrade can meet them in. All that is under way is held at the gate."""
    steps = {
        "approval": call("ask_always", probe=Probe()),
        "question": call("ask_user", question="Which?"),
        "in a tool": call("unsafe", probe=gate, block=True),
        "in an answer": say("Went ", hold(gate), "on."),
    }
    runs = {name: api.send(api.new_session(title=name), script(step, "Went on.")) for name, step in steps.items()}
    runs["queued"] = api.send(runs["in an answer"]["session"], script("Went on."))
    runs["untitled"] = api.ask(api.new_session(model="desk", title=""), f"Hold the title at {gate}.")
    for name in ("approval", "question"):
        api.wait_for(runs[name], "waiting")
    gate.wait_reached(3)
    return {name: run["id"] for name, run in runs.items()}
