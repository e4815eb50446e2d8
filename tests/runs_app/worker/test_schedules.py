from datetime import UTC, datetime, timedelta

import pytest

from runs_app.models import Schedule
from tests.support.waiting import wait_until

DAILY = {"name": "Daily", "cron": "0 9 1 1 *", "agent": "tester", "input": "Go"}


def add_for_one_tick(api):
    """A schedule, with a seconds field, for a moment that is about to come and then not for a year."""
    soon = datetime.now(UTC) + timedelta(seconds=1.5)
    schedule = api.post("schedules/", **DAILY | {"cron": f"{soon:%S %M %H %d %m} *"})
    return schedule if datetime.fromisoformat(schedule["next_at"]) <= soon else add_for_one_tick(api)


def fired(api, schedule):
    return wait_until(lambda: (now := api.get(f"schedules/{schedule['id']}/"))["last_at"] and now)


@pytest.mark.parametrize(
    ("day", "expected"), [("2027-03-13", ["07:30", "07:00", "06:30"]), ("2027-11-06", ["05:30", "05:30", "06:30"])]
)
def test_a_time_that_the_clocks_skip_or_repeat_fires_once(day, expected):
    schedule = Schedule(cron="30 2 * * *" if "-03-" in day else "30 1 * * *", time_zone="America/New_York")
    start = datetime.fromisoformat(f"{day}T00:00Z")
    # Whenever a worker looks, also within the repeated hour, it finds one of the same three ticks.
    ticks = {schedule.tick_after(start + timedelta(minutes=minutes)) for minutes in range(0, 48 * 60, 10)}
    assert [f"{tick:%H:%M}" for tick in sorted(ticks)] == expected


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("cron", "61 * * * *", "Bad minute"),
        ("cron", "daily", "number of fields"),
        ("cron", "0 0 30 2 *", "day-of-month"),
        ("time_zone", "../etc", "zone's name"),
        ("input", " ", "Write what"),
        ("budget", {"max_turns": 0}, "max_turns"),
    ],
)
def test_a_bad_schedule_is_refused_with_the_cause(api, field, value, cause):
    assert cause in str(api.refused(400, "POST", "schedules/", DAILY | {field: value})["fields"][field])


def test_a_schedule_is_its_owners_to_pause_and_run_now(api, outsider):
    schedule = outsider.post("schedules/", **DAILY, time_zone="Asia/Tokyo", mode="goal", budget={"max_turns": 2})
    path = f"schedules/{schedule['id']}/"
    assert "-01-01T00:00:00" in schedule["next_at"]
    api.refused(404, "POST", f"{path}run/", {})
    assert outsider.patch(path, paused=True)["next_at"] is None
    run = outsider.wait_for(outsider.post(f"{path}run/"))
    assert (run["input"], run["detail"], run["turns"]) == ("Go", "max_turns", 2)
    assert outsider.session(run["session"])["source"] == "schedule"
    resumed = outsider.patch(path, paused=False)
    assert (resumed["next_at"], resumed["last_session"]) == (schedule["next_at"], run["session"])
    outsider.delete(path)


def test_a_tick_that_is_refused_says_why_and_leaves_no_session(lab):
    bob = lab.user("bob")
    before = len(bob.rows("sessions/"))
    lab.api.patch("allowances/bob/", concurrent_runs=0)
    schedule = fired(bob, bob.post("schedules/", **DAILY | {"cron": "* * * * * *"}))
    bob.delete(f"schedules/{schedule['id']}/")
    lab.api.patch("allowances/bob/", concurrent_runs=None)
    assert "0 runs at once" in schedule["last_error"]
    assert len(bob.rows("sessions/")) == before


def test_each_tick_fires_once_with_two_workers_and_across_a_restart(make_site, redis):
    site = make_site("--no-worker", REDIS_URL=redis.url, furnish=False)
    api = site.api
    api.new_agent(name="tester", model=site.new_model())

    def add(count):
        return [add_for_one_tick(api) for _ in range(count)]

    missed = add(5)  # These fall due before any worker is up, so that both find them at once.
    workers = [site.worker(), site.worker()]
    for worker in workers:
        worker.wait_ready(lambda worker=worker: "is ready" in worker.log)
    timely = add(10)
    for schedule in missed + timely:
        fired(api, schedule)
    for worker in workers:
        worker.kill()
    [late] = add(1)
    site.worker()
    fired(api, late)
    started = sorted(session["metadata"]["schedule"] for session in api.rows("sessions/"))
    assert started == sorted(schedule["id"] for schedule in [*missed, *timely, late])
