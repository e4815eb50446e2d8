"""Record what the version in pyproject.toml promises. It needs PostgreSQL's programs and the tests' issuer."""

import argparse
import gzip
import json
import os
import shutil
import sys
import tempfile
import threading
import tomllib
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import django

from tests.support.git_server import GitServer
from tests.support.issuer import Issuer
from tests.support.model_server import ModelServer
from tests.support.probes import FOLDER_VARIABLE, Probe
from tests.support.processes import CHECKOUT
from tests.support.receiver import Receiver
from tests.support.servers import Postgres
from tests.support.site import Site, clean_environment
from tests.support.waiting import wait_until
from tests.upkeep import answers
from tests.upkeep.database import sql, tables
from tests.upkeep.promises import FOLDER, filling, filling_by_pages

# Nothing may depend on the day on which a recording is opened, or name the machine that made it.
POSTPONE_TICKS = "UPDATE runs_app_schedule SET next_at = '2999-01-01 09:00:00' WHERE NOT paused"
END_LEASE = "UPDATE runs_app_worker SET host = 'recorded', lease_until = '2000-01-01 00:00:00'"
UNSENT_EMAIL = {"AGENTSITE_EMAIL_URL": "consolemail://", "AGENTSITE_EMAIL_DELAY_SECONDS": "3600"}
POSTPONE_EMAIL = "UPDATE runs_app_notification SET due_at = '2999-01-01 09:00:00'"


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.upkeep.promises", description=__doc__)
    parser.add_argument("--replace", action="store_true", help="record again a version that nobody has yet")
    target = FOLDER / tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    if not parser.parse_args().replace and target.exists():
        sys.exit(f"{target.name} is recorded. Raise the version, or pass --replace if it has not been released.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="agentsite-record-")))
        names, openapi = set_up(scratch)
        (draft := scratch / "draft").mkdir()
        model_server = stack.enter_context(ModelServer(scratch))
        for engine, postgres in (("postgresql", stack.enter_context(Postgres())), ("sqlite", None)):
            (scratch / engine).mkdir()
            issuer = Issuer()
            env = filling.ENVIRONMENT | issuer.settings | UNSENT_EMAIL
            with Site(scratch / engine, model_server, postgres, env=env) as site, Receiver() as desk:
                site.env["AGENTSITE_URL"] = site.url
                threading.Thread(target=desk.serve_forever, daemon=True).start()
                events = record_site(site, desk, issuer, draft, engine)
                desk.shutdown()
        (draft / "openapi.yaml").write_text(openapi.current())
        for name, things in (("names", names.current()), ("events", names.of_events(events))):
            lines = ",\n".join(f"{json.dumps(title)}: {json.dumps(thing)}" for title, thing in things.items())
            (draft / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")
        require_portable(draft, [scratch, CHECKOUT, sys.prefix])
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(draft, target, copy_function=shutil.copyfile)
    for path in sorted(target.iterdir()):
        print(f"{path.stat().st_size:>9,}  {path.relative_to(CHECKOUT)}")


def set_up(scratch):
    """Load Django apart from the developer's own site, and return the modules that need it."""
    kept = clean_environment()
    os.environ.clear()
    os.environ.update(kept, AGENTSITE_HOME=str(scratch), DJANGO_SETTINGS_MODULE="agentsite.settings")
    os.environ[FOLDER_VARIABLE] = str(scratch)
    django.setup()
    from tests.upkeep.promises import names, openapi  # noqa: PLC0415

    return names, openapi


def record_site(site, desk, issuer, draft, engine):
    gate = Probe()

    def answer(body):
        if "Write a title" in body and gate in body:
            gate.record()
            gate.pass_gate()
        return "Noted."

    desk.answer = answer
    site.serve()
    api, secret = site.api, filling.furnish(site, desk)
    session, events = filling.cause_every_event(api)
    export = api.request("GET", f"sessions/{session['id']}/export/").content
    (draft / "export.jsonl").write_bytes(export)
    filling.add_the_rest(api, session, export)
    filling.serve_an_end_user(site)
    bob = site.user("bob")
    with site.new_browser("ada") as browser:
        filling_by_pages.add_a_group(site, browser)
        filling_by_pages.send_forms(browser)
        filling_by_pages.sign_in_to_a_tool_server(site, browser)
        before_upload = filling_by_pages.queue_an_upload(api, browser)
    filling_by_pages.sign_on(site, issuer)
    filling.work_as_a_team(api, bob)
    unlisted = filling.evaluate_two_versions(api)
    with GitServer(site.folder) as git_server:
        filling.work_on_a_repository(api, git_server)
    unfinished = filling.leave_unfinished(bob, gate)
    evaluation = filling.leave_an_evaluation_unfinished(bob, gate)
    wait_until(lambda: not sql(site, "SELECT id FROM runs_app_delivery WHERE due_at IS NOT NULL"), "the deliveries")
    sql(site, POSTPONE_TICKS)
    sql(site, POSTPONE_EMAIL)
    facts = {"tokens": site.tokens, "webhook_secret": secret, "gate": gate, "unfinished": unfinished}
    facts |= {"evaluation": evaluation, "before_upload": before_upload, "answers": ask_everything(api, unlisted)}
    facts["addresses"] = {"model_server": site.model_server.url, "desk": desk.url}
    (draft / f"{engine}.json.gz").write_bytes(gzip.compress(json.dumps(facts).encode(), mtime=0))
    site.server.kill()
    gate.open()
    sql(site, END_LEASE)
    if empty := [table for table in tables(site) if not sql(site, f"SELECT 1 FROM {table} LIMIT 1")]:
        sys.exit(f"filling.py leaves these tables empty: {', '.join(empty)}")
    if not site.postgres:
        sql(site, "VACUUM")
    site.command("backup", draft / f"{engine}.zip")
    return events


def ask_everything(api, unlisted):
    paths = ["models/", "agents/", "tool-servers/", "memories/", "schedules/", "webhooks/", "allowances/ada/"]
    paths += ["end-user-allowances/", "environments/", "repositories/", "skills/"]
    paths += ["sessions/", "runs/", f"sessions/?q={filling.WORD}", "sessions/?q=renamed"]
    paths += [f"sessions/?q={filling.BURIED_WORD}", "users/", "projects/support/", "projects/support/members/"]
    paths += ["suites/", "suites/notes/cases/", "suites/notes/evaluations/", *unlisted]
    paths += [f"evaluations/{each['id']}/results/" for each in api.rows("suites/notes/evaluations/")]
    paths += [f"agents/{agent['name']}/versions/" for agent in api.rows("agents/")]
    paths += [f"sessions/{session['id']}/shares/" for session in api.rows("sessions/")]
    paths.append(f"audit/?created_before={datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}")  # A restore adds an entry.
    paths += [f"webhooks/{webhook['id']}/deliveries/" for webhook in api.rows("webhooks/")]
    found = {path: answers.ask(api, path) for path in paths}
    del found["allowances/ada/"]["spent_today"], found["projects/support/"]["spent_today"]
    for session_id in {run["session"] for run in found["runs/"]} | {each["id"] for each in found["sessions/"]}:
        found |= answers.of_session(api, session_id)
    return found


def require_portable(draft, private):
    for path in draft.iterdir():
        if path.suffix == ".zip":
            with ZipFile(path) as backup:
                data = b"".join(map(backup.read, backup.namelist()))
        else:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if leaked := [str(text) for text in private if str(text).encode() in data]:
            sys.exit(f"{path.name} would hold {leaked[0]}, which is this machine's.")


if __name__ == "__main__":
    main()
