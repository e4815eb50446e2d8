import pytest

from runs_app.actions import sessions
from sessions_app.models import Message, Session
from sessions_app.search import index
from sessions_app.search import queries as search
from tests.agentsite.rows import IN_PROCESS, client_of, queries, said

pytestmark = IN_PROCESS


def found(user, **query):
    return {row.id: hits for row, _, hits in client_of(user).get("/search/", query).context["results"]}


def test_a_snippet_is_text_and_leads_to_its_message(owner, other, reviewer):
    session, titled = said(owner, "No match", "<b>The Café</b> closed"), said(owner, title="Cafe plans")
    theirs = said(other, "cafe")
    page = client_of(owner).get("/search/", {"q": 'CAFE"', "all": 1}).text
    assert "&lt;b&gt;The <mark>Café</mark>&lt;/b&gt; closed" in page
    assert f"/sessions/{session.id}/?message={Message.objects.get(text__endswith='closed').id}" in page
    assert titled.id in page
    assert theirs.id not in page
    assert found(reviewer, q="cafe") == {}
    assert found(reviewer, q="cafe", all=1).keys() == {session.id, titled.id, theirs.id}


def test_forks_show_what_they_inherited_from_a_deleted_session(owner):
    parent = said(owner, "An heirloom")
    forks = [sessions.fork(parent.id, owner, "web").id for _ in range(2)]
    sessions.delete(parent.id)
    assert {key: len(hits) for key, hits in found(owner, q="heirloom").items()} == dict.fromkeys(forks, 1)


def test_all_of_a_sessions_matches_are_listed_with_their_time_and_branch(owner, other):
    session = said(owner, *(f"word {number}" for number in range(5)))
    sessions.rewind(session.id, session.snapshots.get(depth=4).id)
    client, url = client_of(owner), f"/search/{session.id}/?q=word"
    assert [hit.off_branch for hit in found(owner, q="word")[session.id]] == [False, False, True]
    assert url in client.get("/search/?q=word").text
    page = client.get(url)
    assert [hit.pieces[-1][0] for hit in page.context["hits"]] == [" 4", " 3", " 2", " 1", " 0"]
    assert [page.text.count(part) for part in ("5 matches", "<mark>", "<local-time", "Other branch")] == [1, 5, 5, 1]
    assert client.get(f"/search/{session.id}/?q=%22").context["hits"] == []
    assert client_of(other).get(url).status_code == 404


def test_results_come_in_pages_of_a_fixed_number_of_queries(staff):
    first, client = said(staff, *["word"] * 5), client_of(staff)
    assert queries(client, "/search/?q=word") == 8
    for _ in range(15):
        said(staff, "word")
    assert queries(client, "/search/?q=word") == 8
    assert "?q=word&amp;page=2" in client.get("/search/?q=word").text
    assert {key: len(hits) for key, hits in found(staff, q="word", page=2).items()} == {first.id: 3}


@pytest.mark.parametrize("query", ["common", "half", "early", "titled", "common early"])
def test_starting_from_the_latest_sessions_finds_what_starting_from_the_hits_does(owner, other, monkeypatch, query):
    root, gone = said(owner, "common early", *["early"] * 30), said(owner, "common early")
    for number in range(8):
        said(owner, "common half" if number % 2 else "common", title="titled" * (number < 3))
        said(other, "common half early", title="titled")
    sessions.fork(sessions.fork(root.id, owner, "web").id, owner, "web")
    sessions.fork(root.id, owner, "web", root.snapshots.get(depth=0).id)
    sessions.fork(gone.id, owner, "web")
    sessions.delete(gone.id)

    def first(count, newest):
        return list(search.sessions(Session.objects.filter(owner=owner), query, newest).order_by("-created_at")[:count])

    expected = first(20, None)
    assert len(expected) >= 3
    monkeypatch.setattr(search, "HITS_A_LOOK", 0)
    for count_hits in (index.count, lambda query, most: most):
        monkeypatch.setattr(index, "count", count_hits)
        for count in (1, 3, 20):
            assert first(count, count) == expected[:count]


def test_a_common_word_is_looked_for_in_the_latest_sessions_alone(owner, other):
    said(owner, *["word"] * (search.HITS_A_LOOK + 40))
    latest = [said(owner, "word") for _ in range(2)]
    assert set(search.sessions(Session.objects.all(), "word", newest=1)) == set(latest)
    assert len(found(owner, q="word")) == 3
    assert found(other, q="word") == {}
