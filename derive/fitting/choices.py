"""What a user says about a fit: the part of a table to use, and names and numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Any

from derive.errors import DeriveError
from derive.leastsq import Model
from derive.leastsq.arguments import Kinds, require_kinds
from derive.leastsq.spelling import named
from derive.tables import ORDERS
from derive.terms import Sym

MARKS = {None: None, ".": ".", ",": ",", "point": ".", "comma": ","}

Spread = str | float | Sequence[float] | None  # a column, one value for all rows, or one for each


@dataclass(frozen=True)
class Choices:
    """Which part of a table to use. A column is given by its header, letter or position."""

    columns: Mapping[str, Any] = field(default_factory=dict)  # a column for each symbol
    where: Mapping[str, object] = field(default_factory=dict)
    rows: str | None = None
    sheet: str | int | None = None
    decimal: str | None = None
    sigma: Spread = None
    weights: Spread = None
    encoding: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        require_kinds(vars(self), _KINDS)
        if self.decimal not in MARKS:
            raise DeriveError(f"the decimal mark is point or comma, not {self.decimal!r}")
        if self.dates not in (None, *ORDERS):
            raise DeriveError(f"dates are in the order {', '.join(ORDERS)}, not {self.dates!r}")
        if self.sigma is not None and self.weights is not None:
            raise DeriveError("give sigma or weights, not both: a weight is 1/sigma²")


_KINDS: Kinds = {
    "columns where": (Mapping, "a dict"),
    "rows decimal encoding dates": (str | None, "text"),
    "sheet": (str | int | None, "a name or a number"),
}
EVERYTHING = Choices()


def parameter_named(model: Model, name: object, verb: str) -> Sym:
    symbols = {symbol.name: symbol for symbol in model.parameters}
    try:
        return named(str(name), symbols, verb)
    except DeriveError:
        raise DeriveError(
            f"cannot {verb} {name}: the parameters are {', '.join(symbols)}"
        ) from None


def finite(given: Any, purpose: str) -> float:
    """The number that a user gave, as a number or as text."""
    try:
        number = float(given)
    except (TypeError, ValueError, OverflowError):
        number = nan
    if not isfinite(number):
        raise DeriveError(f"cannot {purpose} {given!r}: give a finite number, as in 0.5")
    return number
