import json

import pytest

from runs_app.tools.redaction import redact
from sessions_app.text import plain
from tests.runs_app.builtin_tools.steps import outcomes, turn, upload, use
from tests.support.scripts import call, script
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("at postgres://shop:p@ss/1@db:5432/x failed", "at postgres://shop:***@db:5432/x failed"),
        ("redis://:secret@cache", "redis://:***@cache"),
        ("'https://ghp_abc@example.com/a.git'", "'https://***@example.com/a.git'"),
        ("url: /v1/a?page=2&api_key=abc (Caused by", "url: /v1/a?page=2&api_key=*** (Caused by"),
        ("https://b.example/o?X-Amz-Signature=f00&x=1", "https://b.example/o?X-Amz-Signature=***&x=1"),
        ("https://chat.example/hooks/T01/aB3dE5fG7hI9jK1lM3nO5pQ7", "https://chat.example/hooks/T01/***"),
        ("host=db password=secret user=shop", "host=db password=*** user=shop"),
        ("http://example.com:8080/@ada/posts?page=2", "http://example.com:8080/@ada/posts?page=2"),
    ],
)
def test_credentials_in_addresses_are_hidden(text, safe):
    assert redact(text) == safe


def test_an_exception_is_logged_with_its_traceback_and_its_password_goes_nowhere(site, api, session, model_server):
    run = api.ask(session, text := script(call("connect", host="db")))
    assert outcomes(api, run) == [("failed", "ConnectionError: Could not reach postgres://shop:***@db/orders")]
    wait_until(lambda: f"connect raised an exception in the call {api.tool_calls(run)[0]['id']}" in site.log, "a log")
    assert 'tools.py", line' in site.log
    sent = json.dumps([seen["body"] for seen in model_server.requests(text)])
    assert "hunter2" not in sent + site.log
    assert "Traceback" not in sent


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("\x1b[1;31mFAILED\x1b[0m a\x1b(B", "FAILED a"),
        ("get\n 10%\r 50%\r100%\r\ndone\r\n", "get\n100%\ndone\n"),
        ("working\r       \r\x1b[Kok", "ok"),
        ("one\x1b[1Gtwo", "two"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07", "link "),
        ("b\bbo\bold\t[1m", "bold\t[1m"),
    ],
)
def test_output_is_what_a_terminal_would_end_up_showing(output, shown):
    assert plain(output) == shown


def test_a_result_fills_at_most_a_quarter_of_a_small_window(site, api, agent):
    model = site.new_model(context_window=16_000)

    def result(name, **arguments):
        session = api.new_session(agent=agent, model=model)
        upload(api, session, "long", b"line\n" * 10_000)
        return turn(api, session, use(name, **arguments))[0][1]

    latin, japanese = (result("echo", text=letter, times=40_000) for letter in "a語")
    read = result("read_file", path="long")
    assert (latin.count("a" * 1000), japanese.count("語")) == (16, 5333)
    assert read.endswith(f"read on with start_line={read.count('line' + chr(10)) + 1}]")
    assert 15_000 < len(read) <= 16_000


@pytest.mark.bubblewrap
def test_a_command_that_fails_has_a_caveat_and_its_colours_and_progress_are_dropped(api):
    session = api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"}))
    commands = (r"printf '1%%\r\033[32m100%%\033[0m\n'", "exit 3")
    run = api.ask(session, script(*(call("shell", command=command) for command in commands)))
    made = [(each["result"], each["caveat"] or None) for each in api.tool_calls(run)]
    assert made == [("100%\n[Exit code 0]", None), ("[Exit code 3]", "nonzero_exit")]
