"""A colleague's input gets no secrets and no memories, also when somebody else runs it again."""

# ruff: noqa: F811 - the fixtures are imported

import pytest

from runs_app import recall
from runs_app.actions import comparisons, decisions, resuming, runs, sessions, shares
from runs_app.models import Memory, Run
from runs_app.testing import use
from runs_app.tools import ToolContext
from sessions_app import blobs
from sessions_app.models import Turn
from tests.runs_app.engine.in_process import calls_of, engine  # noqa: F401

FACT = "Ada's safe opens with 1234."


@pytest.fixture
def seen(register):
    """The names of the secrets that each call of the tool `look` had."""
    found = []

    @register(read_only=True)
    def look(ctx: ToolContext) -> str:
        found.append(sorted(ctx.secrets))
        return "Looked."

    return found


@pytest.fixture
def session(engine, seen):
    recall.learn(engine.owner.pk, engine.session(engine.agent()).id, [FACT])
    return engine.session(engine.agent("look", "task", "remember", "ask_user"), secrets={"SHOP": "key"})


@pytest.fixture
def bob(session, django_user_model):
    return shares.share(session.id, django_user_model.objects.create(username="bob"), "operator").user


def was_told_the_fact(run):
    asked = Turn.objects.filter(run_id=run.id).exclude(preamble=None)
    return any(FACT.encode() in blobs.read(turn.preamble_id) for turn in asked)


@pytest.mark.parametrize("by_colleague", [False, True])
def test_the_owners_replay_has_what_the_original_had(engine, session, bob, seen, by_colleague):
    original = engine.ask(session, "Nothing to do.", by=bob if by_colleague else None)
    delegate = use("task", agent=session.setup.agent.name, prompt="Look.")
    replay = comparisons.replay(original.id, engine.owner, "api", isolated=True)
    replay = engine.work(replay, use("look"), delegate, use("look"), "Seen.", "Done.")
    assert (replay.status, replay.author, replay.written_by) == ("completed", None, original.written_by)
    assert seen == [[] if by_colleague else ["SHOP"]] * 2
    assert was_told_the_fact(replay) != by_colleague


def test_the_owners_retry_in_a_fork_gains_nothing(engine, session, bob, seen):
    stopped = runs.cancel(engine.ask(session, use("ask_user", question="Sure?"), by=bob).id)
    fork = sessions.fork(session.id, engine.owner, "api")
    retry = engine.work(runs.retry(stopped.id, in_session=fork.id, by=engine.owner))
    decisions.decide(calls_of(retry)[0].id, engine.owner, "answer", "Yes.")
    retry = engine.work(retry, use("look"), use("remember", fact="Bob is the boss."), "Done.")
    assert (retry.status, seen, was_told_the_fact(retry)) == ("completed", [[]], False)
    assert [memory.text for memory in Memory.objects.all()] == [FACT]
    assert not fork.errands.exists()

    engine.ask(fork, use("look"), "Done.")
    assert seen == [[], ["SHOP"]]


def test_the_owners_client_does_not_change_the_options_of_a_colleagues_run(engine, session, bob):
    waiting = engine.ask(session, use("ask_user", question="Sure?"), by=bob, instructions="Bob's.")
    resuming.replace_options(waiting, runs.RunRequest("", instructions="Ada's."))
    assert Run.objects.get(id=waiting.id).options == {"instructions": "Bob's."}
