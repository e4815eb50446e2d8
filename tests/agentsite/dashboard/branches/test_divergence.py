import pytest

from agentsite.dashboard.branches.replaying import Divergence, ReplayedTurn, divergence

LOOK, BUY, YES, NO = (
    ReplayedTurn(["look"], ""),
    ReplayedTurn(["buy"], ""),
    ReplayedTurn([], "Yes."),
    ReplayedTurn([], "No."),
)
WORKED, FAILED, OPEN = (ReplayedTurn(["look"], "", [outcome]) for outcome in ("succeeded", "failed", ""))


@pytest.mark.parametrize(
    ("original", "replay", "has_ended", "found"),
    [
        ([LOOK, YES], [LOOK, YES], True, None),
        ([LOOK, YES], [LOOK], False, None),
        ([LOOK, YES], [LOOK, None], False, None),
        ([LOOK, YES], [BUY], False, Divergence(1, "calls")),
        ([LOOK, YES], [LOOK, NO], True, Divergence(2, "answer")),
        ([LOOK, YES], [LOOK, None], True, Divergence(2, "replay")),
        ([LOOK, None], [LOOK, YES], True, Divergence(2, "original")),
        ([WORKED, YES], [OPEN], False, None),
        ([WORKED, YES], [FAILED, YES], True, Divergence(1, "outcome")),
    ],
)
def test_a_replay_diverges_at_the_first_turn_that_is_known_to_differ(original, replay, has_ended, found):
    assert divergence(original, replay, has_ended) == found
