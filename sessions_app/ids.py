import secrets
import string
import time

LENGTH = 16
_DIGITS = string.digits + string.ascii_lowercase
_RANDOM = 36**8
_POWERS = [36**place for place in reversed(range(LENGTH))]


def new_id() -> str:
    """Eight characters of milliseconds and eight random ones.

    Unlike a serial number it is known before its row exists and unique across sites. It takes half the room
    of a UUID in SQLite, and new rows land side by side in every index.
    """
    return _spelled(time.time_ns() // 1_000_000 * _RANDOM + secrets.randbelow(_RANDOM))


def first_at(seconds: float) -> str:
    """Return the lowest id that could be made at that Unix time."""
    return _spelled(int(seconds * 1000) * _RANDOM)


def _spelled(number: int) -> str:
    return "".join([_DIGITS[number // power % 36] for power in _POWERS])
