from django.contrib.auth.models import Group, Permission, User
from django.test import Client
from knox.models import AuthToken

from agentsite.dashboard.settings_pages.fields import budget, model_settings
from agentsite.dashboard.settings_pages.views import SECTIONS
from runs_app import encryption
from runs_app.access import may_review
from runs_app.actions import catalog
from runs_app.loop.budget import Budget
from runs_app.loop.endpoints import ModelSettings
from runs_app.models import (
    Agent,
    Delivery,
    Environment,
    LanguageModel,
    Memory,
    Repository,
    Schedule,
    ToolServer,
    Webhook,
)
from tests.agentsite.admin.rows import make_model
from tests.agentsite.rows import IN_PROCESS, client_of, queries, said
from tests.support.probes import unique

pytestmark = IN_PROCESS


def submit(client, path, **changes):
    """Post the form as it was shown, with these changes."""
    form = client.get(path).context["form"]
    shown = {field.name: field.value() for field in form}
    shown |= {field.name: "False" for field in form if field.widget_type == "select" and field.value() is False}
    kept = {name: value for name, value in (shown | changes).items() if value is not None and value is not False}
    return client.post(path, kept)


def errors(response):
    return {name: " ".join(causes) for name, causes in response.context["form"].errors.items()}


def one_of_each(user):
    model = make_model(fallback=make_model())
    agent = catalog.save_agent(Agent(name=unique(), model=model))
    return {
        "agents": agent,
        "models": model,
        "tool-servers": ToolServer.objects.create(name=unique("s"), transport="stdio", command="unused"),
        "users": User.objects.create(username=unique()),
        "environments": Environment.objects.create(name=unique()),
        "repositories": Repository.objects.create(name=unique(), url="https://git.invalid/unused"),
        "tokens": AuthToken.objects.create(user)[0],
        "memories": Memory.objects.create(owner=user, text="Likes tea."),
        "schedules": Schedule.objects.create(owner=user, name="Daily", cron="0 9 * * *", agent=agent, input="Go"),
        "webhooks": Webhook.objects.create(owner=user, url="http://127.0.0.1/unused", active=False),
    }


def test_every_limit_and_setting_has_a_field():
    assert budget().keys() == Budget.model_fields.keys()
    assert model_settings().keys() == ModelSettings.model_fields.keys()


def test_each_list_makes_a_fixed_number_of_queries(staff):
    client = client_of(staff)
    for _ in range(3):
        assert {slug: queries(client, f"/settings/{slug}/") for slug in SECTIONS} == dict.fromkeys(SECTIONS, 4)
        one_of_each(staff)


def test_the_sites_settings_are_for_staff_and_a_users_own_for_nobody_else(owner, staff, reviewer):
    for slug, row in one_of_each(owner).items():
        client, status = (client_of(reviewer), 403) if SECTIONS[slug].staff_only else (client_of(staff), 404)
        path = f"/settings/{slug}/{row.pk}/"
        posts = [client.post(f"{path}{verb}/") for verb in SECTIONS[slug].verbs]
        assert {each.status_code for each in (client.get(path), client.post(path), *posts)} == {status}, slug
    assert client_of(owner).get("/settings/").url == "/settings/tokens/"
    assert client_of(staff).get("/settings/agents/letters/").status_code == 404


def test_an_agent_saved_as_it_was_shown_is_unchanged_and_a_bad_one_is_refused_at_its_field(staff, agent):
    agent.tools, agent.approvals, agent.budget = ["shell", "ask_user"], {"shell": "once"}, {"max_seconds": 60}
    agent.instructions = "One\nTwo"
    agent.settings = {"temperature": 0, "thinking": False, "stop_sequences": ["\n\n", " a\\n"], "extra_body": {"a": 1}}
    catalog.save_agent(agent)
    client, path = client_of(staff), f"/settings/agents/{agent.pk}/"
    tools = {"tools": ["ask_user", "shell"], "approval:shell": "once", "approval:task": ""}
    assert submit(client, path, instructions="One\r\nTwo", **tools).status_code == 302
    assert Agent.objects.get().revision == agent.revision
    assert errors(submit(client, path, budget_max_turns=0, settings_top_p=2)).keys() == {
        "budget_max_turns",
        "settings_top_p",
    }
    assert "max_cost needs prices" in submit(client, path, budget_max_cost=1).text
    assert "No tool is named" in submit(client, path, tools=["nothing"]).text
    assert "is in use" in client.post(f"/settings/models/{agent.model_id}/delete/").text


def test_a_models_key_is_kept_replaced_or_removed_and_never_shown(staff):
    model = make_model("first-secret", fallback=LanguageModel.objects.get())
    client, path = client_of(staff), f"/settings/models/{model.pk}/"

    def key_after(**changes):
        assert submit(client, path, **changes).status_code == 302
        return encryption.decrypt(LanguageModel.objects.get(pk=model.pk).encrypted_key)

    refused = submit(client, path, api_key="second-secret", input_price=1)
    assert errors(refused) == {"output_price": "Give both prices, or neither."}
    assert "-secret" not in refused.text
    assert key_after(input_price=1, output_price=2) == "first-secret"
    assert key_after(api_key="second-secret") == "second-secret"
    assert key_after(remove_key=True) == ""
    assert "circle" in errors(submit(client, f"/settings/models/{model.fallback_id}/", fallback=model.pk))["fallback"]
    LanguageModel.objects.filter(pk=model.pk).update(failures=3)
    assert "Circuit open" in client.get("/settings/models/").text


def test_a_tool_server_keeps_its_secrets_and_a_failed_test_names_the_cause(staff, tmp_path):
    client, fields = client_of(staff), {"name": "notes", "command": str(tmp_path / "missing")}
    assert errors(submit(client, "/settings/tool-servers/new/", **fields, args="'open")).keys() == {"args"}
    submit(client, "/settings/tool-servers/new/", **fields, args="-x 'two words'", env="KEY=hush-hush")
    path = f"/settings/tool-servers/{ToolServer.objects.get().pk}/"
    assert "hush-hush" not in client.get(path).text
    assert submit(client, path, timeout=5).status_code == 302
    server = ToolServer.objects.get()
    assert (server.args, server.secret_names("env"), server.timeout) == (["-x", "two words"], ["KEY"], 5)
    assert "The tool server notes" in client.post(f"{path}test/").text


def test_a_new_user_gets_caps_and_one_link_and_staff_cannot_take_over_an_account(staff):
    client = client_of(staff)
    made = submit(client, "/settings/users/new/", username="grace", reviewer=True, is_staff=True, daily_cost=5)
    grace = User.objects.get(username="grace")
    assert (may_review(grace), grace.is_staff, grace.allowance.daily_cost) == (True, False, 5)
    assert errors(submit(client, "/settings/users/new/", username="grace")).keys() == {"username"}
    path = f"/settings/users/{grace.pk}/"
    link = client.post(f"{path}invite/").context["secret"].value
    for url, signed_in in ((made.context["secret"].value, False), (link, True), (link, False)):
        visitor = Client(headers={"host": "localhost"})
        visitor.post(url)
        assert (visitor.get("/inbox/").status_code == 200) == signed_in
    assert client.post(f"{path}invite/").status_code == 200
    Memory.objects.create(owner=grace, text="Has begun to work.")
    assert client.post(f"{path}invite/").status_code == 403
    submit(client, path, reviewer=False, daily_cost=None)
    grace = User.objects.get(username="grace")
    assert (may_review(grace), grace.allowance.daily_cost) == (False, None)
    boss = User.objects.create(username="boss", is_staff=True, is_superuser=True)
    for user in (staff, boss):
        submit(client, f"/settings/users/{user.pk}/", is_active=False, is_staff=False)
    assert User.objects.filter(is_active=True, is_staff=True).count() == 2


def test_a_memory_is_added_edited_and_deleted(owner):
    client = client_of(owner)
    submit(client, "/settings/memories/new/", text="Likes tea.")
    path = f"/settings/memories/{owner.memories.get().pk}/"
    submit(client, path, text="Likes <b>coffee</b>.")
    assert "Likes &lt;b&gt;coffee" in client.get("/settings/memories/").text
    client.post(f"{path}delete/")
    assert not Memory.objects.exists()


def test_a_schedule_is_checked_paused_and_run_now(owner, agent):
    client, fields = client_of(owner), {"name": "Daily", "agent": agent.pk, "input": "Go", "budget_max_turns": 3}
    assert errors(submit(client, "/settings/schedules/new/", cron="often", **fields)).keys() == {"cron"}
    submit(client, "/settings/schedules/new/", cron="0 9 * * *", **fields)
    path = f"/settings/schedules/{owner.schedules.get().pk}/"
    client.post(f"{path}pause/")
    assert owner.schedules.get().next_at is None
    client.post(f"{path}resume/")
    assert owner.schedules.get().next_at.hour == 9
    assert client.post(f"{path}run/")["HX-Redirect"] == f"/sessions/{owner.agent_sessions.get().id}/"
    assert owner.agent_sessions.get().runs.get().budget == {"max_turns": 3}
    Schedule.objects.update(last_error="Out of money.")
    assert "Out of money." in client.get("/settings/schedules/").text


def test_a_webhooks_secret_shows_once_and_a_failed_delivery_is_retried(owner, settings, model_server):
    client, url = client_of(owner), model_server.base_url("openai-compatible")
    assert errors(submit(client, "/settings/webhooks/new/", url=url)).keys() == {"url"}
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    secret = submit(client, "/settings/webhooks/new/", url=url, all_sessions=True).context["secret"].value
    webhook = owner.webhooks.get()
    assert (encryption.decrypt(webhook.encrypted_secret), webhook.all_sessions) == (secret, False)
    failed = {"status": "failed", "due_at": None, "attempts": [{"at": "", "status": None, "error": "It hung up."}]}
    delivery = Delivery.objects.create(webhook=webhook, session=said(owner), seq=1, type="run.ended", **failed)
    page = client.get(path := f"/settings/webhooks/{webhook.pk}/").text
    assert "It hung up." in page
    assert secret not in page
    client.post(f"{path}redeliver/", {"delivery": delivery.id})
    assert Delivery.objects.get().status == "pending"
    assert secret != client.post(f"{path}renew/").context["secret"].value


def test_an_account_that_owns_anything_gets_no_link(staff, agent):
    client = client_of(staff)
    for use in (
        said,
        lambda user: user.memories.create(text="Likes tea."),
        lambda user: user.schedules.create(name="Daily", cron="0 9 * * *", agent=agent, input="Go"),
        lambda user: user.webhooks.create(url="http://127.0.0.1/unused", active=False),
    ):
        user = User.objects.create_user(unique())
        assert client.post(path := f"/settings/users/{user.pk}/invite/").status_code == 200
        use(user)
        assert client.post(path).status_code == 403


def test_a_right_to_review_that_a_group_gives_is_shown_as_such_and_not_copied(staff):
    owner = User.objects.create_user("grace")
    owner.groups.add(group := Group.objects.create(name="Auditors"))
    group.permissions.add(Permission.objects.get(codename="review_session"))
    client, path = client_of(staff), f"/settings/users/{owner.pk}/"
    page = client.get(path)
    box = page.context["form"]["reviewer"]
    assert (box.value(), box.field.disabled, "Given by a group: Auditors" in page.text) == (True, True, True)
    assert submit(client, path).status_code == 302
    assert not owner.user_permissions.exists()


def test_json_that_cannot_be_read_or_stored_is_refused_at_its_field_and_kept(staff, agent):
    client, path = client_of(staff), f"/settings/agents/{agent.pk}/"
    causes = {"9" * 5000: "digits", "[" * 200_000: "nested", "{": "not JSON", '{"a": "\\ud800"}': "surrogate"}
    for text, cause in causes.items():
        refused = submit(client, path, settings_extra_body=text)
        assert cause in errors(refused)["settings_extra_body"]
        assert refused.context["form"]["settings_extra_body"].value() == text
