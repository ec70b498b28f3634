"""Terms and their derivatives on NumPy arrays, so that many trial curves cost one pass."""

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from math import gamma
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.kernel import Context, Rejected
from derive.terms import (
    FUNCTIONS,
    Add,
    Call,
    Const,
    Derivative,
    Div,
    E,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
)

Values = Mapping[str, Any]  # by plain name; they broadcast


def special() -> Any:
    """SciPy's special functions, which take a tenth of a second to import."""
    import scipy.special

    return scipy.special


def _cases(*parts: Any) -> Any:
    otherwise = parts[-1] if len(parts) % 2 else np.nan
    return np.select([event == 1 for event in parts[1::2]], parts[:-1:2], otherwise)


def _event(holds: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: 1.0 * holds(a, b)


_OPERATIONS: dict[type, Callable[..., Any]] = {Neg: np.negative, Div: np.divide, Pow: pow}
_factorial = np.vectorize(lambda x: gamma(x + 1) if -1 < x < 170 else np.nan, otypes=[float])
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ln": np.log,
    "log": lambda x, base: np.log(x) / np.log(base),
    "root": lambda x, n: np.where(n % 2 == 1, np.sign(x) * abs(x) ** (1 / n), x ** (1 / n)),
    "sgn": np.sign,
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "max": np.maximum,
    "min": np.minimum,
    "factorial": _factorial,
    "binom": lambda n, k: _factorial(n) / _factorial(k) / _factorial(n - k),
    "erf": lambda x: special().erf(x),
    "Phi": lambda x: special().ndtr(x),
    "cases": _cases,
    "delta": _event(np.equal),
    "=": _event(np.equal),
    "≠": _event(np.not_equal),
    "<": _event(np.less),
    "≤": _event(np.less_equal),
    ">": _event(np.greater),
    "≥": _event(np.greater_equal),
    "and": np.minimum,
    "or": np.maximum,
}


@np.errstate(all="ignore")
def evaluate(term: Term, values: Values) -> Any:
    """The term's value, which is NaN where it is undefined."""
    return _compiled(term)(values)


@np.errstate(all="ignore")
def slope(term: Term, symbol: Sym, values: Values) -> Any:
    """The kernel's derivative. Where that has no value, as with 0 ln 0, a difference quotient."""
    found = _derivative(term, symbol)(values)
    if np.isfinite(found).all():
        return found
    at = np.asarray(values[symbol.name], float)
    nudge = np.where(at == 0, 1e-8, 1e-8 * at)
    rise = evaluate(term, {**values, symbol.name: at + nudge}) - evaluate(term, values)
    return np.where(np.isfinite(found), found, rise / nudge)


def holds(relation: Relation, values: Values) -> bool:
    """Whether the relation is true in every row."""
    return bool(np.all(evaluate(Call(relation.op, (relation.left, relation.right)), values)))


@lru_cache(maxsize=1024)
def _derivative(term: Term, symbol: Sym) -> Callable[[Values], Any]:
    try:
        return _compiled(Context().unfold(Derivative(term, (symbol,))))
    except Rejected as error:
        raise DeriveError(f"{term} has no derivative in {symbol}: {error}") from error


@lru_cache(maxsize=4096)
def _compiled(term: Term) -> Callable[[Values], Any]:
    """The term as nested closures, which spare each evaluation the walk through its kinds."""
    parts = [_compiled(child) for child in term.children]
    function: Callable[..., Any] | None = None
    match term:
        case Sym():
            name = term.name
            return lambda values: np.asarray(values[name], float)
        case Num(exact):
            number = np.float64(exact if exact < 10**308 else np.inf)
            return lambda _: number
        case Const() if term.name in ("e", "pi"):
            return lambda _: np.float64(np.e if term == E else np.pi)
        case Add() | Mul():
            join = np.add if isinstance(term, Add) else np.multiply
            return lambda values: reduce(join, [part(values) for part in parts])
        case Pow(base) if base == E:
            function, parts = np.exp, parts[1:]
        case Neg() | Div() | Pow():
            function = _OPERATIONS[type(term)]
        case Call(name) if name in _FUNCTIONS or name in FUNCTIONS:
            function = _FUNCTIONS.get(name) or getattr(np, name)
    if function is None:
        raise DeriveError(f"cannot compute {term} row by row")
    return lambda values: function(*[part(values) for part in parts])
