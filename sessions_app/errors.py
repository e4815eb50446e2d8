"""Why an action refuses. Bad input raises Django's ValidationError instead."""


class Refusal(Exception):
    """The message is written for the person who asked; the code is for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Conflict(Refusal):
    """The action does not fit the present state."""


class TooLarge(Refusal):
    """A limit on size would be passed."""


class TooMany(Refusal):
    """A limit on count or rate would be passed."""
