from django.utils import timezone

from runs_app.actions import evaluation_steps, evaluations, restores
from runs_app.models import Bisection, Notification
from tests.agentsite.admin.rows import make_session
from tests.agentsite.dashboard.evaluations.rows import answered, suite_of


def test_a_restore_lets_no_evaluation_spend_and_no_email_go_out_again(db):
    session = make_session()
    suite = suite_of(session.owner, "Hello")
    evaluation = evaluations.start(session.owner, suite, session.setup.agent)
    Bisection.objects.create(evaluation=evaluation, case=suite.cases.get(), owner=session.owner, good=1, bad=2)
    Notification.objects.create(run=answered(session.owner), due_at=timezone.now())
    assert evaluation_steps.due("a worker", take_over=True).exists()
    restores.halt()
    assert not evaluation_steps.due("a worker", take_over=True).exists()
    assert (Bisection.objects.get().status, Notification.objects.count()) == ("cancelled", 0)
