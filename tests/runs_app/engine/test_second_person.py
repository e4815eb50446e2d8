"""The approval rule `other`, and the ways round it that must not work."""

# ruff: noqa: F811 - the fixtures are imported

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from agentsite.protocols import waiting
from runs_app import hooks
from runs_app.actions import catalog, comparisons, decisions, runs, sessions, shares, versions
from runs_app.models import AuditEntry
from runs_app.repositories import origins
from runs_app.testing import run_agent, use
from runs_app.tools import OutcomeUnknown, approvals
from sessions_app.changes import changing
from tests.runs_app.engine.in_process import calls_of, charged, engine, outcomes  # noqa: F401

CHARGE = use("charge", cents=5)


@pytest.fixture
def strict(engine, charged):
    return engine.agent("charge", "task", approvals={"charge": "other"})


@pytest.fixture
def bob(engine, django_user_model):
    return django_user_model.objects.create(username="bob", is_staff=True)


@pytest.fixture
def eve(engine, django_user_model):
    return django_user_model.objects.create(username="eve")


def barred(run, *users):
    """Return the run's last call, having seen that none of the users can approve it or give its result."""
    call = calls_of(run)[-1]
    for user in users:
        for decision in ("approve", "answer"):
            with pytest.raises(PermissionDenied, match="second person"):
                decisions.decide(call.id, user, decision, "Paid.")
    return call


def test_a_second_person_approves_each_call_and_the_requester_can_only_deny(engine, strict, charged, bob, eve):
    engine.hook("before_tool", lambda event: hooks.Allow())
    run = engine.ask(session := engine.session(strict), CHARGE)
    call = barred(run, engine.owner)
    assert waiting.Wait.of(call).sentence == "The call of charge waits for an approval by a second person."
    shares.share(session.id, eve, "viewer")
    with pytest.raises(PermissionDenied, match="not decide"):
        decisions.decide(call.id, eve, "approve")
    assert decisions.awaited_users(call) == [bob]
    shares.share(session.id, eve, "operator")
    assert decisions.awaited_users(call) == [eve]
    decisions.decide(call.id, eve, "approve")
    second = barred(engine.work(run, CHARGE), engine.owner)
    decisions.decide(second.id, engine.owner, "deny")
    assert (engine.work(run, "Ok.").status, charged) == ("completed", [5])
    entries = AuditEntry.objects.filter(action="call.decided").order_by("id")
    assert [(e.actor, e.target, e.changes["decision"]) for e in entries] == [
        ("eve", call.id, "approve"),
        ("ada", second.id, "deny"),
    ]


def test_a_subagents_requesters_are_its_parents_and_nobody_else_can_steer_it(engine, strict, bob, eve):
    lax = engine.agent("charge")
    strict.subagents = [lax.name]
    session = engine.session(catalog.save_agent(strict))
    for user in (bob, eve):
        shares.share(session.id, user, "operator")
    run = runs.send(session.id, runs.RunRequest("Go.").sent_by(bob))
    assert runs.send(session.id, runs.RunRequest("Now.", on_busy="steer").sent_by(eve)) != run
    engine.work(run, use("task", agent=lax.name, prompt="Pay."), CHARGE)
    assert decisions.awaited_users(barred(calls_of(run)[0].child_run, engine.owner, bob)) == [eve]


def test_no_other_agent_or_version_is_a_way_round(engine, strict, charged):
    lax, ada = engine.agent("charge"), engine.owner
    versions.draft(strict, {"approvals": {}})
    barred(engine.ask(engine.session(strict), CHARGE, agent=lax), ada)
    barred(engine.ask(engine.session(strict), CHARGE, agent_version=2), ada)
    barred(engine.ask(engine.session(strict, agent_version=2), CHARGE), ada)
    switched = sessions.update(engine.session(strict).id, agent=lax)
    barred(engine.ask(sessions.fork(switched.id, ada, "api"), CHARGE), ada)
    barred(engine.ask(switched, CHARGE), ada)
    past = engine.ask(once := engine.session(lax), "Ok.", agent=strict)
    barred(engine.ask(once, CHARGE), ada)
    barred(engine.work(comparisons.replay(past.id, ada, "api", agent=lax), CHARGE), ada)
    barred(engine.ask(sessions.fork(engine.session(strict).id, ada, "api", agent=lax), CHARGE), ada)
    tool = {"name": "charge", "description": "", "parameters": {"type": "object"}}
    faked = engine.ask(engine.session(strict), CHARGE, "Ok.", agent=engine.agent(), client_tools=[tool])
    assert (outcomes(faked), charged) == ([("charge", "denied", "")], [])

    weakened = engine.session(strict)
    versions.publish(strict, 2)
    engine.ask(weakened, CHARGE, "Ok.")
    assert charged == [5]


def test_a_colleagues_fork_retry_or_replay_keeps_the_requester_out(engine, strict, charged, bob):
    run, ada = engine.ask(engine.session(strict), CHARGE), engine.owner
    runs.cancel(run.id)
    retried = engine.work(runs.retry(run.id, in_session=sessions.fork(run.session_id, bob, "api").id))
    barred(retried, ada, bob)
    barred(engine.work(comparisons.replay(run.id, bob, "api"), CHARGE), ada, bob)
    sessions.delete(run.session_id)
    barred(retried, ada, bob)
    assert charged == []


def test_a_team_of_two_gets_it_done_when_the_owner_asks_again(engine, strict, charged, eve):
    shares.share((session := engine.session(strict)).id, eve, "operator")
    run = engine.ask(session, CHARGE, by=eve)
    decisions.decide(barred(run, engine.owner, eve).id, engine.owner, "deny")
    engine.work(run, "Denied.")
    run = engine.ask(session, CHARGE)
    decisions.decide(barred(run, engine.owner).id, eve, "approve")
    assert (engine.work(run, "Paid.").status, charged) == ("completed", [5])


def test_one_approval_runs_the_tool_once(engine, register, bob):
    @register(approval="other")
    def wire() -> str:
        raise OutcomeUnknown

    run = engine.ask(engine.session(engine.agent("wire")), use("wire"))
    decisions.decide(calls_of(run)[0].id, bob, "approve")
    runs.cancel(run.id)
    retried = engine.work(runs.retry(run.id))
    decisions.decide(barred(retried, engine.owner).id, bob, "approve")
    assert barred(engine.work(retried), engine.owner).waiting_for == "unknown_outcome"
    weak = engine.agent("wire", approvals={"wire": "never"})
    barred(engine.ask(engine.session(engine.agent("wire")), use("wire"), agent=weak), engine.owner)


def test_an_isolated_run_does_not_run_it_even_on_its_own_files(engine):
    past = engine.ask(engine.session(engine.agent("write_file", approvals={"write_file": "other"})), "Ok.")
    replay = comparisons.replay(past.id, engine.owner, "api", isolated=True)
    run = engine.work(replay, use("write_file", path="a", content=""), "Ok.")
    assert outcomes(run) == [("write_file", "failed", "unrecorded")]


def test_a_push_by_hand_needs_the_second_person_too(engine, bob):
    session = engine.session(engine.agent("push", approvals={"push": "other"}))
    with changing(session.id) as change:
        options = {"arguments": {"branch": "agent/x", "message": "Mend it"}}
        run = runs.enqueue(change, mode="push", pending_input="Push.", options=options)
    decisions.decide(barred(engine.work(run), engine.owner).id, bob, "approve")
    assert engine.work(run).detail == origins.NOT_CLONED


def test_the_pages_say_who_must_approve_and_give_the_requester_no_button(engine, strict, bob, client):
    run = engine.ask(engine.session(strict), CHARGE)
    for url in (reverse("agentsite:session", args=[run.session_id]), reverse("agentsite:inbox") + "?all=1"):
        for user in (engine.owner, bob):
            client.force_login(user)
            page = client.get(url).text
            assert "Somebody other than <bdi>ada</bdi> must approve" in page
            assert [f'value="{kind}"' in page for kind in ("approve", "deny")] == [user == bob, True]
    client.force_login(engine.owner)
    assert (
        client.post(reverse("agentsite:call_decide", args=[calls_of(run)[0].id]), {"decision": "approve"}).status_code
        == 403
    )


def test_the_testing_helpers_approve_as_a_second_person(engine, charged):
    run = run_agent("Pay.", script=[CHARGE, "Paid."], tools=["charge"], approvals={"charge": "other"})
    run.approve()
    assert (run.output, charged) == ("Paid.", [5])


@pytest.mark.parametrize(
    ("own", "rules", "inherited", "needed"),
    [
        ("other", {}, [], True),
        ("other", {"shop__*": "never"}, [], False),
        ("other", {"shop__*": "never"}, [{"shop__*": approvals.TOOLS_OWN}], True),
        ("always", {}, [{"shop__*": approvals.TOOLS_OWN}], False),
        ("never", {"shop__pay": "once"}, [{"shop__*": "other"}], True),
        ("never", {}, [{"shop__*": "other", "shop__pay": "never"}], False),
    ],
)
def test_which_rules_bind_a_servers_tool(own, rules, inherited, needed):
    assert ("other" in approvals.binding("shop__pay", own, rules, inherited)) == needed
