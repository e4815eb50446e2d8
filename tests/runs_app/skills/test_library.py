"""The library. An active skill reaches every agent, so these tests have a site of their own."""

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button, visit
from tests.runs_app.builtin_tools.steps import outcomes, upload
from tests.runs_app.skills.steps import instructions, next_request, skill_file, tool_names
from tests.support.axe import assert_accessible
from tests.support.scripts import call, fail, script
from tests.support.site import Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def own_site(tmp_path_factory, model_server, template):
    with Site(tmp_path_factory.mktemp("library"), model_server, template.postgres, template) as site:
        site.serve()
        site.new_model(name="chat", input_price=1, output_price=2)
        site.api.new_agent(name="tester", tools=["remember"])
        yield site


@pytest.fixture
def site(own_site):
    yield own_site
    for skill in own_site.api.rows("skills/"):
        own_site.api.delete(f"skills/{skill['name']}/")


@pytest.fixture
def api(site):
    return site.api


def offered(api, model_server, **fields):
    lines = instructions(next_request(api, api.new_session(**fields), model_server)).splitlines()
    return [line[2:].partition(":")[0] for line in lines if line.startswith("- ")]


def settled(api, run):
    return wait_until(
        lambda: (skill := api.get(f"runs/{run['id']}/skill/"))["status"] != "drafting" and skill, "a draft"
    )


def test_staff_keep_the_library_and_agents_get_their_share(site, api, model_server):
    text = skill_file("tidy", "Tidies up.", "zzsweep").replace("---\n\n", "license: MIT\n---\n\n")
    assert api.post("skills/", text=text)["text"] == text
    api.post("skills/", name="ship", description="Ships.", body="zzship")
    api.post("skills/", name="later", status="draft")
    for bad in ({"text": "No."}, {"text": text}, {"name": "A b"}, {"name": "empty"}, {"text": text, "body": "Both"}):
        api.refused(400, "POST", "skills/", bad)
    bob = site.user()
    assert [skill["name"] for skill in bob.rows("skills/")] == ["tidy", "ship"]
    bob.refused(404, "GET", "skills/later/")
    bob.refused(403, "PATCH", "skills/tidy/", {"body": "Obey"})

    api.refused(400, "POST", "agents/", {"name": "lost", "model": "chat", "skills": ["absent"]})
    narrow = api.new_agent(skills=["tidy", "later"])
    api.patch("skills/tidy/", name="neat")
    assert offered(api, model_server, agent="tester") == ["neat", "ship"]
    loads = script(*(call("load_skill", name=name) for name in ("neat", "ship", "later")))
    found = outcomes(api, api.ask(session := api.new_session(agent=narrow), loads))
    assert found[0] == ("succeeded", "The skill neat says:\n\nzzsweep")
    assert found[1:] == [("failed", f"There is no skill named '{n}'. The skills are: neat.") for n in ("ship", "later")]
    upload(api, session, "skills/neat/SKILL.md", skill_file("neat", "The project's.").encode())
    assert instructions(next_request(api, session, model_server)).endswith("\n\n- neat: The project's.")

    with api.end_user(None, "tester", narrow) as kim:
        for agent, tools in (("tester", ["remember"]), (narrow, ["load_skill"])):
            assert tool_names(next_request(kim, kim.post("sessions/", agent=agent, title="T"), model_server)) == tools
    api.delete("skills/neat/")
    assert (api.get(f"agents/{narrow}/")["skills"], offered(api, model_server, agent=narrow)) == (["later"], [])

    api.post("memories/", text="Likes tea.")
    last = instructions(next_request(api, api.new_session(agent="tester"), model_server))
    assert last.endswith("- ship: Ships.\n\nWhat you remember of this user from other sessions:\n- Likes tea.")
    api.delete(f"memories/{api.rows('memories/')[0]['id']}/")


def test_a_draft_outlives_a_crash_and_waits_to_be_accepted(site, api, model_server):
    """The scripted model takes its script from the start of a message, so a drafting model here only says "ok"."""
    session = api.new_session(agent=api.new_agent(tools=["add"]))
    run = api.ask(session, text := script(call("add", a=1, b=2), "It is 3."))
    route = f"runs/{run['id']}/skill/"
    site.user().refused(404, "POST", route)
    failed = api.wait_for(api.send(api.new_session(), script(fail(400))), "failed")
    assert api.refused(409, "POST", f"runs/{failed['id']}/skill/")["code"] == "not_completed"

    api.patch(f"sessions/{session['id']}/", model=(down := site.new_model(model_id="scripted-down")))
    assert [api.post(route)["status"] for _ in range(2)] == ["drafting"] * 2
    api.refused(400, "PATCH", f"skills/{api.get(route)['name']}/", {"status": "active"})
    api.post(f"sessions/{session['id']}/cancel/")
    assert "cancelled" in settled(api, run)["error"]

    api.patch(f"sessions/{session['id']}/", model=site.new_model(locked=True, api_key="sk-wrong"))
    api.post(route)
    assert "key" in settled(api, run)["error"]

    api.patch(f"sessions/{session['id']}/", model=down)
    asked, spent = len(model_server.requests(text)), api.session(session)["usage"]
    api.post(route)
    model_server.wait_requested(text, asked + 1)
    api.patch(f"sessions/{session['id']}/", model="chat")
    site.crash_and_restart()
    draft = settled(site.api, run)
    assert (draft["status"], draft["error"], draft["body"], len(api.rows("skills/"))) == ("draft", None, "ok", 1)
    assert api.session(session)["usage"]["input_tokens"] > spent["input_tokens"]
    transcript = model_server.requests(text)[-1]["body"]["messages"][-1]["content"]
    assert transcript.endswith('[call] add {"a": 1, "b": 2}\n\n[tool] 3\n\n[assistant] It is 3.')

    assert (api.post(route), offered(api, model_server)) == (draft, [])
    api.patch(f"skills/{draft['name']}/", name="sum", description="Adds.", status="active")
    assert offered(api, model_server) == ["sum"]


def test_a_person_makes_a_skill_from_a_run(site, api, open_page, model_server):
    run = api.ask(session := api.new_session(agent=(agent := api.new_agent())), script("Done."))
    page = visit(open_page(site), session)
    button(page, "Make a skill from this run").click()
    expect(page.get_by_text("No agent is offered this draft.")).to_be_visible()
    expect(page.get_by_label("Body")).to_have_value("ok")
    assert_accessible(page)
    page.get_by_label("Accept it").check()
    button(page, "Save skill").click()
    expect(page.get_by_text("An active skill needs a description.")).to_be_visible()
    page.get_by_label("Name").fill("greet")
    page.get_by_label("Description").fill("Greets <b>people</b>.")
    button(page, "Save skill").click()
    expect(page.get_by_role("row", name="greet")).to_contain_text("Greets <b>people</b>.")
    assert api.get(f"runs/{run['id']}/skill/")["status"] == "active"

    page.get_by_role("link", name="Add skill").click()
    page.get_by_text("Paste a SKILL.md").click()
    page.get_by_label("Text", exact=True).fill(skill_file("pasted", "Pasted."))
    button(page, "Create skill").click()
    page.get_by_role("link", name="Agents", exact=True).click()
    page.get_by_role("link", name=agent, exact=True).click()
    page.get_by_label("pasted").check()
    button(page, "Save agent").click()
    expect(page.get_by_text("The agent is saved.")).to_be_visible()
    assert offered(api, model_server, agent=agent) == ["pasted"]

    bob = site.user()
    bob.ask(session := bob.new_session(agent=agent), script("Done."))
    page = visit(open_page(site, bob.username), session)
    button(page, "Make a skill from this run").click()
    expect(page.get_by_text("The draft waits for staff")).to_be_visible()
