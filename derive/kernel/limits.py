"""How the kernel says no: a step that does not check, or work that has run out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from derive.errors import DeriveError, Rejected

__all__ = ["Exhausted", "Rejected", "Undefined", "budget", "spend"]


class Undefined(Rejected):
    """The term has no value at this point, or none that can be enclosed."""


class Exhausted(DeriveError):
    """The budget of work, or the clock behind it, has run out."""


@dataclass
class Budget:
    work: int
    deadline: float


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


@contextmanager
def budget(work: int, seconds: float = 60) -> Iterator[Budget]:
    """Allow this much work, in units of about a microsecond. It is charged to any outer budget."""
    outer, inner = _current.get(), Budget(work, time.monotonic() + seconds)
    if outer:
        inner = Budget(min(work, outer.work), min(inner.deadline, outer.deadline))
    allowed, token = inner.work, _current.set(inner)
    try:
        yield inner
    finally:
        _current.reset(token)
        if outer:
            outer.work -= allowed - inner.work


def spend(work: int) -> None:
    """Charge for work that is about to be done. Work that is refused costs nothing."""
    if current := _current.get():
        if work > current.work:
            raise Exhausted("it needs more work than the budget allows")
        current.work -= work
        if time.monotonic() > current.deadline:
            raise Exhausted("it needs more time than the clock allows")
