import base64
import json

from tests.runs_app.builtin_tools.steps import PNG, upload
from tests.support.scripts import fail, script

PDF = b"%PDF-1.4\n1 0 obj\n"


def holds(request, data):
    body = json.dumps(request["body"])
    return any(encode(data).decode() in body for encode in (base64.b64encode, base64.urlsafe_b64encode))


def test_an_image_a_pdf_and_a_text_reach_the_model_as_they_were_when_sent(api, session, model_server, each_model):
    attached = {"misnamed.jpg": PNG, "paper": PDF, "notes.txt": b"Buy milk."}
    for path, data in attached.items():
        upload(api, session, path, data)
    api.ask(session, text := script("Seen."), model=each_model, attachments=list(attached))
    upload(api, session, "notes.txt", b"Buy bread.")
    assert api.ask(session, "And now?", model=each_model)["status"] == "completed"
    asked = [seen for seen in model_server.requests(text) if seen["script"]]
    assert len(asked) == 2
    for request in asked:
        assert holds(request, PNG)
        assert holds(request, PDF)
        assert all(word in json.dumps(request["body"]) for word in ("image/png", "application/pdf", "Buy milk."))
    assert api.messages(session)[0]["attachments"] == list(attached)


def test_what_cannot_be_attached_is_refused_by_name(api, session):
    upload(api, session, "a.png.gz", b"\x1f\x8b\x08\0")
    for path, cause in (("a.png.gz", "neither UTF-8 text"), ("missing", "no file"), ("../a", "leaves the workspace")):
        error = api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": "Hi", "attachments": [path]})
        assert path in error["fields"]["attachments"][0]
        assert cause in error["message"]
    assert api.rows(f"sessions/{session['id']}/runs/") == []


def test_an_image_that_the_model_refuses_is_named_and_later_left_out(api, session, model_server):
    upload(api, session, "cat.png", PNG)
    refused = api.ask(session, script(fail(400, message="No images here.")), attachments=["cat.png"])
    assert refused["end_reason"] == "model_error"
    assert "No images here." in refused["detail"]
    assert "cat.png" in refused["detail"]
    assert api.ask(session, text := script(fail(400, "Fine.", times=1)))["output"] == "Fine."
    assert [holds(seen, PNG) for seen in model_server.requests(text) if seen["script"]] == [True, False]


def test_a_text_too_long_for_the_model_fails_its_own_run_only(site, api):
    session = api.new_session(model=site.new_model(model_id="scripted-window-8000", context_window=8000))
    upload(api, session, "book.txt", b"word " * 20_000)
    assert api.ask(session, "Read it.", attachments=["book.txt"])["end_reason"] == "context_overflow"
    assert api.ask(session, script("Fine."))["output"] == "Fine."
