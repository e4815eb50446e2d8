import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agentsite.models import Identity
from runs_app.models import (
    Agent,
    Allowance,
    Case,
    EndUserAllowance,
    EndUserToken,
    Environment,
    Evaluation,
    LanguageModel,
    Memory,
    Repository,
    Schedule,
    Skill,
    Suite,
    ToolServer,
    Webhook,
)
from runs_app.models.tool_servers import OAuthRecord
from sessions_app.models import Membership, Message, Project, Session, Share
from tests.agentsite.admin.rows import fill_every_table

TABLES = [table for app in ("sessions_app", "runs_app", "knox") for table in apps.get_app_config(app).get_models()]
TABLES.append(Identity)
each_table = pytest.mark.parametrize("table", TABLES, ids=lambda table: table.__name__)


def url(table, page, *args):
    return reverse(f"admin:{table._meta.app_label}_{table._meta.model_name}_{page}", args=args)


def queries_of(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return [query["sql"] for query in queries]


@each_table
def test_a_table_can_be_searched_filtered_and_read_by_any_staff_user(staff, table):
    fill_every_table()
    pages = admin.site.get_model_admin(table)
    assert pages.search_fields
    assert pages.list_filter
    listed = staff.get(url(table, "changelist")).context["cl"]
    assert listed.result_count > 0
    assert staff.get(url(table, "changelist"), {"q": "nowhere%"}).context["cl"].result_count == 0
    for spec in listed.filter_specs:
        assert staff.get(url(table, "changelist") + list(spec.choices(listed))[-1]["query_string"]).status_code == 200
    assert staff.get(url(table, "change", listed.result_list[0].pk)).status_code == 200


@each_table
def test_a_list_makes_no_query_for_each_row_and_loads_no_blob(staff, table):
    fill_every_table()
    few = queries_of(staff, url(table, "changelist"))
    fill_every_table()
    fill_every_table()
    assert len(queries_of(staff, url(table, "changelist"))) == len(few)
    data = '"sessions_app_blob"."data"'
    assert not [sql for sql in few if data in sql.replace(f"LENGTH({data})", "")]


def test_history_cannot_be_added_changed_or_deleted_even_by_a_superuser(admin_client):
    fill_every_table()
    editable = {LanguageModel, Agent, Allowance, EndUserAllowance, Memory, Schedule, ToolServer, Webhook}
    editable |= {Environment, Repository, Skill, Project, Membership, Share, Suite}
    for table in set(TABLES) - editable:
        row = table.objects.first()
        assert admin_client.post(url(table, "add")).status_code == 403
        assert admin_client.post(url(table, "change", row.pk)).status_code == 403
        if (
            table not in (Session, OAuthRecord, EndUserToken, Case, Evaluation, Identity)
            and table._meta.app_label != "knox"
        ):
            assert admin_client.post(url(table, "delete", row.pk), {"post": "yes"}).status_code == 403


def test_a_user_who_is_not_staff_is_sent_to_sign_in(client, db):
    client.force_login(User.objects.create(username="bob"))
    assert client.get(url(Session, "changelist")).url.startswith("/admin/login/")


def test_a_message_stays_text(staff):
    fill_every_table()
    for path in (url(Message, "changelist"), url(Message, "change", Message.objects.get().pk)):
        assert "&lt;b&gt;Hello&lt;/b&gt;" in staff.get(path).text
