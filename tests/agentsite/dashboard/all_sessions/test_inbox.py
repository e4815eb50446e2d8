from agentsite.dashboard.all_sessions import inbox
from tests.agentsite.rows import IN_PROCESS, client_of, queries, waiting

pytestmark = IN_PROCESS


def test_the_inbox_holds_my_calls_and_for_a_reviewer_everyones(owner, other, reviewer, staff, monkeypatch):
    mine = [waiting(owner), waiting(owner, "unknown_outcome", source="subagent")]
    waiting(owner, "subagent")
    theirs = waiting(other)

    def shown(user, **query):
        return [card.call for card in client_of(user).get("/inbox/", query).context["cards"]]

    assert shown(owner) == shown(owner, all=1) == mine
    assert client_of(owner).get("/inbox/count/").json() == {"count": 2}
    assert shown(reviewer, all="") == []
    assert shown(reviewer) == shown(reviewer, all=1) == [*mine, theirs]
    assert client_of(reviewer).get("/inbox/count/").json() == {"count": 3}
    assert shown(staff) == [*mine, theirs]
    assert [waiting(staff)] == shown(staff)
    monkeypatch.setattr(inbox, "SHOWN", 1)
    assert "1 more will follow" in client_of(owner).get("/inbox/calls/").text


def test_the_inbox_makes_a_fixed_number_of_queries(staff):
    client = client_of(staff)
    for _ in range(3):
        waiting(staff)
        assert (queries(client, "/inbox/"), queries(client, "/inbox/count/")) == (5, 3)


def test_a_held_result_says_that_its_call_has_run(owner):
    call = waiting(owner, "approval")
    call.withheld, call.withheld_status = "The card was declined.", "failed"
    call.save()
    assert "The call has run, and it failed." in client_of(owner).get("/inbox/").text
