"""What dump, apply, evaluations, retention and prune leave in the trail."""

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from runs_app.actions import retention
from sessions_app.models import Session
from tests.agentsite.audit.trail import Api, recorded, superuser
from tests.agentsite.rows import IN_PROCESS, said

pytestmark = [*IN_PROCESS, pytest.mark.usefixtures("agent")]

CHECKS = [{"type": "contains", "text": "Hi"}]


def test_dump_and_apply():
    api = Api(superuser())
    document = {"agents": {"new": {"model": "small"}}, "suites": {"it": {"cases": [{"input": "Hi", "checks": CHECKS}]}}}
    with recorded("root definitions.exported", "root agent.created new", "root suite.created it", "root case.created"):
        api.ok("GET", "definitions/")
        for dry_run in (True, False, False):
            api.ok("POST", "definitions/", **document, dry_run=dry_run)


def test_cases_and_evaluations():
    api = Api(root := superuser())
    api.ok("POST", "suites/", name="it")
    with recorded("root case.created", "root case.changed", "root evaluation.deleted", "root case.deleted"):
        case = f"cases/{api.ok('POST', 'suites/it/cases/', input='Hi', checks=CHECKS)['id']}/"
        api.ok("PATCH", case, input="Ho")
        api.ok("DELETE", f"evaluations/{api.ok('POST', 'suites/it/evaluations/', agent='default')['id']}/")
        api.ok("DELETE", case)
    Session.objects.filter(id=(key := said(root).id)).update(purpose="evaluation")
    with recorded(f"root session.deleted {key}"):
        api.ok("DELETE", f"sessions/{key}/")


def test_retention_and_prune(monkeypatch, transactional_db):
    monkeypatch.setattr("agentsite.ops.schema_updates.migrate", lambda: 0)
    api = Api(superuser())
    api.ok("POST", "projects/", name="it", retention_days=1)
    inside, outside = api.ok("POST", "sessions/", project="it")["id"], api.ok("POST", "sessions/")["id"]
    Session.objects.update(updated_at=timezone.now() - timedelta(days=3))
    with recorded(f"- session.deleted {inside}", f"- session.deleted {outside}", "- site.pruned"):
        assert retention.expire(inside)
        for flags in (["--dry-run"], []):
            call_command("prune", "--older-than=2", *flags, verbosity=0, stdout=StringIO(), stderr=StringIO())
