"""Cases and results for the pages to show, made without a worker."""

from django.utils import timezone

from runs_app.actions import evaluations, suites
from runs_app.models import Run, Suite
from sessions_app import recording
from sessions_app.changes import changing
from tests.agentsite.rows import ended

OUTCOMES = {"p": "passed", "f": "failed", "e": "error", ".": ""}


def answered(user, text="Hello"):
    run = ended(user)
    with changing(run.session_id) as change:
        prompt = recording.add_message(change, recording.add_snapshot(change), 0, role="user", text=text)
    Run.objects.filter(id=run.id).update(prompt=prompt)
    return Run.objects.get(id=run.id)


def suite_of(user, *inputs, **fields):
    suite = suites.save(user, Suite(name="tickets", **fields))
    for text in inputs:
        suites.add_case(user, suite, input=text)
    return suite


def evaluated(user, suite, agent, outcomes, **options):
    """`outcomes` has a word for each case, and that a letter of OUTCOMES for each repeat."""
    words = outcomes.split()
    evaluation = evaluations.start(user, suite, agent, repeats=len(words[0]), **options)
    for case, word in zip(suite.cases.order_by("created_at", "id"), words, strict=True):
        for repeat, letter in enumerate(word):
            evaluation.results.filter(case=case, repeat=repeat).update(outcome=OUTCOMES[letter])
    if "." not in outcomes:
        evaluation.status, evaluation.ended_at = "completed", timezone.now()
        evaluation.save()
    return evaluation
