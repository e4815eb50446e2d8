"""Email about waiting calls and failed runs, to a real mail server."""

import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.models import User
from django.utils import timezone

from runs_app.actions import decisions, runs, sessions
from runs_app.engine import calls, ending
from runs_app.models import Notification, Run, ToolCall
from runs_app.worker import email_sender
from sessions_app.changes import changing
from sessions_app.models import Session
from tests.agentsite.admin.rows import make_session
from tests.agentsite.rows import client_of
from tests.support.processes import free_port
from tests.support.scripts import call, fail, script
from tests.support.waiting import wait_until

pytestmark = pytest.mark.filterwarnings("ignore:No directory at")


class MailServer:
    def __init__(self):
        self.port, self.messages, self.answer = free_port(), [], "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answer

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mail():
    server = MailServer()
    controller = Controller(server, "127.0.0.1", server.port)
    controller.start()
    yield server
    controller.stop()


@pytest.fixture
def owner(db, settings, mail):
    settings.AGENTSITE_SEND_EMAIL, settings.AGENTSITE_URL = True, "https://agents.example.com"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mail.port
    user = make_session().owner
    User.objects.update(email="owner@example.com")
    return user


def queued(user, source="web", mode="chat", **about):
    return runs.send(sessions.create(user, source, **about).id, runs.RunRequest("Hello", mode=mode))


def waiting(user, **about):
    run = queued(user, **about)
    made = ToolCall.objects.create(session=run.session, run=run, index=3, name="extend_budget")
    with changing(run.session_id) as change:
        calls.wait(change, made, "budget")
        made.save_changes()
    return made


def failed(run, minutes_old=0):
    Run.objects.filter(id=run.id).update(created_at=timezone.now() - timedelta(minutes=minutes_old))
    with changing(run.session_id) as change:
        ending.end(change, Run.objects.get(id=run.id), "model_error", "The provider's own words")
    return run


def a_while_later():
    Notification.objects.update(due_at=timezone.now())
    email_sender.send_due()


def test_only_calls_that_still_wait_after_the_delay_are_told_once_and_together(owner, mail):
    first, second, decided = waiting(owner, title="Refund\nBcc: x@example.com Olá"), waiting(owner), waiting(owner)
    email_sender.send_due()
    assert mail.messages == []
    decisions.decide(decided.id, owner, "deny")
    a_while_later()
    a_while_later()
    [message] = mail.messages
    assert (message["To"], message["Bcc"]) == ("owner@example.com", None)
    assert message["Subject"] == "[Agentsite] 2 calls wait for you"
    links = [f"https://agents.example.com/sessions/{each.session_id}/" for each in (first, second, decided)]
    assert [link in message.get_content() for link in links] == [True, True, False]
    assert "Olá" in message.get_content()


def test_a_subagents_wait_is_told_under_its_parents_title(owner, mail):
    parent, child = waiting(owner, title="Refunds"), waiting(owner, title="Refund card 4242")
    Session.objects.filter(id=child.session_id).update(source="subagent", parent=parent.session_id)
    Run.objects.filter(id=child.run_id).update(parent_call=parent)
    ToolCall.objects.filter(id=parent.id).update(waiting_for="subagent")
    a_while_later()
    assert mail.messages[0].get_content().splitlines()[:2] == [
        'In a subagent of "Refunds", the agent waits for more budget.',
        f"https://agents.example.com/sessions/{child.session_id}/",
    ]


def test_only_unattended_failures_are_told(owner, mail):
    told = [failed(queued(owner, "schedule")), failed(queued(owner, mode="goal")), failed(queued(owner), 2)]
    runs.retry(failed(queued(owner, "schedule")).id)
    failed(queued(owner))
    failed(queued(owner, end_user="customer"), 2)
    evaluated = queued(owner)
    Session.objects.filter(id=evaluated.session_id).update(purpose="evaluation")
    failed(evaluated, 2)
    a_while_later()
    [message] = mail.messages
    assert message["Subject"] == "[Agentsite] 3 runs failed"
    assert all(run.session_id in message.get_content() for run in told)
    assert "own words" not in message.get_content()


def test_each_user_has_their_switches(owner, mail):
    assert client_of(owner).post("/accounts/profile/", {"email": "me@example.com", "failed": "on"}).status_code == 302
    waiting(owner)
    failed(queued(owner, "schedule"))
    a_while_later()
    assert [(each["To"], each["Subject"]) for each in mail.messages] == [("me@example.com", "[Agentsite] A run failed")]
    assert not Notification.objects.exists()


@pytest.mark.parametrize(("answer", "sent"), [("451 Try later", 1), ("550 No such user", 0)])
def test_a_mail_server_is_tried_again_unless_it_refuses_for_good(owner, mail, answer, sent):
    waiting(owner)
    mail.answer = answer
    a_while_later()
    mail.answer = "250 OK"
    email_sender.send_due()
    assert mail.messages == []
    a_while_later()
    assert (len(mail.messages), Notification.objects.count()) == (sent, 0)


def test_a_site_without_a_mail_server_stores_nothing(owner, settings):
    settings.AGENTSITE_SEND_EMAIL = False
    waiting(owner)
    assert not Notification.objects.exists()


def test_the_second_person_is_told_also_after_a_crash(make_site, mail, probe):
    site = make_site(AGENTSITE_EMAIL_URL=f"smtp://127.0.0.1:{mail.port}", AGENTSITE_EMAIL_DELAY_SECONDS="2")
    api, bob = site.api, site.user("bob")
    for name in ("ada", "bob"):
        api.patch(f"users/{name}/", email=f"{name}@example.com")
    session = bob.new_session(agent=api.new_agent(tools=["unsafe"], approvals={"unsafe": "other"}))
    assert bob.ask(session, script(call("unsafe", probe=probe)))["status"] == "waiting"
    bob.ask(bob.new_session(), script(fail(401)), mode="goal")
    site.crash_and_restart()
    wait_until(lambda: len(mail.messages) >= 2)
    told = {message["To"]: message["Subject"] for message in mail.messages}
    assert told == {
        "ada@example.com": "[Agentsite] A call waits for you",
        "bob@example.com": "[Agentsite] A run failed",
    }
    assert any(f"{site.url}/sessions/{session['id']}/" in message.get_content() for message in mail.messages)
