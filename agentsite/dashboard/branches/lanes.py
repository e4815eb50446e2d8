"""A run as one column of a page that shows several side by side."""

from django.db.models import QuerySet

from agentsite.dashboard import transcript
from agentsite.dashboard.branches.totals import Totals
from agentsite.dashboard.steps import Step
from runs_app import access
from runs_app.models import Run
from sessions_app import tree
from sessions_app.models import Snapshot, Turn
from sessions_app.users import User


def runs(user: User) -> QuerySet[Run]:
    """The runs that the user may read, with all that a lane needs of them."""
    readable = Run.objects.filter(session__in=access.readable_sessions(user))
    setup = ("session__setup__model", "session__setup__agent__model")
    return readable.select_related("prompt__snapshot", "turn", *setup).defer("traceback", "session__metadata")


class Lane:
    """One run's column in a comparison or a replay.

    Its turns are those since the input, so a retry comes with the turns of the run that it took up.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self.turns: list[Turn] = []
        if run.prompt and (last := run.turn.snapshot_id if run.turn else run.snapshot_id):
            since_input = tree.lineage(Snapshot, last, run.prompt.snapshot.depth)
            turns = Turn.objects.filter(snapshot__in=since_input).select_related("snapshot")
            self.turns = list(turns.order_by("snapshot__depth"))
        self.totals = Totals.of(self.turns)
        self.shown: list[list[Step]] = []

    @property
    def model(self) -> str:
        return ", ".join(self.totals.models) or self.run.session.setup.model_in_effect.name

    @property
    def agent(self) -> str:
        return self.turns[-1].agent if self.turns else self.run.session.setup.agent.name

    @property
    def changed_files(self) -> bool:
        """Whether the run has ended with other files than its input had."""
        if not (self.run.has_ended and self.run.prompt and self.turns):
            return False
        return self.turns[-1].snapshot.files_id != self.run.prompt.snapshot.files_id

    @property
    def worked_ms(self) -> int:
        return round(self.run.worked_seconds * 1000)

    @property
    def first_token_ms(self) -> int | None:
        return self.turns[0].first_token_ms if self.turns else None

    @property
    def streaming(self) -> list[str]:
        """The id of the shown turn whose answer is still to come, if there is one."""
        return [step.turn.id for *_, step in self.shown if step.turn and step.is_streaming]

    def show(self, which: slice) -> None:
        """Read these turns into `shown`, each as its step after those of any inputs that steered it."""
        if turns := self.turns[which]:
            pending = []
            for step in transcript.steps(self.run.session, turns[-1].snapshot, turns[0].snapshot.depth):
                pending.append(step)
                if step.turn:
                    self.shown.append(pending)
                    pending = []
