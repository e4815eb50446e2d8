"""What running tools show to those who watch."""

import threading

from sessions_app.pubsub import hub
from sessions_app.text import clean

LIMIT = 200_000
CUT = "\n[more output is not shown]\n"


class Outputs:
    def __init__(self, session_id: str, run_id: str, attempt: int) -> None:
        self._group = hub.session_group(session_id)
        self._hint = {"type": "output", "run": run_id, "attempt": attempt}
        self._shown: dict[str, str] = {}
        self._lock = threading.Lock()

    def open(self, call_id: str) -> None:
        with self._lock:
            self._shown[call_id] = ""

    def close(self, call_id: str) -> None:
        with self._lock:
            self._shown.pop(call_id, None)

    def add(self, call_id: str, text: str) -> None:
        with self._lock:
            before = self._shown.get(call_id)
            if before is None or len(before) > LIMIT:
                return
            room = LIMIT - len(before)
            text = clean(text[:room]) + (CUT if len(text) > room else "")
            self._shown[call_id] = before + text
            self._publish(call_id, len(before), text)

    def shown(self) -> dict[str, str]:
        """What each unfinished call has shown so far, by its id."""
        with self._lock:
            return {call_id: text for call_id, text in self._shown.items() if text}

    def show_again(self) -> None:
        with self._lock:
            for call_id, text in self._shown.items():
                self._publish(call_id, 0, text)

    def _publish(self, call_id: str, offset: int, text: str) -> None:
        if text:
            hub.publish(self._group, self._hint | {"call": call_id, "offset": offset, "text": text})
