from runs_app.models import Agent, Memory
from tests.agentsite.rows import IN_PROCESS, client_of

pytestmark = IN_PROCESS


def test_memories_of_end_users_are_listed_apart_and_stay_with_their_person(owner, other):
    for user, name, text in ((owner, "", "Mine"), (owner, "ann", "Ann's"), (owner, "bo", "Bo's"), (other, "ann", "No")):
        Memory.objects.create(owner=user, end_user=name, text=text)
    client = client_of(owner)

    def listed(query):
        return sorted(row.text for row in client.get(f"/settings/memories/{query}").context["page"].rows)

    assert (listed(""), listed("?end_user=ann"), listed("?end_users=1")) == (["Mine"], ["Ann's"], ["Ann's", "Bo's"])
    assert 'value="ann"' in client.get("/settings/memories/new/?end_user=ann").text
    added = client.post("/settings/memories/new/", {"text": "New", "end_user": "ann"})
    assert added.url == "/settings/memories/?end_user=ann"
    row = f"/settings/memories/{Memory.objects.get(text='New').id}/"
    client.post(row, {"text": "Edited", "end_user": ""})
    assert (listed(""), listed("?end_user=ann")) == (["Mine"], ["Ann's", "Edited"])
    assert client.post(f"{row}delete/").headers["HX-Redirect"] == added.url


def test_the_agents_form_keeps_sets_and_checks_recall_and_the_schema(staff):
    client, schema = client_of(staff), {"type": "object", "required": ["é"]}
    agent = Agent.objects.create(name="a", model=Agent.objects.first().model, recall=False, output_schema=schema)
    address = f"/settings/agents/{agent.pk}/"
    shown = {field.name: field.value() for field in client.get(address).context["form"] if field.value()}

    def saved(**changes):
        response = client.post(address, shown | changes)
        agent.refresh_from_db()
        return (agent.recall, agent.output_schema) if response.status_code == 302 else response.context["form"].errors

    assert saved(instructions="New") == (False, schema)
    for bad in ("{", "[]", '{"type": "nonsense"}'):
        assert list(saved(output_schema=bad)) == ["output_schema"]
    assert saved(output_schema="{}") == (False, {})
    assert saved(recall="on", output_schema="") == (True, None)
