"""Terms evaluated on NumPy arrays, so that many trial curves cost one pass."""

from collections.abc import Callable, Mapping
from functools import reduce
from math import erf, gamma
from typing import Any

import numpy as np

from derive.errors import DeriveError
from derive.terms import Add, Call, Const, Div, E, Mul, Neg, Num, Pow, Sym, Term

_factorial = np.vectorize(lambda x: gamma(x + 1) if -1 < x < 170 else np.nan, otypes=[float])
_erf = np.vectorize(erf, otypes=[float])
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
    "erf": _erf,
    "Phi": lambda x: (1 + _erf(x / np.sqrt(2))) / 2,
    "delta": lambda i, j: 1.0 * (i == j),
}


@np.errstate(all="ignore")
def evaluate(term: Term, values: Mapping[str, Any]) -> Any:
    """The term's value, from values by plain name that broadcast. It is NaN where undefined."""

    def value(term: Term) -> Any:
        match term:
            case Sym():
                return np.asarray(values[term.name], float)
            case Num(exact):
                return np.float64(exact if exact < 10**308 else np.inf)
            case Const():
                return np.float64(np.e if term == E else np.pi)
            case Neg(arg):
                return -value(arg)
            case Add(args):
                return reduce(np.add, map(value, args))
            case Mul(args):
                return reduce(np.multiply, map(value, args))
            case Div(top, bottom):
                return value(top) / value(bottom)
            case Pow(base, exponent):
                return np.exp(value(exponent)) if base == E else value(base) ** value(exponent)
            case Call(name, args):
                return (_FUNCTIONS.get(name) or getattr(np, name))(*map(value, args))
        raise DeriveError(f"cannot compute {term} row by row")

    return value(term)
