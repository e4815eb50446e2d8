import threading
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs_app.worker.slots import Candidate, Slots

ADA, BOB, EVE = 1, 2, 3


def jobs(owner, count, **fields):
    return [Candidate(f"{owner}-{number}", owner, **fields) for number in range(count)]


@pytest.fixture
def wake():
    return threading.Event()


@pytest.mark.parametrize(("size", "for_one_user"), [(1, 1), (3, 3), (4, 3), (8, 6), (256, 240)])
def test_one_user_gets_all_but_the_spare_slots(wake, size, for_one_user):
    slots = Slots(size, wake)
    assert len(slots.assign(jobs(ADA, 300))) == for_one_user
    assert slots.backlog


def test_a_spare_slot_goes_only_to_a_user_who_holds_none(wake):
    slots = Slots(8, wake)
    slots.assign(jobs(ADA, 6))
    assert slots.assign([Candidate("more", ADA), *jobs(BOB, 5), *jobs(EVE, 5)]) == ["2-0", "3-0"]


def test_priority_comes_first_then_the_user_who_holds_least_then_the_order_given(wake):
    slots = Slots(100, wake)
    waiting = [Candidate("low", EVE, -1), *jobs(ADA, 3), *jobs(BOB, 2)]
    assert slots.assign(waiting) == ["1-0", "2-0", "1-1", "2-1", "1-2", "low"]
    assert not slots.backlog


def test_a_group_holds_no_more_than_its_limit(wake):
    slots = Slots(64, wake, per_group=2)
    assert slots.assign([*jobs(ADA, 5, group="silent"), Candidate("other", ADA, group="live")]) == [
        "1-0",
        "1-1",
        "other",
    ]
    assert slots.enter("unassigned") is None


def test_a_job_does_not_pass_those_that_wait_and_a_freed_slot_wakes_the_dispatcher(wake):
    slots = Slots(1, wake)
    first = slots.enter("first")
    assert slots.enter("second") is None
    wake.clear()
    slots.leave(first)
    assert wake.is_set()
    assert slots.enter("third") is None
    assert slots.assign([Candidate("second", ADA), Candidate("third", ADA)]) == ["second"]
    assert slots.enter("second").owner == ADA
    assert slots.enter("second") is None


@given(st.integers(1, 20), st.lists(st.lists(st.tuples(st.integers(0, 30), st.integers(-1, 0))), max_size=4))
def test_no_job_gets_two_slots_and_no_idle_user_waits_beside_a_free_one(size, rounds):
    slots = Slots(size, threading.Event())
    for waiting in rounds:
        slots.assign(Candidate(str(number), number % 5, priority) for number, priority in waiting)
        held = Counter(slot.owner for slot in slots.taken)
        assert len(slots.ids()) == len(slots.taken) <= size
        assert not slots.room() or all(held[number % 5] for number, _ in waiting)
