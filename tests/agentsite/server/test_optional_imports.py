"""A server does not load the packages that it has no use for, and users' code still can."""

import sys
from importlib import import_module

from agentsite import optional_imports
from tests.support.scripts import calls, invocation, script

UNUSED = ["OpenSSL", "cbor2", "jinja2", "markdown_it", "nh3", "pygments", "requests", "rich"]


def test_a_server_works_without_loading_them(make_site):
    site = make_site(serve=False)
    site.forked = False
    site.serve()
    site.furnish()
    api, names = site.api, [*UNUSED, "psycopg", "daphne"]
    session = api.new_session(agent=api.new_agent(tools=["is_imported"]))
    with api.websocket(session) as frames:
        api.ask(session, script(calls(*(invocation("is_imported", {"module": name}) for name in names)), "**Done**"))
        frames.until("run.ended")
    loaded = [name for name, said in zip(names, api.texts(session, "tool"), strict=True) if said == "true"]
    assert loaded == (["psycopg", "daphne"] if site.postgres else ["daphne"])
    with site.new_browser("ada") as browser:
        assert "<strong>Done</strong>" in browser.get(f"/sessions/{session['id']}/").text


def test_a_package_that_a_library_was_refused_can_be_imported_afterwards(tmp_path, monkeypatch):
    (tmp_path / "a_library.py").write_text("try:\n    import an_extra\nexcept ImportError:\n    an_extra = None\n")
    (tmp_path / "an_extra.py").write_text("FOUND = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(optional_imports, "UNUSED", {"a_library": ["an_extra", "json"]})
    loaded_before = import_module("json")
    optional_imports.skip()
    assert import_module("a_library").an_extra is None
    assert import_module("an_extra").FOUND
    assert sys.modules["json"] is loaded_before
