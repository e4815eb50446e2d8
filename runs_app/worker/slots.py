"""Sharing a process's limited room for runs, or for deliveries, between users."""

import math
import threading
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Candidate(NamedTuple):
    """A job that waits for a slot."""

    id: str
    owner: int | None
    priority: int = 0
    group: str = ""


@dataclass(eq=False)
class Slot:
    id: str
    owner: int | None = None
    group: str = ""
    entered: bool = False


class Slots:
    """Any thread may use it. `wake` is set when a waiting job may have become able to start.

    The last few slots are spare: only a user who holds no slot gets one. A group holds `per_group` slots at most.
    """

    def __init__(self, size: int, wake: threading.Event, per_group: float = math.inf) -> None:
        self.size = size
        self.spare = min(math.isqrt(size), size // 4)
        self.per_group = per_group
        self.taken: list[Slot] = []
        self.backlog = False
        self._wake = wake
        self._lock = threading.Lock()

    def ids(self) -> set[str]:
        return {slot.id for slot in self.taken.copy()}

    def room(self) -> int:
        return self.size - len(self.taken)

    def enter(self, job_id: str) -> Slot | None:
        """The slot that was assigned to the job, or a free one while nothing needs sharing. With None, it waits."""
        with self._lock:
            slot = next((slot for slot in self.taken if slot.id == job_id and not slot.entered), None)
            if not slot and not self.backlog and self.room() > self.spare and self.per_group == math.inf:
                self.taken.append(slot := Slot(job_id))
            if slot:
                slot.entered = True
            else:
                self.backlog = True
                self._wake.set()
            return slot

    def leave(self, slot: Slot) -> None:
        with self._lock:
            self.taken.remove(slot)
            if self.backlog:
                self._wake.set()

    def assign(self, candidates: Iterable[Candidate]) -> list[str]:
        """Give out free slots, and return the ids of the jobs that got one.

        The highest priority goes first, then the user who holds the fewest slots, then the order given.
        """
        with self._lock:
            held, grouped = Counter(slot.owner for slot in self.taken), Counter(slot.group for slot in self.taken)
            busy, self.backlog = self.ids(), False
            queues: dict[int | None, deque[tuple[int, Candidate]]] = {}
            for place, job in sorted(enumerate(candidates), key=lambda pair: -pair[1].priority):
                queues.setdefault(job.owner, deque()).append((place, job))
            chosen: list[str] = []
            while owners := [o for o in queues if queues[o] and self.room() > (self.spare if held[o] else 0)]:
                owner = min(owners, key=lambda o: (-queues[o][0][1].priority, held[o], queues[o][0][0]))
                _, job = queues[owner].popleft()
                if job.id in busy or grouped[job.group] >= self.per_group:
                    self.backlog = True
                    continue
                self.taken.append(Slot(job.id, owner, job.group))
                held[owner] += 1
                grouped[job.group] += 1
                busy.add(job.id)
                chosen.append(job.id)
            self.backlog |= any(queues.values())
            return chosen
