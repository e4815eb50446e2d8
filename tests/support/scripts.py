"""What the scripted model is to do, written into the user's own message."""

import json
from dataclasses import asdict, dataclass, field

from tests.support.probes import unique


@dataclass
class Step:
    """One reply of the model."""

    pieces: list[str] = field(default_factory=list)  # The text, one delta each.
    think: str = ""
    calls: list[dict] = field(default_factory=list)  # From `invocation`.
    finish: str = ""  # "length" and "filter" are translated for each protocol; anything else is sent as it is.
    cached: int = 0  # Input tokens reported as read from the cache.
    usage: list[int] | None = None  # [input, output] tokens, in place of the estimate.
    repeat: int = 1  # Stands for this many steps. In arguments, {step} becomes the step's number.

    delay: float = 0  # Seconds before the HTTP answer begins.
    wait: str = ""  # A probe whose gate must open before the HTTP answer begins.
    busy: float = 0  # Seconds for which only keep-alives are sent, before the first piece.
    rate: float = 0  # Pieces a second.
    holds: list[list] = field(default_factory=list)  # From `hold`: [pieces sent before it, probe].

    status: int = 0  # Answer with this HTTP error.
    message: str = "The script asked for this error."  # {key} becomes the key that was sent.
    retry_after: float | str | None = None
    cut: str = ""  # In place of the finish frame: "abrupt" drops the connection, "clean" ends the body.
    stall: bool = False  # In place of the finish frame, stay silent for good.
    garbage: str = ""  # Before the finish frame, send this as a frame's data.
    times: int | None = None  # status, cut, stall and garbage apply to this many attempts only.


class Script(str):
    """The text to send as a run's input. Its `tag` is in every request that carries it."""

    tag: str


def script(*steps, by_request=False):
    """The n-th reply after this message plays the n-th step, and later ones say "ok". A string is short for `say`.

    A step that left no reply in the history plays again for the next plain input: send script("ok") to get past it.

    With `by_request`, steps are counted as they are served and not from the history, so the script outlives
    compaction. A request that offers no tools is then taken to ask for a summary, and uses up no step.
    """
    tag, plain = unique(), asdict(Step())
    steps = [say(step) if isinstance(step, str) else step for step in steps]
    brief = [{name: value for name, value in asdict(step).items() if value != plain[name]} for step in steps]
    text = Script(f"!{'count' if by_request else 'play'} {tag} {json.dumps(brief)}")
    text.tag = tag
    return text


def say(*pieces, **options):
    """Stream the pieces, one delta each; a `hold` may stand among them."""
    step = Step(**options)
    for piece in pieces:
        if isinstance(piece, Hold):
            step.holds.append([len(step.pieces), piece.probe])
        else:
            step.pieces.append(piece)
    return step


@dataclass
class Hold:
    probe: str


def hold(probe):
    """The stream reaches the probe here, and goes on once the test opens it."""
    return Hold(probe)


def call(tool, /, **arguments):
    """A step that calls one tool."""
    return calls(invocation(tool, arguments))


def calls(*invocations, **options):
    """A step that calls several tools at once, or one with options."""
    return Step(calls=list(invocations), **options)


def invocation(tool, arguments="{}", *, call_id=None):
    """One call. Arguments given as a string are sent as they are, valid or not."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"name": tool, "arguments": text, "id": call_id}


def fail(status, *pieces, **options):
    """Answer with an HTTP error; once `times` is used up, say the pieces."""
    return say(*pieces, status=status, **options)
