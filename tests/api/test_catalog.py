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
