import pytest

from tests.support.probes import unique

SECRET = "s3cret-value"


def test_an_environment_keeps_its_secrets_to_itself_and_stays_while_in_use(api, outsider):
    name, hosts = (
        unique("environment"),
        ["Example.com", "*.example.com:443", "10.0.0.1", "::1", "[::1]:80", "bücher.de"],
    )
    made = api.post("environments/", name=name, allowed_hosts=hosts, secrets={"A": SECRET, "B": SECRET})
    assert (made["secret_names"], made["allowed_hosts"], made["variables"]) == (["A", "B"], hosts, {})
    path = f"environments/{name}/"
    changed = api.request("PATCH", path, json={"setup": "make", "secrets": {"A": None, "C": SECRET}})
    assert (changed.json()["secret_names"], changed.json()["allowed_hosts"]) == (["B", "C"], hosts)
    assert SECRET not in changed.text + api.request("GET", "environments/").text
    assert api.request("PATCH", path, json={"variables": {"B": "also"}}).status_code == 400
    assert outsider.request("GET", path).status_code == 403
    agent = api.new_agent(environment=name)
    refused = api.request("DELETE", path)
    assert (refused.status_code, agent in refused.text) == (409, True)
    api.request("PATCH", f"agents/{agent}/", json={"environment": None})
    assert api.request("DELETE", path).status_code == 204


BAD_HOSTS = ["https://a.com", "a.com/b", "*", "a.*.com", "*.10.0.0.1", "a.com:0", "a.com:99999", "127.1", "a b", "a..b"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("allowed_hosts", ["a.com", [5], *([host] for host in BAD_HOSTS)]),
        ("variables", [[], {"1A": "x"}, {"A": 1}, {"A": None}, {"A": "\0"}, {"UID": "0"}]),
        ("secrets", [{f"A={SECRET}": "x"}, {"A": [SECRET]}, {"A": f"{SECRET}\0"}]),
        ("setup", ["\0", "#" * 200_000]),
    ],
)
def test_bad_fields_are_named(api, field, values):
    for value in values:
        refused = api.request("POST", "environments/", json={"name": unique("environment"), field: value})
        assert (refused.status_code, field in refused.text, SECRET in refused.text) == (400, True, False), value
