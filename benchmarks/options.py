"""The options that the commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection


def add_choice(parser: ArgumentParser, flag: str, names: Collection[str]) -> None:
    parser.add_argument(
        flag, nargs="+", choices=names, default=list(names), metavar="NAME", help=f"of {', '.join(names)}; default: all"
    )


def add_scale(parser: ArgumentParser) -> None:
    parser.add_argument("--scale", type=positive, default=1.0, help="multiplies every size; 0.1 makes a quick trial")


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < float("inf"):
        raise ArgumentTypeError("must be above zero")
    return number


def count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError("must be a whole number above zero")
    return int(text)


def scaled(size: int, scale: float) -> int:
    return max(1, round(size * scale))
