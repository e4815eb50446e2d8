import json
import stat
import tarfile
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from agentsite.ops import schema_updates
from agentsite.ops.backups import archive, operations
from runs_app.actions import catalog, runs, sessions
from runs_app.models import Agent, LanguageModel, Run, Schedule
from tests.runs_app.builtin_tools.steps import upload
from tests.sessions_app.test_archives import link, member, tar
from tests.support.probes import Probe
from tests.support.scripts import call, script
from tests.upkeep import answers


def refusal(site, *arguments):
    process = site.spawn(*arguments)
    assert process.wait() == 1
    assert "Traceback" not in process.log
    return process.log


def test_a_backup_taken_in_mid_run_comes_back_whole_and_repeats_no_unsafe_tool(make_site, probe, tmp_path):
    site, backup = make_site(furnish=False), tmp_path / "backup.zip"
    api, asking, queueing, delegated = site.api, Probe(), Probe(), Probe()
    site.new_model(name="chat", locked=True)
    api.new_agent(name="tester", tools=["unsafe", "ask_always", "task"])
    settled, busy, waiting = (api.new_session() for _ in range(3))
    upload(api, settled, "a.bin", bytes(range(256)))
    packed = tar(link("link", "a.bin"), member("empty/", tarfile.DIRTYPE), large=b"large" * 2**20)
    api.request("POST", f"sessions/{settled['id']}/files/", content=packed).raise_for_status()
    api.ask(settled, "Remember the quinces.")
    running = api.send(busy, script(call("unsafe", probe=probe, block=True), "Paid."))
    queued = api.send(busy, script(call("unsafe", probe=queueing)))
    asked = api.ask(waiting, script(call("ask_always", probe=asking), "Sent."))
    task = call("task", agent="tester", prompt=script(call("unsafe", probe=delegated, block=True)))
    parent = api.send(api.new_session(), script(task, "Delegated."))
    probe.wait_reached()
    delegated.wait_reached()
    before = answers.of_session(api, settled["id"])
    workspace = api.request("GET", f"sessions/{settled['id']}/archive/").raise_for_status().content

    site.command("backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [backup]
    probe.open()
    delegated.open()
    api.decide(api.tool_calls(asked)[0], "approve")
    for run in (running, queued, asked, parent):
        api.wait_for(run, "completed")
    api.delete(f"sessions/{settled['id']}/")
    later = api.new_session()
    assert "The site is running" in refusal(site, "restore", backup, "--replace")
    assert api.session(later) == later
    site.server.kill()
    assert "pass --replace" in refusal(site, "restore", backup)

    assert "Ended 5 run(s)" in site.command("restore", backup, "--replace")
    site.serve()
    assert answers.of_session(api, settled["id"]) == before
    assert api.request("GET", f"sessions/{settled['id']}/archive/").content == workspace
    assert [found["id"] for found in api.rows("sessions/", q="quinces")] == [settled["id"]]
    api.refused(404, "GET", f"sessions/{later['id']}/")
    for run in (running, queued, asked, parent):
        assert "may have taken effect" in api.wait_for(run, "failed")["detail"]
    for run, output in ((running, "Paid."), (asked, "Sent."), (parent, "Delegated.")):
        (doubted,) = api.tool_calls(again := api.wait_for(api.retry(run), "waiting"))
        assert doubted["waiting_for"] == "unknown_outcome"
        api.decide(doubted, "answer", text="It had run.")
        assert api.wait_for(again)["output"] == output  # From a model that insists on the stored key.
    assert [len(each.trace) for each in (probe, asking, queueing, delegated)] == [1, 1, 1, 1]


def test_the_next_start_finishes_a_restore_that_died_once_its_data_was_in(db):
    agent = catalog.save_agent(
        Agent(name="a", model=catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m")))
    )
    owner = User.objects.create(username="ada")
    run = runs.send(sessions.create(owner, "api").id, runs.RunRequest("Go"))
    overdue = timezone.now() - timedelta(days=2)
    Schedule.objects.create(owner=owner, agent=agent, cron="0 9 * * *", input="Go", next_at=overdue)
    with connection.cursor() as cursor:
        cursor.execute(schema_updates.MARK_AS_RESTORED)
    assert schema_updates.migrate() == 1
    assert Run.objects.get(id=run.id).status == "failed"
    assert Schedule.objects.get().next_at > overdue + timedelta(days=2)
    runs.retry(run.id)
    assert schema_updates.migrate() == 0


def test_a_database_that_a_later_release_has_migrated_is_refused(db):
    MigrationRecorder(connection).record_applied("runs_app", "9999_later")
    with pytest.raises(CommandError, match=r"newer Agentsite.*runs_app\.9999_later"):
        schema_updates.migrate()


@pytest.fixture
def pack(tmp_path, settings):
    """Makes a backup that suits this process, but for the given fields. No test that uses it may reach a database."""
    settings.AGENTSITE_HOME = tmp_path

    def pack(**changed):
        fields = {"format": "agentsite.backup", "version": 1, "release": "9.0", "taken_at": timezone.now()}
        fields |= {"engine": connection.vendor, "migrations": [], "key_fingerprint": operations._key_fingerprint()}
        (database := tmp_path / "bare").write_bytes(b"rows")
        archive.write(path := tmp_path / "backup.zip", archive.Manifest.model_construct(**fields | changed), database)
        return path

    return pack


def restore(path):
    operations.restore(path, replace=True, resume=False, other_key=False)


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"key_fingerprint": "0" * 16}, "another secret key.*--other-key"),
        ({"engine": "oracle"}, "is of a database in oracle"),
        ({"migrations": [("runs_app", "9999_later")]}, r"newer Agentsite \(9.0\)"),
    ],
)
def test_a_backup_that_does_not_suit_the_site_is_refused_before_the_database_is_touched(pack, changed, cause):
    with pytest.raises(CommandError, match=cause):
        restore(pack(**changed))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("photo.jpg", "", "not made by `agentsite backup`"),
        ("manifest.json", {"name": "An extension", "version": "1.0"}, "not made by `agentsite backup`"),
        ("manifest.json", {"format": "agentsite.backup", "version": 2}, "format of a newer Agentsite"),
    ],
)
def test_a_foreign_archive_is_refused(tmp_path, name, content, cause):
    with ZipFile(path := tmp_path / "other.zip", "w") as other:
        other.writestr(name, json.dumps(content))
    with pytest.raises(CommandError, match=cause):
        restore(path)


def test_any_cut_and_any_wrong_byte_is_refused_or_harmless(pack, tmp_path):
    path, unpacked = pack(), tmp_path / "unpacked"
    whole, manifest = path.read_bytes(), archive.read(path, unpacked)
    refusals = set()
    for place, byte in enumerate(whole):
        for damaged in (whole[:place], whole[:place] + bytes([byte ^ 0xFF]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert (archive.read(path, unpacked), unpacked.read_bytes()) == (manifest, b"rows")
            except CommandError as error:
                refusals.add(str(error))
    assert refusals == {f"{path} is cut off, damaged, or not made by `agentsite backup`."}


def test_a_bad_path_is_named_and_no_file_is_written_over(pack, tmp_path):
    with pytest.raises(CommandError, match=r"No such file.*absent\.zip"):
        restore(tmp_path / "absent.zip")
    with pytest.raises(CommandError, match="exists already"):
        operations.back_up(pack())
    with pytest.raises(CommandError, match="There is no folder"):
        operations.back_up(tmp_path / "absent" / "backup.zip")
