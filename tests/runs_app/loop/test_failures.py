import socket

import pytest

from tests.support.scripts import call, calls, fail, invocation, say, script
from tests.support.site import MODELS

NO_RETRY = {"retry_seconds": 0}


def ending(run):
    assert run["status"] == "failed", run
    assert run["detail"]
    return run["end_reason"]


@pytest.mark.parametrize("status", [408, 429, 500, 529])
def test_a_passing_error_is_retried(api, session, model_server, each_model, status):
    run = api.ask(session, text := script(fail(status, "Back.", times=1)), model=each_model)
    assert (run["output"], run["turns"]) == ("Back.", 1)
    assert [seen["status"] for seen in model_server.requests(text)] == [status, 200]


def test_retry_after_is_honoured(api, session, model_server, each_model):
    api.ask(session, text := script(fail(429, "Back.", retry_after=1, times=1)), model=each_model)
    refused, answered = model_server.requests(text)
    assert answered["opened_at"] - refused["opened_at"] >= 1


def test_a_retry_after_beyond_the_budget_fails_at_once(api, session, model_server):
    assert ending(api.ask(session, text := script(fail(429, retry_after=3600)))) == "model_error"
    assert len(model_server.requests(text)) == 1


def test_retries_end_with_the_providers_own_words(api, session, model_server):
    run = api.ask(session, text := script(fail(503, message="Overloaded.")), budget={"retry_seconds": 0.4})
    assert (ending(run), run["detail"]) == ("model_error", "chat answered 503: Overloaded.")
    assert len(model_server.requests(text)) > 1
    head = api.snapshots(session)[-1]
    assert (head["id"], head["status"], head["error"]) == (api.session(session)["head"], "failed", run["detail"])
    assert [event["type"] for event in api.events(session)].count("run.ended") == 1


@pytest.mark.parametrize(("status", "reason"), [(400, "model_error"), (404, "model_error"), (401, "auth_error")])
def test_a_lasting_error_is_not_retried(site, api, session, model_server, each_model, status, reason):
    model = site.new_model(api.get(f"models/{each_model}/")["provider"])
    assert ending(api.ask(session, text := script(fail(status)), model=model)) == reason
    assert len(model_server.requests(text)) == 1


@pytest.mark.parametrize("cut", ["clean", "abrupt"])
def test_a_stream_without_its_finish_frame_is_no_answer(api, session, each_model, cut):
    run = api.ask(session, script(say("Half", cut=cut)), model=each_model, budget=NO_RETRY)
    assert (ending(run), run["output"]) == ("connection_lost", None)
    assert [(said["text"], said["interrupted"]) for said in api.messages(session)[1:]] == [("Half", True)]


def test_the_calls_of_a_cut_stream_are_not_run(api, session, probe, each_model):
    step = calls(invocation("unsafe", {"probe": probe}), cut="clean", times=1)
    assert api.ask(session, script(step, "Done."), model=each_model)["output"] == "Done."
    assert len(probe.trace) == 1


def test_an_address_that_refuses_connections_is_a_lost_connection(site, api, session, each_model):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        provider, url = api.get(f"models/{each_model}/")["provider"], f"http://127.0.0.1:{deaf.getsockname()[1]}"
        run = api.ask(session, "Hi", model=site.new_model(provider, base_url=url), budget=NO_RETRY)
    assert ending(run) == "connection_lost"


@pytest.mark.parametrize(("finish", "reason"), [("length", "output_truncated"), ("filter", "refused")])
def test_an_answer_that_the_provider_stopped_fails_and_keeps_its_text(api, session, each_model, finish, reason):
    run = api.ask(session, script(say("So far", finish=finish)), model=each_model)
    assert (ending(run), run["output"], api.texts(session, "assistant")) == (reason, "So far", ["So far"])


def test_a_history_that_cannot_fit_overflows(site, api, session, each_model):
    model = site.new_model(api.get(f"models/{each_model}/")["provider"], model_id="scripted-window-10")
    assert ending(api.ask(session, "Hi", model=model)) == "context_overflow"


# Anthropic's and Google's SDKs pass over JSON that they do not know.
@pytest.mark.parametrize(
    ("model", "garbage"), [*((model, "{not json") for model in MODELS), ("chat", "[1, 2]"), ("responses", "[1, 2]")]
)
def test_a_reply_that_breaks_the_protocol_is_rejected(api, session, model, garbage):
    run = api.ask(session, script(say("Hi", garbage=garbage)), model=model, budget=NO_RETRY)
    assert ending(run) == "observation_rejected", run["detail"]
    assert api.ask(session, "Go on.", model=model)["output"] == "ok"


def test_three_invalid_turns_in_a_row_are_stuck(api, session):
    run = api.ask(session, script(call("nope"), call("add", a="x"), say()))
    assert (ending(run), run["turns"]) == ("agent_stuck", 3)


def test_an_empty_answer_is_an_invalid_turn_on_every_protocol(api, session, each_model):
    run = api.ask(session, script(say()), model=each_model, budget=NO_RETRY)
    assert (ending(run), run["turns"]) == ("agent_stuck", 3)


def test_a_valid_turn_starts_the_count_of_invalid_ones_anew(api, session):
    invalid = calls(invocation("nope", '{"n": "{step}"}'), repeat=2)
    assert api.ask(session, script(invalid, call("add", a=1, b=1), invalid, "Done."))["output"] == "Done."


def test_the_same_result_six_times_in_a_row_is_stuck_unless_the_tool_polls(api, session):
    run = api.ask(session, script(calls(invocation("add", {"a": 1, "b": 1}), repeat=9), by_request=True))
    assert (ending(run), run["turns"]) == ("agent_stuck", 6)
    assert api.ask(session, script(calls(invocation("poll"), repeat=7), "Done."))["output"] == "Done."
