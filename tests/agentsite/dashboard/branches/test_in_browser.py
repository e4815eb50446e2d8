import json
import re

from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button, session_id
from tests.support.axe import assert_accessible
from tests.support.model_server import KEY
from tests.support.probes import unique
from tests.support.scripts import call, fail, hold, say, script


def link(page, name):
    return page.get_by_role("link", name=name)


def test_the_tree_sets_two_branches_against_each_other_then_rewinds_and_forks(page, api, session):
    start = api.ask(session, script("Shared."))["snapshot"]
    first = api.ask(session, script(call("put_file", path="a.txt", text="same\n<b>old</b>\n"), "Kept tea."))
    api.rewind(session, start)
    steps = call("put_file", path="a.txt", text="same\nnew\n"), call("set_state", key="drink", value="coffee")
    api.ask(session, script(*steps, "Took coffee."), model="claude")

    page.goto(f"/sessions/{session['id']}/tree/")
    expect(page.locator(".pick[aria-current]")).to_contain_text("Head · claude · Answered")
    link(page, "vs: set Kept tea.").press("Enter")
    expect(page.get_by_role("heading", name="They diverge after snapshot 2")).to_be_visible()
    expect(page.get_by_role("region", name="Branch B")).to_contain_text("Kept tea.")
    expect(page.get_by_role("region", name="Files").locator("del, ins")).to_have_text(["new", "<b>old</b>"])
    expect(page.get_by_role("region", name="State")).to_contain_text('"drink": "coffee"')
    assert_accessible(page)

    expect(page.locator(".pick:focus")).to_contain_text("Left behind · chat · Answered")
    page.keyboard.press("Enter")
    button(page, "Rewind to here").click()
    page.wait_for_url(f"**/sessions/{session['id']}/")
    assert api.session(session)["head"] == first["snapshot"]

    page.goto(f"/sessions/{session['id']}/tree/?a={start}")
    button(page, "Fork from here").click()
    assert api.session(session_id(page))["forked_from"] == start


def test_answers_stream_side_by_side_and_the_winner_ends_the_others(page, console, site, api, session, probe):
    console.allow("400")
    broken = site.new_model(name=unique("broken"), locked=True, api_key="sk-not-the-right-key")
    page.goto(f"/sessions/{session['id']}/compare/")
    page.get_by_label("Message").fill(
        script(say("Half ", hold(probe), "done.", calls=call("ask_once", probe=probe).calls))
    )
    button(page, "Compare").click()
    expect(page.locator("form [data-error]")).to_have_text("Choose 2 to 6 models.")
    assert_accessible(page)
    for name in ("claude", broken):
        page.get_by_label(name, exact=True).check()
    button(page, "Compare").click()

    chat, claude, failing = (page.get_by_role("region", name=name, exact=True) for name in ("chat", "claude", broken))
    for lane in (chat, claude):
        expect(lane.locator(".prose")).to_have_text("Half")
    expect(failing).to_contain_text("The provider refused the key")
    probe.open()
    expect(chat).to_contain_text("ask_once needs approval")
    button(claude, "Approve").click()
    expect(claude.get_by_role("status")).to_have_text("Completed")
    expect(claude.locator(".prose")).to_have_text(["Half done.", "ok"])
    expect(claude.locator(".figures")).to_contain_text(re.compile(r"First token\d.*Turns2.*Cost<?\$0\.", re.S))
    assert_accessible(page)

    loser = link(chat, "Open").get_attribute("href").split("/")[-2]
    button(claude, "Go on with this one").click()
    assert api.session(session_id(page))["model"] == "claude"
    assert [run["status"] for run in api.rows(f"sessions/{loser}/runs/")] == ["cancelled"]
    page.goto(f"/sessions/{session['id']}/compare/")
    expect(page.locator("tbody .badge")).to_have_text([broken, "chat", "claude"])


def test_a_replay_shows_what_was_recorded_what_waits_and_where_it_diverged(page, api, session, probe):
    effect = call("unsafe", probe=probe)
    plays = script(effect, "Old answer.", effect, call("add", a=1, b=2), "New answer.", by_request=True)
    run = api.ask(session, plays)
    page.goto(f"/runs/{run['id']}/replay/")
    page.get_by_label("Model", exact=True).select_option("claude")
    button(page, "Replay").click()

    expect(page.locator("#verdict")).to_contain_text("Diverged at turn 2: the calls differ.")
    expect(page.locator("#new-1")).to_contain_text("Recorded result: it did not run.")
    expect(page.locator("#old-2")).to_contain_text("Old answer.")
    expect(page.locator("#new-2")).to_contain_text("Approving runs it for real.")
    assert_accessible(page)
    button(page, "Approve").click()
    expect(page.locator("#new-3")).to_contain_text("New answer.")
    expect(page.locator("#new-2")).to_contain_text("Ran for real.")
    expect(page.get_by_role("region", name="Replay")).to_contain_text(re.compile("claude.*Completed.*Turns3", re.S))
    assert len(probe.trace) == 1
    link(page, "Replay again").click()
    expect(link(page, "claude · tester")).to_be_visible()


def test_a_turn_shows_its_time_and_the_request_that_the_model_got(page, site, api, model_server, probe):
    agent = api.new_agent(instructions="Be <brief>.", tools=["ask_always"], settings={"temperature": 0.5})
    session = api.new_session(agent=agent)
    plays = script(fail(503, times=1, calls=call("ask_always", probe=probe).calls), "Done.")
    run = api.ask(session, plays)
    page.goto(f"/turns/{api.turns(session)[0]['id']}/")
    expect(page.locator("#timeline")).to_contain_text("so far")
    api.decide(api.tool_calls(run)[0], "approve")
    api.wait_for(run, "completed")
    api.patch(f"agents/{agent}/", instructions="Changed since.", settings={})
    expect(page.locator(".across-head .badge")).to_have_text("Completed")
    for words in ("Failed attempts", "Waiting", "Tool running"):
        expect(page.locator(".legend")).to_contain_text(words)
    assert_accessible(page)

    link(page, "Next turn").click()
    expect(page.locator("#request")).to_contain_text("Be <brief>.")
    expect(page.locator(".sent strong")).to_have_text(["User", "Assistant", "Tool"])
    text = page.request.get(link(page, "As JSON").get_attribute("href")).text()
    shown, body = json.loads(text), model_server.requests(plays)[-1]["body"]
    instructions, asked, answered, result = body["messages"]
    assert shown["instructions"] == instructions["content"]
    assert shown["settings"] == {"temperature": body["temperature"]}
    assert [tool["name"] for tool in shown["tools"]] == [tool["function"]["name"] for tool in body["tools"]]
    parts = [message["parts"][0] for message in shown["messages"]]
    assert [parts[0]["text"], parts[1]["id"]] == [asked["content"], answered["tool_calls"][0]["id"]]
    assert parts[2]["text"] == result["content"]
    assert KEY not in text + page.content()
