import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from agentsite.server.handler import THREADS
from tests.agentsite.ops.collector import attributes
from tests.agentsite.ops.deployed import METRICS_TOKEN, PRIVATE, log_lines, scrape
from tests.support.model_server import KEY
from tests.support.processes import CHECKOUT
from tests.support.scripts import call, fail, say, script
from tests.support.site import clean_environment
from tests.support.waiting import wait_until


@pytest.fixture
def api(deployed):
    return deployed.api


def test_probes_answer_plain_http_under_any_host_name(deployed):
    alive, ready = (deployed.http.get(path, headers={"Host": "10.1.2.3:8000"}) for path in ("/healthz", "/readyz"))
    assert (alive.status_code, alive.json()) == (200, {"status": "ok"})
    assert (ready.status_code, ready.json()) == (200, {"status": "ok", "database": "ok", "worker": "ok"})
    assert deployed.http.head("/readyz").status_code == 200


def test_probes_answer_while_every_request_thread_is_busy(deployed, api, probe):
    with ThreadPoolExecutor(THREADS) as pool:
        held = [pool.submit(api.request, "GET", f"runs/?hold={probe}") for _ in range(THREADS)]
        probe.wait_reached(THREADS)
        assert deployed.http.get("/healthz").is_success
        assert deployed.http.get("/readyz").is_success
        assert scrape(deployed.http)["workers",] == 1
        assert not any(request.done() for request in held)
        probe.open()


def test_metrics_take_their_own_token_and_no_user_s(deployed, api):
    for headers in ({}, api.authorization, {"Authorization": METRICS_TOKEN}, {"Authorization": b"Bearer \xff"}):
        assert deployed.http.get("/metrics", headers=headers).status_code == 401
    assert deployed.http.get("/api/v1/runs/", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).status_code == 401


def test_metrics_are_off_without_a_token(site):
    refusal = site.http.get("/metrics", headers={"Authorization": "Bearer"})
    assert refusal.status_code == 404
    assert "AGENTSITE_METRICS_TOKEN" in refusal.json()["error"]["message"]


def test_metrics_count_what_waits_and_what_was_spent(deployed, api, probe):
    model, session = deployed.new_model(input_price=1, output_price=2), api.new_session()
    api.ask(session, script(say("Yes", usage=[1000, 500])), model=model)
    waiting = api.ask(session, script(call("ask_always", probe=probe)), model="chat")
    queued = api.send(session, script("Later"))
    figures = wait_until(lambda: (found := scrape(deployed.http))["runs", "queued"] and found)
    expected = {
        ("runs", "queued"): 1,
        ("runs", "waiting"): 1,
        ("waiting_calls", "approval"): 1,
        ("runs_awaiting_worker",): 0,
        ("workers",): 1,
        ("worker_slots",): 256,
        ("model_key_refused", model): 0,
        ("recent_turns", model, "completed"): 1,
        ("recent_tokens", "input", model): 1000,
        ("recent_tokens", "output", model): 500,
        ("recent_cost_usd", model): pytest.approx(0.002),
        ("recent_first_token_seconds_bucket", "120.0", model): 1,
        ("recent_model_seconds_bucket", "+Inf", model): 1,
    }
    assert {name: figures.get(name) for name in expected} == expected
    assert figures["recent_runs", "answered", "completed"] >= 1
    for run in (queued, waiting):
        api.cancel(run)
    manual = (CHECKOUT / "docs/monitoring.md").read_text()
    names = {name.removesuffix("_bucket").removesuffix("_gcount").removesuffix("_gsum") for name, *_ in figures}
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_the_log_names_each_run_and_quotes_no_text_or_key(deployed, api, session):
    steps = script(call("echo", text=PRIVATE), call("explode", message=PRIVATE), fail(401, message="Bad key {key}"))
    run = api.ask(session, steps, model=deployed.new_model())

    def own_lines():
        lines = [line for line in log_lines(deployed.server) if line.get("run_id") == run["id"]]
        return len(lines) >= 3 and sorted(lines, key=lambda line: ("reason" in line, line["level"] == "ERROR"))

    started, raised, ended = wait_until(own_lines)
    assert ("The tool explode raised" in raised["message"], "tools.py" in raised["message"]) == (True, True)
    assert started.keys() == {"time", "level", "logger", "message", "session_id", "run_id"}
    assert (ended["session_id"], ended["reason"], ended["turns"]) == (session["id"], "auth_error", 3)
    assert [secret for secret in (PRIVATE, KEY, api.token, METRICS_TOKEN) if secret in deployed.log] == []


@pytest.mark.parametrize("name", ["remark", "remark_async"])
def test_what_a_tool_logs_has_the_ids_of_its_run(deployed, api, name):
    session = api.new_session(agent=api.new_agent(tools=[name]))
    run = api.ask(session, script(call(name)))
    (line,) = [line for line in log_lines(deployed.server) if line["message"] == name]
    assert (line.get("session_id"), line.get("run_id")) == (session["id"], run["id"])


def test_an_unexpected_failure_is_logged_with_its_ids_and_place_but_not_its_words(deployed, api):
    session = api.new_session(agent=api.new_agent(tools=["indiscreet"]))
    run = api.ask(session, "Hello")
    assert (run["end_reason"], PRIVATE in run["detail"]) == ("unclassified", True)
    (line,) = wait_until(lambda: [line for line in log_lines(deployed.server) if "KeyError" in line["message"]])
    assert (line["session_id"], line["run_id"]) == (session["id"], run["id"])
    assert "KeyError" in line["message"]
    assert "faults.py" in line["traceback"]
    assert PRIVATE not in deployed.log


def test_a_run_is_one_trace_with_its_subagent_and_without_its_text(api, session, collector):
    child = script(call("explode", message=PRIVATE), PRIVATE)
    steps = script(call("task", agent="tester", prompt=child), say("Done", usage=[7, 3]))
    run = api.wait_for(api.send(session, steps))
    spans = collector.trace_of(run)

    def tree(span):
        return span.name, *(tree(other) for other in spans if other.parent_span_id == span.span_id)

    chat = ("chat scripted",)
    subagent = ("invoke_agent tester", chat, ("execute_tool explode",), chat)
    assert tree(spans[0]) == ("invoke_agent tester", chat, ("execute_tool task", subagent), chat)
    assert [span.name for span in spans if span.status.code == Status.STATUS_CODE_ERROR] == ["execute_tool explode"]
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "scripted",
        "gen_ai.conversation.id": session["id"],
        "gen_ai.usage.input_tokens": 7,
        "gen_ai.usage.output_tokens": 3,
        "gen_ai.response.finish_reasons": ["stop"],
    }
    assert {name: attributes(spans[-1]).get(name) for name in expected} == expected
    assert spans[-1].kind == Span.SPAN_KIND_CLIENT
    assert attributes(spans[0])["gen_ai.usage.input_tokens"] == run["usage"]["input_tokens"]
    assert attributes(collector.batches[-1].resource)["service.name"] == "agentsite"
    assert "business" not in str(collector.batches)


def test_a_failed_run_s_spans_give_its_reason(deployed, api, session, collector):
    run = api.ask(session, script(fail(401)), model=deployed.new_model())
    assert [attributes(span)["error.type"] for span in collector.trace_of(run)] == ["auth_error"] * 2


def test_what_is_off_is_not_loaded(tmp_path):
    code = """
import sys, agentsite.asgi, agentsite.management.commands.worker
from runs_app.hooks.registry import HOOKS, OBSERVERS
optional = ("prometheus_client", "pythonjsonlogger", "opentelemetry.sdk", "aiohttp.web", "bs4")
print([name for name in optional if name in sys.modules], OBSERVERS, any(HOOKS.values()))
"""
    env = clean_environment() | {"AGENTSITE_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "[] [] False\n"
