import pytest
from django.db import connection

from runs_app.actions import sessions
from sessions_app import recording
from sessions_app.changes import changing
from sessions_app.models import Session
from sessions_app.search import index, queries, words
from tests.support.probes import unique
from tests.support.scripts import script


def write(session, text):
    with changing(session.id) as change:
        return recording.add_message(change, recording.add_snapshot(change), 0, role="user", text=text)


def found(query):
    return set(queries.sessions(Session.objects.all(), query))


def test_words_are_found_whatever_their_case_accents_and_script(owner):
    write(session := sessions.create(owner, "api"), "Déjà vu: Straße, Łódź, ΟΔΟΣ. 東京都に行く 서울에서 snake_case 🙂")
    hits = ["DEJA", "de\u0301ja\u0300 VU", "strasse", "lodz", "οδός", "東京", "京", "서울", "snake_case", "case", "🙂"]
    assert [query for query in hits if found(query) != {session}] == []
    assert [query for query in ("dej", "deja missing", "京東", "사울", "🙁") if found(query)] == []


def test_operators_and_quotes_are_text(owner):
    write(session := sessions.create(owner, "api"), "cats AND dogs, it's near")
    hits = ['"cats', "cats AND", "-cats", "!cats & (dogs", "it's", "NEAR(cats dogs)", "cats:*", "^dogs\\", "cats\0"]
    assert [query for query in hits if found(query) != {session}] == []
    assert [query for query in ("cats OR mice", "cats NOT dogs", "cat*", '"', "'", "%", "*") if found(query)] == []


@pytest.mark.parametrize("length", [4, 64])
def test_a_message_of_very_many_words_is_stored_and_found(owner, length):
    many = [f"{number:0{length}x}".replace("0", "ж") for number in range(12_000)]
    write(session := sessions.create(owner, "api"), " ".join([*many, "haystack"]))
    assert found("haystack") == {session}
    sessions.delete(session.id)


def test_a_title_is_found_until_it_is_changed(owner):
    session = sessions.create(owner, "api", title="Café plans")
    assert found("cafe") == {session}
    sessions.update(session.id, title="Tea plans")
    assert (found("cafe"), found("tea plans")) == (set(), {session})


def test_a_fork_is_found_by_what_it_inherited_whichever_ancestor_is_deleted(owner):
    write(root := sessions.create(owner, "api"), "early")
    write(child := sessions.fork(root.id, owner, "api"), "middle")
    grandchild = sessions.fork(child.id, owner, "api")
    late = write(root, "late")
    assert (found("early"), found("middle"), found("late")) == ({root, child, grandchild}, {child, grandchild}, {root})
    assert (list(queries.in_session(root, "late")), list(queries.in_session(child, "late"))) == ([late], [])
    sessions.delete(child.id)
    assert (found("early"), found("middle")) == ({root, grandchild}, {grandchild})
    sessions.delete(root.id)
    assert (found("early"), found("late")) == ({grandchild}, set())


def test_deleting_a_session_takes_its_words_out_of_the_index(owner):
    write(session := sessions.create(owner, "api", title="secret title"), "secret téxt")

    def entries(titles):
        matching = index.matching("secret", titles=titles)
        with connection.cursor() as cursor:
            cursor.execute(matching.sql, matching.params)
            return len(cursor.fetchall())

    assert (entries(True), entries(False)) == (1, 1)
    sessions.delete(session.id)
    assert (entries(True), entries(False)) == (0, 0)


def test_a_snippet_marks_the_words_as_they_were_written():
    pieces = words.snippet(f"{'before ' * 50}<b>Déjà</b> 東京 {'after ' * 50}", "deja 東京")
    assert "".join(piece for piece, matched in pieces if matched) == "Déjà東京"
    assert (pieces[0], pieces[-1]) == (("…", False), ("…", False))


def test_a_user_finds_only_their_own_sessions(api, outsider, session):
    word = unique()
    api.ask(session, script(f"The answer is {word}."))
    assert [row["id"] for row in api.rows("sessions/", q=f'"{word.upper()}" answer')] == [session["id"]]
    assert outsider.rows("sessions/", q=word) == []
    outsider.refused(403, "GET", f"sessions/?q={word}&all=true")


def test_the_pages_of_a_search_hold_every_match_once(api):
    word = unique("word")
    made = [api.new_session(title=f"{word} {number}" if number % 3 else "Other")["id"] for number in range(11)]
    page, found = api.get("sessions/", q=word, limit=2), []
    while page["next"]:
        found += page["results"]
        page = api.http.get(page["next"]).json()
    assert [row["id"] for row in found + page["results"]] == [made[number] for number in (10, 8, 7, 5, 4, 2, 1)]
    assert list(api.refused(400, "GET", f"sessions/?q={word}&cursor=cD14")["fields"]) == ["cursor"]
