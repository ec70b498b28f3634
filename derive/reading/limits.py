"""How the reader says no: a formula that it will not guess at, or one that is too large."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from derive.errors import DeriveError
from derive.reading.vocabulary import ADVICE

MAX_LENGTH = 20_000
MAX_DEPTH = 100
MAX_DIGITS = 1_000

# One level of a formula takes a dozen frames to read, and as many to hash or to print.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 50 * MAX_DEPTH))


class Unreadable(DeriveError):
    """A formula with no single reading. `at` is the offset in `latex` of the trouble."""

    def __init__(self, cause: str, at: int = 0, latex: str = "") -> None:
        super().__init__(cause, at, latex)
        self.cause, self.at, self.latex = cause, at, latex

    def __str__(self) -> str:
        rest = " ".join(self.latex[self.at : self.at + 200].split())
        shown = f'"{rest[:24]}…"' if len(rest) > 24 else f'"{rest}"' if rest else "the end"
        return f"at character {self.at + 1}, {shown}: {self.cause}"


@contextmanager
def within(latex: str) -> Iterator[None]:
    """Tell a refusal which formula it is about."""
    try:
        yield
    except Unreadable as error:
        raise Unreadable(error.cause, error.at, error.latex or latex) from None


def check_depth(depth: int, at: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"the formula is nested more than {MAX_DEPTH} levels deep", at)


def undefined_function(name: object, at: int) -> Unreadable:
    advice = "define it in a given, or put \\cdot before the bracket for a product"
    return Unreadable(f"{name} looks like a function or an operator: {advice}", at)


def unknown_command(text: str, at: int) -> Unreadable:
    return Unreadable(ADVICE.get(text, f"{text} is not a command or sign that is read"), at)
