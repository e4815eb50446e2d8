import re

import pytest

from tests.runs_app.worker.events import errands_done
from tests.support.scripts import call, script

TITLE, FACTS = "Write a title", "List the lasting facts"


@pytest.fixture
def ada(lab):
    yield lab.api
    for memory in lab.api.rows("memories/"):
        lab.api.delete(f"memories/{memory['id']}/")


@pytest.fixture
def agent(lab, receiver, probe):
    """Its errands wait at the probe, and find one fact in each "I like ..."."""

    def answer(body):
        if TITLE not in body and FACTS not in body:
            return 400 if "Fail" in body else "Noted."
        probe.record()
        probe.pass_gate()
        return '"Warm drinks"\nand more' if TITLE in body else "\n".join(f"- Likes {x}." for x in liked(body))

    receiver.answer = answer
    return lab.api.new_agent(model=lab.new_model(base_url=receiver.url), tools=["remember"])


def liked(body):
    return re.findall(r"I like (\w+)", body)


def facts(api):
    return sorted(memory["text"] for memory in api.rows("memories/"))


def test_errands_delay_no_message_and_mine_each_once_also_at_the_end(ada, agent, receiver, probe):
    session = ada.new_session(agent=agent, title="")
    ada.ask(session, "I like tea")
    probe.wait_reached(2)
    assert ada.ask(session, "I like cocoa")["output"] == "Noted."
    assert ada.session(session)["status"] == "idle"
    probe.open()
    assert sorted(errands_done(ada, session)) == [("memory", "completed"), ("title", "completed")]
    assert ada.session(session)["title"] == "Warm drinks"
    assert ada.ask(session, "Fail, though I like milk")["status"] == "failed"
    ada.post(f"sessions/{session['id']}/end/")
    errands_done(ada, session)
    assert [liked(body) for body in receiver.bodies(FACTS)] == [["tea"], ["cocoa"], ["milk"]]
    assert facts(ada) == ["Likes cocoa.", "Likes milk.", "Likes tea."]
    assert ada.session(session)["usage"]["input_tokens"] == 100 * (2 + 1 + 3)


def test_cancel_stops_errands_and_the_next_takes_up_from_the_cursor(ada, agent, probe):
    session = ada.new_session(agent=agent, title="")
    ada.ask(session, "I like tea")
    probe.wait_reached(2)
    ada.post(f"sessions/{session['id']}/cancel/")
    probe.open()
    assert sorted(errands_done(ada, session)) == [("memory", "cancelled"), ("title", "cancelled")]
    assert (ada.session(session)["title"], facts(ada)) == ("", [])
    ada.ask(session, "I like cocoa")
    errands_done(ada, session)
    assert facts(ada) == ["Likes cocoa.", "Likes tea."]


def test_errands_outlast_a_crash_and_leave_a_given_title_alone(lab, ada, agent, probe):
    session = ada.new_session(agent=agent, title="")
    ada.ask(session, "I like tea")
    probe.wait_reached(2)
    lab.crash_and_restart()
    probe.wait_reached(4)
    ada.patch(f"sessions/{session['id']}/", title="Mine")
    probe.open()
    errands_done(ada, session)
    assert (ada.session(session)["title"], facts(ada)) == ("Mine", ["Likes tea."])


def test_memories_are_one_users_and_are_recalled_within_the_limit(lab, ada, receiver):
    bob, model = lab.user("bob"), lab.new_model(base_url=receiver.url)

    def told(api):
        api.ask(api.new_session(model=model, title="Later"), "Hi")
        return receiver.bodies()[-1]

    ada.post("memories/", text="Oldest. " * 11)
    session = ada.new_session(agent=ada.new_agent(tools=["remember"]), title="First")
    ada.ask(session, script(call("remember", fact="Lives in Porto."), call("remember", fact="lives in porto."), "Ok."))
    errands_done(ada, session)
    newest, _ = ada.rows("memories/")
    path = f"memories/{newest['id']}/"
    assert "Porto" in told(ada)
    assert "Oldest" not in receiver.bodies()[-1]
    assert "Porto" not in told(bob)
    assert bob.rows("memories/") == []
    for method in ("GET", "PATCH", "DELETE"):
        bob.refused(404, method, path, {"text": "Mine"} if method == "PATCH" else None)
    ada.refused(400, "PATCH", path, {"text": " "})
    ada.patch(path, text="Lives in Faro.")
    assert "Faro" in told(ada)
    ada.delete(path)
    assert "Faro" not in told(ada)
    assert "Oldest" in receiver.bodies()[-1]
