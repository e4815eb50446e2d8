"""Each way a run can fail has a name. These exceptions travel up to the one place that ends runs."""

from typing import ClassVar


class RunFailure(Exception):
    reason: ClassVar[str]

    @property
    def detail(self) -> str:
        return str(self)


class RetryLater(Exception):
    """No failure: the run is to give up its worker, and ask its model again in `seconds`.

    `retried_seconds` have passed since the call first failed, and this worker has made `attempts`.
    """

    def __init__(self, seconds: float, retried_seconds: float, attempts: int) -> None:
        super().__init__(seconds, retried_seconds, attempts)
        self.seconds, self.retried_seconds, self.attempts = seconds, retried_seconds, attempts


class BudgetExhausted(RunFailure):
    reason = "budget_exhausted"


class AgentStuck(RunFailure):
    reason = "agent_stuck"


class ConnectionLost(RunFailure):
    reason = "connection_lost"


class ModelError(RunFailure):
    reason = "model_error"


class OutputTruncated(RunFailure):
    reason = "output_truncated"


class Refused(RunFailure):
    reason = "refused"


class InvalidOutput(RunFailure):
    reason = "invalid_output"


class AuthError(RunFailure):
    reason = "auth_error"


class ContextOverflow(RunFailure):
    reason = "context_overflow"


class ObservationRejected(RunFailure):
    reason = "observation_rejected"
