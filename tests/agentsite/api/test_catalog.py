from tests.support.probes import unique


def test_a_model_is_addressed_by_name_and_can_be_changed_and_deleted(site, api):
    name = site.new_model(name=unique("llama3.2:1b (Q4) "), fallback="chat")
    assert api.get(f"models/{name}/") in api.rows("models/")
    changed = api.patch(f"models/{name}/", name=unique(), context_window=8000, fallback=None)
    assert (changed["context_window"], changed["fallback"], changed["has_key"]) == (8000, None, True)
    api.refused(404, "GET", f"models/{name}/")
    assert api.request("DELETE", f"models/{changed['name']}/").status_code == 204
    api.refused(404, "GET", f"models/{changed['name']}/")


def test_what_is_in_use_cannot_be_deleted_and_the_error_names_the_user(site, api):
    model = site.new_model()
    agent = api.new_agent(model=model)
    session = api.new_session(agent=agent)
    assert agent in api.refused(409, "DELETE", f"models/{model}/")["message"]
    assert "sessions" in api.refused(409, "DELETE", f"agents/{agent}/")["message"]
    api.ask(session, "Hi")
    api.patch(f"sessions/{session['id']}/", agent="tester")
    api.delete(f"agents/{agent}/")
    api.delete(f"models/{model}/")
    assert [(turn["agent"], turn["model"]) for turn in api.turns(session)] == [(agent, model)]


def test_fallbacks_cannot_form_a_circle(site, api):
    first = site.new_model()
    for fallback in (first, site.new_model(fallback=first)):
        assert "circle" in api.refused(400, "PATCH", f"models/{first}/", {"fallback": fallback})["message"]


def test_a_change_that_changes_nothing_makes_no_revision(api):
    agent = api.get(f"agents/{api.new_agent(tools=['add'], budget={'max_turns': 3})}/")
    assert api.patch(f"agents/{agent['name']}/", tools=["add"]) == agent


def test_a_retired_agent_starts_no_session_and_those_that_have_it_go_on(api):
    session = api.new_session(agent=(agent := api.new_agent()))
    other = f"sessions/{api.new_session()['id']}/"
    assert api.patch(f"agents/{agent}/", retired=True)["retired"]
    for method, path in (("POST", "sessions/"), ("PATCH", other), ("POST", f"{other}fork/")):
        assert "retired" in api.refused(400, method, path, {"agent": agent})["message"]
    assert api.ask(session, "Hi")["status"] == "completed"
    api.patch(f"agents/{agent}/", retired=False)
    assert api.new_session(agent=agent)["agent"] == agent


def test_a_model_is_retired_once_no_agent_needs_it(site, api):
    agent = api.new_agent(model=(model := site.new_model()))
    session = api.new_session(model=model)
    assert agent in api.refused(400, "PATCH", f"models/{model}/", {"retired": True})["message"]
    api.patch(f"agents/{agent}/", model="chat")
    api.patch(f"models/{model}/", retired=True)
    runs = f"sessions/{api.new_session()['id']}/runs/"
    for path, body in (("sessions/", {}), ("agents/", {"name": unique()}), (runs, {"input": "Hi"})):
        assert "retired" in api.refused(400, "POST", path, body | {"model": model})["message"]
    assert api.ask(session, "Hi")["status"] == "completed"


def test_subagents_are_checked_and_follow_a_rename_and_a_deletion(api):
    helper, parent = api.new_agent(), f"agents/{api.new_agent()}/"
    assert api.get(parent)["subagents"] is None
    assert "nobody" in api.refused(400, "PATCH", parent, {"subagents": ["nobody"]})["message"]
    assert api.patch(parent, subagents=[helper, helper])["subagents"] == [helper]
    renamed = api.patch(f"agents/{helper}/", name=unique())["name"]
    assert api.get(parent)["subagents"] == [renamed]
    api.delete(f"agents/{renamed}/")
    assert api.get(parent)["subagents"] == []
    assert api.patch(parent, subagents=None)["subagents"] is None


def test_a_model_has_answered_only_at_its_present_address(site, api):
    model = site.new_model()
    assert not api.get(f"models/{model}/")["has_answered"]
    api.ask(api.new_session(model=model), "Hi")
    assert api.patch(f"models/{model}/", context_window=9000)["has_answered"]
    assert not api.patch(f"models/{model}/", model_id="another")["has_answered"]


def test_only_a_provider_with_two_protocols_takes_one(site, api):
    assert api.patch(f"models/{site.new_model()}/", protocol="responses")["protocol"] == "responses"
    error = api.refused(400, "PATCH", f"models/{site.new_model('anthropic')}/", {"protocol": "chat"})
    assert "only one protocol" in error["message"]
