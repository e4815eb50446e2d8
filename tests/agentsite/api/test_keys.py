from tests.support.model_server import KEY
from tests.support.probes import unique
from tests.support.scripts import fail, script
from tests.support.site import MODELS

VARIABLES = {
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "google": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
}


def test_a_key_reaches_its_provider_and_nothing_else(site, api, session, model_server, each_model):
    model = site.new_model(MODELS[each_model], api_key=(key := unique("sk-secret-")))
    run = api.ask(session, text := script(fail(401, message="Incorrect API key: {key}.")), model=model)
    assert (model_server.requests(text)[0]["key"], run["end_reason"]) == (key, "auth_error")
    assert "Incorrect API key: [key]." in run["detail"]
    assert key not in str([api.get(f"models/{model}/"), api.events(session), api.snapshots(session), site.log])
    assert not [path for path in site.home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


def test_a_refused_key_stays_flagged_until_it_is_mended(site, api, session):
    model = site.new_model(locked=True, api_key="sk-not-the-right-one")
    run = api.ask(session, "Hi", model=model)
    assert api.patch(f"models/{model}/", context_window=100_000)["key_refused"]
    assert not api.patch(f"models/{model}/", api_key=f" {KEY}\n")["key_refused"]
    assert api.wait_for(api.retry(run))["output"] == "ok"


def test_an_answer_clears_the_flag(site, api, session):
    run = api.ask(session, script(fail(401, "Back.", times=1)), model=(model := site.new_model()))
    assert api.get(f"models/{model}/")["key_refused"]
    api.wait_for(api.retry(run), "completed")
    assert not api.get(f"models/{model}/")["key_refused"]


def test_keys_in_the_environment_make_an_agent_and_go_only_to_their_own_address(make_site, model_server):
    environment = {"ANTHROPIC_AUTH_TOKEN": KEY}
    for provider, (key, url) in VARIABLES.items():
        environment |= {key: KEY, url: model_server.base_url(provider, locked=True)}
    site = make_site(furnish=False, **environment)
    api = site.api
    session = api.post("sessions/")
    assert (session["agent"], api.ask(session, "Hi")["output"]) == ("default", "ok")
    adopted = api.rows("models/")
    assert [model["has_key"] for model in adopted] == [False] * len(VARIABLES)
    for model in adopted:
        assert api.ask(session, "Hi", model=model["name"])["output"] == "ok"
    for provider in MODELS.values():
        api.ask(session, text := unique(), model=site.new_model(provider, api_key=None))
        assert KEY not in str(model_server.requests(text)[0]["headers"])
    assert KEY not in site.log


def test_a_key_stored_under_another_secret_asks_to_be_entered_again(make_site):
    site = make_site()
    site.env["AGENTSITE_SECRET_KEY"] = "another secret key"
    site.crash_and_restart()
    run = site.api.ask(site.api.new_session(), "Hi")
    assert run["end_reason"] == "auth_error"
    assert "Enter it again" in run["detail"]
