"""What hooks and tools are told of an end user, and the parts that need no site."""

import pytest
from django.contrib.auth.models import Permission, User
from django.core.exceptions import ImproperlyConfigured, PermissionDenied

from agentsite import environment
from agentsite.auth.rate_limits import RequestRate
from runs_app.access import EndUser
from runs_app.hooks.registry import HOOKS
from runs_app.testing import make_context, run_agent, use
from sessions_app import labels
from tests.support.probes import unique
from tests.support.tools import add

SERVED = {"end_user": "kim", "context": {"tenant": "acme"}, "metadata": {"crm": 7}}


@pytest.mark.django_db(transaction=True)
def test_every_hook_is_told_whom_the_run_serves(monkeypatch):
    events = {}
    moments = ("session_start", "run_start", "before_tool", "after_tool", "run_end")
    for moment in moments:
        monkeypatch.setitem(HOOKS, moment, [lambda event, moment=moment: events.update({moment: event})])
    staff = User.objects.create(username="ada", is_staff=True)
    run_agent("Add", tools=[add], script=[use(add, a=1, b=2), "3"], user=staff, **SERVED)
    assert [{name: getattr(events[moment], name) for name in SERVED} for moment in moments] == [SERVED] * 5
    assert (events["before_tool"].user, events["before_tool"].user.is_staff, staff.is_staff) == (staff, False, True)


@pytest.mark.django_db(transaction=True)
def test_the_user_of_an_end_users_call_has_no_rights_and_cannot_be_saved():
    owner = User.objects.create(username="ada", is_staff=True, is_superuser=True)
    owner.user_permissions.set(Permission.objects.all())
    user = make_context(user=owner, end_user="kim").user
    assert not any([user.is_staff, user.has_perms(["auth.add_user"]), user.get_all_permissions()])
    with pytest.raises(PermissionDenied):
        user.save()


def test_requests_are_counted_for_each_end_user_and_not_for_each_token(rf, settings):
    settings.AGENTSITE_MAX_REQUESTS_PER_SECOND = 1
    owner, name, allowed = User(pk=1), unique(), []
    for user in (EndUser(owner, name, ("a",)), EndUser(owner, name, ("b",)), EndUser(owner, unique(), ("a",))):
        (request := rf.get("/")).user = user
        allowed.append(RequestRate().allow_request(request, None))
    assert allowed == [True, False, True]


def test_labels_are_the_short_plain_values():
    metadata = {"a": "x", "b": 1, "c": True, "d": None, "e": {"f": 1}, "g": "x" * 201, "h" * 101: "x", "i": 1.5}
    assert labels.of(metadata) == {"a": "x", "b": "1", "c": "true", "i": "1.5"}


@pytest.mark.parametrize("value", ["*", "shop.example", "https://*.example", "https://shop.example/app", "https://"])
def test_a_bad_origin_stops_the_start(monkeypatch, value):
    monkeypatch.setenv("AGENTSITE_CORS_ORIGINS", f"https://good.example,{value}")
    with pytest.raises(ImproperlyConfigured, match="AGENTSITE_CORS_ORIGINS"):
        environment.origins("AGENTSITE_CORS_ORIGINS")
