import subprocess

import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError

from runs_app import encryption
from runs_app.actions import repositories
from runs_app.models import Repository
from runs_app.tools import registry, tool
from tests.support.probes import unique


def key_file(folder, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path := folder / unique()], check=True)
    return path


def test_staff_change_repositories_and_those_who_may_use_one_read_it(api, outsider):
    made = api.post("repositories/", name=unique(), url="https://example.com/shop.git", secret="a-long-token")
    path = f"repositories/{made['name']}/"

    assert (made["has_secret"], made["branch_prefix"], made["users"]) == (True, "agent/", [])
    outsider.refused(404, "GET", path)
    assert made not in outsider.rows("repositories/")
    shared = api.patch(path, users=["bob"], url="https://example.com/moved.git")
    assert outsider.get(path) == shared
    assert shared in outsider.rows("repositories/")
    assert shared["has_secret"]
    assert "a-long-token" not in str(shared)
    for method, where in (("PATCH", path), ("DELETE", path), ("POST", "repositories/")):
        outsider.refused(403, method, where, {})
    for field, value in (("users", ["nobody"]), ("groups", ["none"]), ("branch_prefix", "a b"), ("secret", "a\nb")):
        assert field in str(api.refused(400, "PATCH", path, {field: value}))
    assert "secret again" in str(api.refused(400, "PATCH", path, {"url": "https://example.org/shop.git"}))
    assert api.get(path) == shared
    assert not api.patch(path, url="https://example.org/shop.git", secret="")["has_secret"]


def test_only_urls_that_name_a_server_or_a_folder_are_taken(db, settings):
    for url in (
        *("https://example.com/a.git", "ssh://git@example.com:2222/a.git", "git@example.com:team/a.git"),
        *("file:///srv/a%20b.git", "http://127.0.0.1:8000/a", "http://[::1]/a", "example.com:a"),
    ):
        repositories.save(Repository(name=unique(), url=url))
    for url in (
        *("https://me:pw@example.com/a", "https://token@example.com/a", "https://example.com/a?token=1"),
        *("ssh://me:pw@example.com/a", "me:pw@example.com:a", "http://example.com/a", "git://example.com/a"),
        *("ext::sh", "--upload-pack=x", "ssh://-oProxyCommand=x/a", "ssh://-x@example.com/a", "-x:a", "host:-a"),
        *("/srv/a.git", "file://host/a", "file:/srv/a", "https://", "https://example.com:x/a", "https://a/\nb", ""),
        (settings.AGENTSITE_HOME / "checkouts/a").as_uri(),
    ):
        with pytest.raises(ValidationError) as caught:
            repositories.save(Repository(name=unique(), url=url))
        assert list(caught.value.message_dict) == ["url"], url


def test_the_admin_takes_a_key_and_never_shows_it(admin_client, django_user_model, tmp_path):
    key, group = key_file(tmp_path).read_text(), Group.objects.create(name="Team")
    form = {"name": "shop", "url": "git@example.com:shop.git", "branch_prefix": "agent/", "groups": [group.pk]}
    for secret, fault in ((key_file(tmp_path, "passphrase").read_text(), "without a passphrase"), ("x", "private key")):
        page = admin_client.post("/admin/runs_app/repository/add/", form | {"secret": secret}).text
        assert fault in page
        assert "BEGIN OPENSSH" not in page

    admin_client.post("/admin/runs_app/repository/add/", form | {"secret": key.replace("\n", "\r\n")})
    path = f"/admin/runs_app/repository/{Repository.objects.get().pk}/change/"

    assert admin_client.post(path, form).status_code == 302
    assert encryption.decrypt(Repository.objects.get().encrypted_secret) == key.strip()
    assert "BEGIN OPENSSH" not in admin_client.get(path).text
    assert "secret again" in admin_client.post(path, form | {"url": "git@example.org:shop.git"}).text
    assert admin_client.post(path, form | {"url": "bad"}).status_code == 200
    admin_client.post(path, form | {"remove_secret": "on"})
    assert not Repository.objects.get().has_secret
    member = django_user_model.objects.create(username="member")
    assert not repositories.usable(member)
    member.groups.add(group)
    assert repositories.usable(member).get().name == "shop"


def test_a_sites_own_tool_named_push_takes_the_built_in_ones_place(monkeypatch):
    built_in = registry.TOOLS["push"]
    monkeypatch.setitem(registry.TOOLS, "push", built_in)

    @tool
    def push(text: str) -> str:
        """Send a notification."""
        return text

    tool(built_in.function)  # As when the site's module was imported first.
    assert registry.TOOLS["push"].function is push
