from django.apps import apps
from django.contrib.auth.models import User

from runs_app.actions import workspaces
from sessions_app import files, lifecycle
from tests.runs_app.builtin_tools.steps import listed, turn, upload, use


def test_changing_one_file_of_5000_stores_that_file(db):
    with lifecycle.creating(owner=User.objects.create(username="ada")) as change:
        session = change.session
    before = workspaces.put_files(session.id, {f"src/{n}.py": files.Content(b"%d" % (n % 50)) for n in range(5000)})
    counts = {table: table.objects.count() for table in apps.get_app_config("sessions_app").get_models()}
    after = workspaces.put_files(session.id, {"src/7.py": files.Content(b"new"), "src/8.py": files.Content(b"8")})
    added = {table.__name__: more for table, count in counts.items() if (more := table.objects.count() - count)}
    assert added == {"Blob": 1, "FileChange": 1, "FileSet": 1, "Snapshot": 1, "Event": 2}
    assert list(files.differences(files.listing(before.files_id), files.listing(after.files_id))) == ["src/7.py"]


def test_each_limit_is_named_to_a_model_and_to_a_person_who_uploads(small):
    api, session = small.api, small.api.new_session()
    sizes = {"big": 1001, "a": 1000, "heavy": 501, "b": 1, "c": 1, "fourth": 1}
    made = turn(api, session, *(use("write_file", path=path, content="x" * size) for path, size in sizes.items()))
    big, heavy, fourth = (text for status, text in made if status == "failed")
    assert "a file may have 1,000" in big
    assert "it may hold 1,500" in heavy
    assert "4 files; it may hold 3" in fourth
    route = f"sessions/{session['id']}/files"
    refusals = [
        api.refused(413, "PUT", f"{route}/{path}", content=b"x" * size)["code"]
        for path, size in (("a", 1001), ("b", 500), ("d", 1))
    ]
    assert refusals == ["body_too_large", "workspace_too_large", "too_many_files"]
    assert [file["size"] for file in listed(api, session).values()] == [1000, 1, 1]
    error = api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": "Hi", "attachments": ["a"]})
    assert "500 bytes" in error["message"]


def test_an_import_keeps_to_the_limits(small, api, session):
    for path in "abcd":
        upload(api, session, path, b"x")
    export = api.request("GET", f"sessions/{session['id']}/export/").content
    before = small.api.rows("sessions/")
    error = small.api.refused(413, "POST", "sessions/import/", content=export)
    assert error["message"].startswith("Error in line 6: The workspace would hold 4 files")
    assert small.api.refused(413, "POST", "sessions/import/", content=export + b"\n" * 9000)["code"] == "body_too_large"
    assert small.api.rows("sessions/") == before
