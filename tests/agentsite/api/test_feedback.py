from tests.support.scripts import hold, say, script


def given(client, run):
    return [(each["score"], each["comment"]) for each in client.rows(f"runs/{run['id']}/feedback/")]


def test_a_person_has_one_feedback_on_a_run_and_can_change_and_remove_it(api, outsider, session):
    run = api.ask(session, "Hello")
    path = f"runs/{run['id']}/feedback/"
    first, second = (
        api.request("POST", path, body) for body in ({"score": 1, "comment": "<b>Fine</b>"}, {"score": -1})
    )
    assert (first.status_code, first.json()["user"], second.status_code) == (201, "ada", 200)
    assert given(api, run) == [(-1, "<b>Fine</b>")]
    assert run["id"] in [each["id"] for each in api.rows("runs/", feedback=-1)]
    for method in ("GET", "POST", "DELETE"):
        outsider.refused(404, method, path, {"score": 1} if method == "POST" else None)
    for _ in range(2):
        api.delete(path)
    assert given(api, run) == []


def test_bad_feedback_is_refused_with_its_cause(api, session, probe):
    run = api.send(session, script(say("Half", hold(probe))))
    path = f"runs/{run['id']}/feedback/"
    assert api.refused(409, "POST", path, {"score": 1})["code"] == "run_not_ended"
    api.cancel(run)
    for body, cause in [
        *(({"score": score}, "score") for score in (0, 2, True, "1", None)),
        *(({"score": 1, "comment": comment}, "comment") for comment in ("x" * 5001, "\0", 1)),
    ]:
        assert cause in api.refused(400, "POST", path, body)["message"]
    assert given(api, run) == []


def test_an_end_user_sees_and_removes_only_their_own(api):
    with api.end_user() as customer, api.end_user() as stranger:
        run = customer.ask(customer.post("sessions/", title="Help"), "Hello")
        path = f"runs/{run['id']}/feedback/"
        api.post(path, score=1, comment="For staff only")
        assert set(customer.post(path, score=-1, comment="Wrong order")) == {"run", "score", "comment", "at"}
        assert given(customer, run) == [(-1, "Wrong order")]
        assert [each["end_user"] for each in api.rows(path)] == [None, customer.username]
        stranger.refused(404, "POST", path, {"score": 1})
        customer.delete(path)
        assert given(api, run) == [(1, "For staff only")]
        customer.delete(f"sessions/{run['session']}/")
        api.refused(404, "GET", path)
