"""The schemas of outputs and of clients' tools, as each provider gets them."""

import json
from functools import cache

import pytest

from runs_app.schemas.portable import for_models
from tests.support.model_server.formats import output_format
from tests.support.scripts import call, calls, invocation, script

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
ORDER = {"type": "object", "properties": {"reason": TEXT, "n": NUMBER | {"minimum": 1}}, "required": ["reason", "n"]}
ANSWER = {"reason": "late", "n": 1}
CLAUDE = "claude-sonnet-4-6"
MODELS = [
    ("openai-compatible", "scripted"),
    ("openai", "gpt-5"),
    ("anthropic", CLAUDE),
    ("google", "gemini-3-pro-preview"),
]


def holding(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


@pytest.fixture
def formats(api, model_server):
    """Run to a fitting answer, and return each request's status and format."""
    agent_with = cache(lambda *tools: api.new_agent(tools=tools))

    def run(model, schema=ORDER, answer=ANSWER, tools=(), before=(), **fields):
        session, text = api.new_session(agent=agent_with(*tools)), script(*before, json.dumps(answer))
        ended = api.ask(session, text, model=model, output_schema=schema, **fields)
        assert (ended["detail"], ended["output_json"]) == (None, answer)
        seen = model_server.requests(text)
        assert all("fits the JSON Schema below" in json.dumps(each["body"]) for each in seen)
        return [(each["status"], output_format(each["body"], each["protocol"])) for each in seen]

    return run


@pytest.mark.parametrize(
    ("provider", "model_id", "alone", "with_tools"),
    [
        ("openai", "gpt-5", True, True),
        ("anthropic", CLAUDE, True, True),
        ("anthropic", "claude-3-haiku-20240307", False, False),
        ("google", "gemini-3-pro-preview", True, True),
        ("google", "gemini-2.5-flash", True, False),
        ("ollama", "llama3.2", True, False),
        ("openai-compatible", "scripted", True, False),
    ],
)
def test_a_provider_enforces_the_schema_where_it_can(site, formats, provider, model_id, alone, with_tools):
    address = site.model_server.base_url("openai" if provider == "ollama" else provider)
    model = site.new_model(provider, model_id=model_id, base_url=address)
    for tools, native in (([], alone), (["add"], with_tools)):
        [(_, sent)] = formats(model, tools=tools)
        assert (sent and list(sent["schema"]["properties"])) == (["reason", "n"] if native else None)


def test_openai_is_strict_only_where_that_changes_nothing(site, formats):
    model = site.new_model("openai", model_id="gpt-5", protocol="chat")
    assert formats(model, tools=["add"])[0][1]["strict"] is True
    assert formats(model, ORDER | {"required": ["n"]})[0][1]["strict"] is False
    [(_, sent)] = formats(model, holding(any={"type": "object"}), {"any": {"a": 1}})
    assert (sent["strict"], "additionalProperties" in json.dumps(sent)) == (False, False)


def test_a_model_on_its_way_to_a_goal_may_write_prose(site, formats):
    assert formats(site.new_model("openai", model_id="gpt-5"), mode="goal") == [(200, None)]


@pytest.mark.parametrize(("provider", "model_id"), MODELS)
def test_no_provider_is_sent_a_format_that_it_refuses(site, formats, provider, model_id):
    model = site.new_model(provider, model_id=model_id)
    for schema, answer in [
        ({"type": "array", "items": ORDER, "minItems": 2}, [ANSWER, ANSWER]),
        ({"oneOf": [ORDER, TEXT]}, "none"),
        ({"$ref": "#/$defs/Order", "$defs": {"Order": ORDER}}, ANSWER),
        (holding(next={"anyOf": [{"$ref": "#"}, {"type": "null"}]}), {"next": None}),
        (holding(a={}, b={"enum": [1]}, c=True), {"a": 1, "b": 1, "c": 1}),
        (holding(a=ORDER | {"type": ["object", "null"]}), {"a": None}),
        (holding(a=TEXT | {"pattern": r"^\p{L}$"}), {"a": "ë"}),
    ]:
        assert [status for status, _ in formats(model, schema, answer)] == [200], schema


def test_claude_is_not_forced_to_leave_a_map_empty(site, formats):
    schema = {"type": "object", "additionalProperties": NUMBER}
    assert formats(site.new_model("anthropic", model_id=CLAUDE), schema, {"a": 1}) == [(200, None)]


@pytest.mark.parametrize(("model_id", "status"), [("a-no-formats", 400), ("a-broken-formats", 500)])
def test_a_server_that_refuses_the_format_is_asked_in_the_prompt_from_then_on(site, formats, model_id, status):
    seen = formats(site.new_model(model_id=model_id), before=["No."])
    assert [(code, bool(sent)) for code, sent in seen] == [(status, True), (200, False), (200, False)]


def test_a_fallback_is_asked_in_its_own_way(site, formats):
    fallback = site.new_model("anthropic", model_id="claude-3-haiku-20240307")
    *failed, last = formats(site.new_model(model_id="a-down", fallback=fallback), budget={"retry_seconds": 0})
    assert (failed[0][0], bool(failed[0][1]), last) == (503, True, (200, None))


@pytest.mark.parametrize(("model_id", "enforced"), [("scripted", True), ("a-no-formats", False)])
def test_the_inspector_shows_the_runs_settings_and_the_format_that_was_sent(site, api, model_id, enforced):
    settings, model = {"temperature": 1, "seed": 7}, site.new_model(model_id=model_id)
    agent, text = (
        api.new_agent(tools=[], model=model, settings=settings, output_schema=ORDER),
        script(json.dumps(ANSWER)),
    )
    asked = {"model": agent, "messages": [{"role": "user", "content": text}], "temperature": 0.25}
    assert api.request("POST", f"{site.url}/openai/v1/chat/completions", asked).is_success
    [session] = api.rows("sessions/", agent=agent)
    body = next(seen["body"] for seen in site.model_server.requests(text) if seen["status"] == 200)
    with site.new_browser("ada") as http:
        shown = http.get(f"/turns/{api.turns(session)[0]['id']}/request.json").json()
    sent = {"response_format": output_format(body, "chat")["schema"]} if enforced else {}
    assert shown["settings"] == {"temperature": 0.25, "seed": 7} | sent
    assert (shown["output_schema"], shown["instructions"]) == (ORDER, body["messages"][0]["content"])


def test_a_clients_tools_may_have_awkward_schemas(api, session, each_model, model_server):
    given = {
        "empty": ({}, {}),
        "bare": ({"type": "object"}, {"a": 1}),
        "untyped": ({"properties": {"a": {}, "b": {"type": "array"}}, "required": ["a", "b"]}, {"a": 1, "b": [2]}),
        "any": (holding(a={"description": "Anything."}), {"a": 1}),
        "defs": (holding(a={"$ref": "#/$defs/Order"}) | {"$defs": {"Order": ORDER}}, {"a": ANSWER}),
        "root": ({"$ref": "#/$defs/Order", "$defs": {"Order": ORDER}}, ANSWER),
        "loose": ({"$ref": "#/properties/a", "properties": {"a": {"type": "object"}}}, {"a": {}}),
        "tree": ({"type": "object", "properties": {"a": {"$ref": "#"}}}, {"a": {}}),
        "either": ({"oneOf": [holding(a=TEXT), holding(b=TEXT)]}, {"b": "x"}),
        "odd": (holding(**{"$top": NUMBER}), {"$top": 5}),
    }
    tools = [{"name": name, "description": "", "parameters": schema} for name, (schema, _) in given.items()]
    text = script(calls(*(invocation(name, arguments) for name, (_, arguments) in given.items())))
    run = api.wait_for(api.send(session, text, model=each_model, client_tools=tools), "waiting")
    waiting = {each["name"]: each["arguments"] for each in api.tool_calls(run, status="waiting")}
    assert waiting == {name: arguments for name, (_, arguments) in given.items()}
    api.cancel(run)


def test_a_call_that_does_not_fit_never_reaches_the_client_and_one_that_does_has_the_clients_names(api, session):
    tool = {"name": "page", "description": "", "parameters": holding(**{"$top": NUMBER})}
    [offered] = for_models(tool["parameters"])[1]
    run = api.send(session, script(call("page", **{offered: "5"}), call("page", **{offered: 5})), client_tools=[tool])
    wrong, right = api.tool_calls(api.wait_for(run, "waiting"))
    assert wrong["result"].startswith("Invalid arguments for page: $top: '5' is not of type 'integer'")
    assert (wrong["status"], right["waiting_for"], right["arguments"]) == ("failed", "client", {"$top": 5})
    api.cancel(run)
