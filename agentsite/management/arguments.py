from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable


def add_concurrency(parser: ArgumentParser) -> None:
    parser.add_argument("--concurrency", type=whole_number(100_000), default=256, help="Runs at once (default 256).")


def whole_number(highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= highest):
            raise ArgumentTypeError(f"give a whole number from 1 to {highest}")
        return int(text)

    return parse
