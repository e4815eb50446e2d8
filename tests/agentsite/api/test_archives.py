import io
import random
import tarfile

from tests.sessions_app.test_archives import link, member, tar


def test_an_archive_and_a_large_file_go_in_and_out(api, outsider, session):
    route, large = f"sessions/{session['id']}", random.randbytes(11 * 2**20)  # More than an ordinary body.
    packed = tar(link("p/link", "/etc/passwd"), member("p/d/e/", tarfile.DIRTYPE), **{"p/large": large})
    done = api.request("POST", f"{route}/files/", params={"strip": 1}, content=packed)
    assert (done.status_code, done.json()) == (
        201,
        {"snapshot": api.session(session)["head"], "files": 2, "skipped": 0},
    )
    listed = api.rows(f"{route}/files/", limit=1)
    assert [(row["path"], row["link"]) for row in listed] == [("large", None), ("link", "/etc/passwd")]
    assert api.request("GET", f"{route}/files/link").content == b"/etc/passwd"

    assert api.request("PUT", f"{route}/files/link", content=iter([large, b"!"])).json()["link"] is None
    got = api.request("GET", f"{route}/files/link")
    assert (got.content, int(got.headers["Content-Length"])) == (large + b"!", len(large) + 1)
    api.delete(f"{route}/files/d")

    def kinds(**query):
        with tarfile.open(fileobj=io.BytesIO(api.request("GET", f"{route}/archive/", params=query).content)) as archive:
            assert archive.extractfile("large").read() == large
            return {info.name: info.type for info in archive}

    assert kinds() == {"large": tarfile.REGTYPE, "link": tarfile.REGTYPE}
    assert kinds(snapshot=done.json()["snapshot"]) == {"d/e": b"5", "large": b"0", "link": b"2"}

    assert api.request("POST", f"{route}/files/", content=tar(**{"../x": b""})).status_code == 400
    assert api.request("POST", f"{route}/files/", content=member("a", size=2**30)).status_code == 413
    assert api.request("PUT", f"{route}/files/folder/", content=b"").status_code == 400
    assert outsider.request("POST", f"{route}/files/", content=tar(a=b"")).status_code == 404
    assert outsider.request("GET", f"{route}/archive/").status_code == 404
    assert len(api.snapshots(session)) == 4


def test_an_end_users_upload_stays_within_the_limit_on_attachments(api):
    with api.end_user() as kim:
        route = f"sessions/{kim.post('sessions/')['id']}/files/"
        assert kim.request("PUT", f"{route}a", content=bytes(11 * 2**20)).status_code == 201
        assert kim.request("PUT", f"{route}a", content=bytes(20 * 2**20 + 1)).status_code == 413
        assert kim.request("POST", route, content=tar(a=b"")).status_code == 403
