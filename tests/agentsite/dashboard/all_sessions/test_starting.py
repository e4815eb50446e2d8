from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from runs_app.actions import starting
from sessions_app.models import Session
from tests.agentsite.rows import IN_PROCESS, client_of
from tests.support.probes import unique

pytestmark = IN_PROCESS[1]


def test_simultaneous_posts_with_one_key_start_one_session(site, api):
    together, key = Barrier(6), unique()
    with site.new_browser("ada") as http, ThreadPoolExecutor(6) as threads:

        def post(_):
            form = {"input": key, "key": key, "agent": "tester", "csrfmiddlewaretoken": http.cookies["csrftoken"]}
            together.wait()
            return http.post("/start/", data=form).headers["HX-Redirect"]

        (address,) = set(threads.map(post, range(6)))
    assert len(api.rows(f"{address[1:]}runs/")) == 1


def test_a_refused_text_leaves_no_session_and_a_key_is_one_users(owner, other):
    with pytest.raises(ValidationError):
        starting.start(owner, "web", " ", "key")
    assert not Session.objects.exists()
    assert starting.start(owner, "web", "Hi", "key") != starting.start(other, "web", "Hi", "key")


def test_an_import_needs_a_file_within_the_limit(owner, settings):
    settings.AGENTSITE_MAX_IMPORT_BYTES = 3
    assert client_of(owner).post("/import/").text == "Choose a file first."
    assert client_of(owner).post("/import/", {"file": SimpleUploadedFile("a", b"1234")}).status_code == 413
