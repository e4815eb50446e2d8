"""From an empty site to a pushed branch, as docs/coding-agent.md tells it. The project is hyperlink, as installed."""

import re
from importlib import metadata

import pip
import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, send, session_id
from tests.support.axe import assert_accessible
from tests.support.git_server import GitServer, git
from tests.support.package_index import PackageIndex
from tests.support.scripts import call, script

MODULE = "src/hyperlink/_url.py"
RIGHT, BROKEN, WRONG = '"http": 80,', '"http": 88,', '"http": 8080,'
TESTS = "python -m unittest hyperlink.test.test_url"
SETUP = f"""python3 -m venv --without-pip .venv
python {pip.__path__[0]}/__pip-runner__.py install --disable-pip-version-check --no-compile -r requirements.txt
echo "$PWD/src" > "$(python -c 'import site; print(site.getsitepackages()[0])')/project.pth"
"""
# Holds a command until the index offers a package named gate.
GATE = "until python -c \"import urllib.request as r; r.urlopen('${PIP_INDEX_URL}gate/')\" 2>&-; do sleep 0.2; done"


def published_project():
    found = metadata.distribution("hyperlink")
    sources = [path for path in found.files if path.parts[0] == "hyperlink" and path.suffix != ".pyc"]
    rest = {"LICENSE": found.read_text("LICENSE"), "requirements.txt": "\n".join(found.requires)}
    return {f"src/{path}": path.read_binary() for path in sources} | rest | {".gitignore": ".venv/\n__pycache__/\n"}


def create(page, slug, noun, values):
    page.goto(f"/settings/{slug}/")
    page.get_by_role("link", name=f"Add {noun}").click()
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(value)
    button(page, f"Create {noun}").click()
    expect(page.locator("main")).to_contain_text(f"The {noun} is saved.")


def last_shell_result(page):
    return page.locator(".call", has=page.locator("summary code", has_text="shell")).last.locator(".result")


@pytest.mark.bubblewrap
def test_an_agent_mends_a_real_project_through_a_rewind_and_a_crash_and_pushes_it(cluster, open_page, tmp_path):
    project, page, api = published_project(), open_page(cluster), cluster.api
    published = project[MODULE].decode()
    cluster.env |= {"AGENTSITE_SHELL_PATHS": pip.__path__[0]}
    first_worker = cluster.worker()
    with GitServer(tmp_path) as server, PackageIndex() as index:
        bare = server.add("hyperlink", project | {MODULE: published.replace(RIGHT, BROKEN)})
        index.add_installed("idna")
        create(
            page,
            "repositories",
            "repository",
            {"name": "hyperlink", "url": server.url("hyperlink"), "secret": server.secret},
        )
        variables = f"PIP_INDEX_URL={index.url}\nPATH=/workspace/.venv/bin:$PATH"
        create(
            page,
            "environments",
            "environment",
            {"name": "python", "setup": SETUP, "variables": variables, "allowed_hosts": index.host},
        )
        agent = api.new_agent(tools=["shell", "edit_file", "push"], approvals={"shell": "never"}, environment="python")

        page.goto("/")
        page.get_by_label("Agent", exact=True).select_option(agent)
        page.get_by_label("Repository").select_option("hyperlink")
        guess = call("edit_file", path=MODULE, old=BROKEN, new=WRONG)
        send(page, script(call("shell", command=TESTS), guess, "That may do."))
        session = session_id(page)
        expect(answers(page).last).to_have_text("That may do.", timeout=60_000)
        expect(page.locator(".changes").first).to_contain_text(
            re.compile(f"Cloned {len(project)} files.*left out", re.S)
        )
        expect(last_shell_result(page)).to_contain_text(re.compile("FAILED.*Successfully installed idna", re.S))

        page.locator(".step", has=page.locator("summary code", has_text="shell")).get_by_label("Rewind to here").click()
        expect(page.locator("#queue")).to_contain_text("Rewound")
        fix = call("edit_file", path=MODULE, old=BROKEN, new=RIGHT)
        check = call("shell", command=f"echo Started; {GATE}; {TESTS} && git status --short")
        send(page, script(fix, check, call("push", branch="agent/http-port", message="Mend the port"), "Pushed it."))
        expect(page.locator(".call .output").last).to_contain_text("Started", timeout=60_000)

        first_worker.kill()
        index.add("gate", "1", {})
        key = (cluster.home / "secret_key").read_text().strip()
        cluster.worker(AGENTSITE_HOME=str(tmp_path / "empty"), AGENTSITE_SECRET_KEY=key)
        button(page, "Run it again").click(timeout=60_000)
        expect(page.locator(".asks h2")).to_have_text("push needs approval", timeout=60_000)
        expect(last_shell_result(page)).to_contain_text(re.compile(rf"\nOK\n M {MODULE}\n.*installed idna", re.S))
        assert git(bare, "branch", "--format=%(refname:short)") == "main"

        page.goto("/inbox/")
        expect(page.locator(".asks .values")).to_contain_text(re.compile("agent/http-port.*Mend the port", re.S))
        page.get_by_role("link", name="Review the changes").click()
        expect(page.locator(".change > .row code")).to_have_text([MODULE])
        expect(page.locator(".change :is(del, ins)")).to_have_text([BROKEN, RIGHT])
        assert_accessible(page)
        button(page, "Approve").click()
        expect(answers(page).last).to_have_text("Pushed it.", timeout=60_000)
        expect_status(page, "Idle")

    assert git(bare, "log", "--format=%s", "agent/http-port") == "Mend the port\nFirst"
    assert git(bare, "diff", "--name-only", "main", "agent/http-port") == MODULE
    assert git(bare, "show", f"agent/http-port:{MODULE}") + "\n" == published
    assert sum(path.startswith("/files/idna") for path in index.requests) == 2
    assert not [file for file in api.rows(f"sessions/{session}/files/") if "site-packages" in file["path"]]
    assert server.password not in cluster.log + page.content()
