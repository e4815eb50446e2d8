import pytest

from tests.agentsite.protocols.openai.clients import assistant, data_url, user


def send(api, route, body, method="POST", **options):
    return api.request(method, f"{api.url}/openai/v1/{route}", body, **options)


def error_of(response, status):
    assert response.status_code == status, response.text
    assert response.json()["error"].keys() == {"message", "type", "param", "code"}
    return response.json()["error"]


def part(**fields):
    return {"input": [user([fields])]}


RESPONSES = [
    ("conversation", {"conversation": "conv_1"}),
    ("max_tool_calls", {"max_tool_calls": 2}),
    ("top_logprobs", {"top_logprobs": 3}),
    ("include", {"include": ["message.output_text.logprobs"]}),
    ("tool_choice", {"tool_choice": "required"}),
    ("tool_choice", {"tool_choice": {"type": "function", "name": "weather"}}),
    ("tools[0].type", {"tools": [{"type": "web_search"}]}),
    ("tools[0]", {"tools": [3]}),
    ("tools", {"tools": [{"type": "function", "name": "add"}]}),
    ("text.format", {"text": {"format": {"type": "json_schema", "name": "x", "schema": {"type": "nonsense"}}}}),
    ("text.format.schema", {"text": {"format": {"type": "json_schema"}}}),
    ("temperature", {"temperature": 7}),
    ("temperature", {"temperature": "hot"}),
    ("max_output_tokens", {"max_output_tokens": 10**30}),
    ("reasoning.effort", {"reasoning": {"effort": "heroic"}}),
    ("metadata", {"metadata": {"a": 1}}),
    ("user", {"user": "u" * 201}),
    ("store", {"background": True, "store": False}),
    ("input", {"input": None}),
    ("input", {"input": " "}),
    ("input", {"input": []}),
    ("input", {"input": [user("hi"), assistant("Well,")]}),
    ("input[0].type", {"input": [{"type": "compaction"}]}),
    ("input[0].content[0].file_id", part(type="input_file", file_id="file_1")),
    ("input[0].content[0].image_url", part(type="input_image", image_url="https://example.com/a.png")),
    ("input[0].content[0].image_url", part(type="input_image", image_url="data:image/png;base64,é!")),
    ("input", part(type="input_file", file_data=data_url(bytes(range(256)), "application/zip"))),
    ("input", part(type="input_file", filename="..", file_data=data_url(b"text", "text/plain"))),
]
CHATS = [
    ("n", {"n": 2}),
    ("logprobs", {"logprobs": True}),
    ("functions", {"functions": []}),
    ("response_format.type", {"response_format": {"type": "grammar"}}),
    ("tools[0].function", {"tools": [{"type": "function"}]}),
    ("messages", {"messages": [{"role": "tool", "tool_call_id": "call_1", "content": "3"}]}),
    ("messages[0].role", {"messages": [{"role": "function"}]}),
    ("messages[0].content[0].type", {"messages": [user([{"type": "input_audio"}])]}),
]


def test_a_parameter_that_cannot_be_honoured_is_refused_by_name(site):
    api = site.user()
    for route, usual, cases in (
        ("responses", {"input": "hi"}, RESPONSES),
        ("chat/completions", {"messages": [user("hi")]}, CHATS),
    ):
        for param, body in cases:
            error = error_of(send(api, route, {"model": "tester", **usual, **body}), 400)
            assert (error["param"], error["type"]) == (param, "invalid_request_error")
            assert param in error["message"]
    assert api.rows("sessions/") == []


@pytest.mark.parametrize("route", ["embeddings", "responses/compact", "responses/resp_%00", "models/%00", ""])
def test_what_is_not_there(api, route):
    error_of(send(api, route, None, "GET"), 404)


def test_other_errors_have_the_same_shape(api):
    assert (
        error_of(send(api, "models", None, "GET", headers={"Authorization": "Bearer no"}), 401)["code"]
        == "invalid_api_key"
    )
    assert error_of(send(api, "responses", {"model": "nobody", "input": "hi"}), 404)["code"] == "model_not_found"
    error_of(send(api, "responses", {"model": "tester", "input": "hi", "top_p": float("nan")}), 400)
    error_of(send(api, "responses", []), 400)
    error_of(send(api, "responses", None), 400)
    error_of(send(api, "responses", None, "PUT"), 405)


def test_text_that_no_database_holds_is_mended(api):
    odd = "a\0b\ud800"
    body = {"model": "tester", "input": [user(odd), assistant(odd), user(odd)], "instructions": odd, "user": odd}
    response = send(api, "responses", body | {"metadata": {odd: odd}})
    assert api.texts(response.headers["Agentsite-Session"]) == [*["a\ufffdb\ufffd"] * 3, "ok"]
