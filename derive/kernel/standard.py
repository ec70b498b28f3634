"""The standard integrals and series: each with its body, its value, and where it converges."""

from collections.abc import Callable, Sequence
from math import factorial
from typing import NamedTuple

from derive.kernel.context import Context
from derive.kernel.premises import Open, require, sign
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Div,
    Mul,
    Neg,
    Pow,
    Term,
    add,
    call,
    constant,
    mul,
    number,
    power,
    sub,
)


class Row(NamedTuple):
    """The body, taken from 0 to `end`, has this value if each of `positive` is positive.

    If the row is `sharp`, it diverges otherwise.
    """

    body: Term
    end: Term
    value: Term
    positive: tuple[Term, ...] = ()
    sharp: bool = False


class Part(NamedTuple):
    """A multiple of a row of a table."""

    coefficient: Term
    name: str
    parameters: tuple[Term, ...] = ()


def _order(j: Term) -> int:
    value = constant(j)
    require(value is not None and value.denominator == 1 and value >= 0, "an order is a numeral")
    return int(value or 0)


def _falling(k: Term, j: Term) -> Term:
    """k (k − 1) … with j factors."""
    return mul(*(sub(k, number(m)) for m in range(_order(j))))


def _gamma(x: Term, s: Term, a: Term, p: Term) -> Row:
    body = Mul((Pow(x, sub(s, ONE)), call("exp", Neg(Mul((a, Pow(x, p)))))))
    value = Div(call("Gamma", Div(s, p)), Mul((call("abs", p), Pow(a, Div(s, p)))))
    return Row(body, INFINITY, value, (a, Mul((s, p))), sharp=True)


def _beta(x: Term, a: Term, b: Term) -> Row:
    body = Mul((Pow(x, sub(a, ONE)), Pow(sub(ONE, x), sub(b, ONE))))
    value = Div(Mul((call("Gamma", a), call("Gamma", b))), call("Gamma", add(a, b)))
    return Row(body, ONE, value, (a, b), sharp=True)


def _planck(x: Term, a: Term, s: Term) -> Row:
    zeta = {2: Div(power(PI, 2), number(6)), 4: Div(power(PI, 4), number(15))}  # Γ(s) ζ(s)
    require(_order(s) in zeta, "only x and x³ are in the table")
    body = Div(power(x, _order(s) - 1), sub(call("exp", Mul((a, x))), ONE))
    return Row(body, INFINITY, Div(zeta[_order(s)], Pow(a, s)), (a,), sharp=True)


def _geometric(k: Term, r: Term, j: Term) -> Row:
    m = _order(j)
    value = Div(mul(number(factorial(m)), power(r, m)), power(sub(ONE, r), m + 1))
    return Row(mul(_falling(k, j), Pow(r, k)), INFINITY, value, _within_one(r), sharp=True)


def _exponential(k: Term, x: Term, j: Term) -> Row:
    body = Div(mul(_falling(k, j), Pow(x, k)), call("factorial", k))
    return Row(body, INFINITY, mul(power(x, _order(j)), call("exp", x)))


def _logarithmic(k: Term, r: Term) -> Row:
    body, value = Div(Pow(r, add(k, ONE)), add(k, ONE)), Neg(call("ln", sub(ONE, r)))
    return Row(body, INFINITY, value, () if constant(r) == -1 else _within_one(r))


def _arctangent(k: Term, x: Term) -> Row:
    degree = add(Mul((TWO, k)), ONE)
    body = Div(Mul((Pow(number(-1), k), Pow(x, degree))), degree)
    return Row(body, INFINITY, call("arctan", x), () if x == ONE else _within_one(x))


def _wave(name: str, start: int, turn: int) -> Callable[..., Row]:
    def row(k: Term, x: Term) -> Row:
        degree = add(Mul((TWO, k)), number(start))
        top = Mul((Pow(number(turn), k), Pow(x, degree)))
        return Row(Div(top, call("factorial", degree)), INFINITY, call(name, x))

    return row


def _newton(k: Term, x: Term, a: Term) -> Row:
    body = Mul((call("binom", a, k), Pow(x, k)))
    return Row(body, INFINITY, Pow(add(ONE, x), a), _within_one(x))


def _binomial(k: Term, a: Term, b: Term, n: Term, j: Term) -> Row:
    body = mul(_falling(k, j), call("binom", n, k), Pow(a, k), Pow(b, sub(n, k)))
    return Row(body, n, mul(_falling(n, j), power(a, _order(j)), Pow(add(a, b), sub(n, j))))


def _within_one(r: Term) -> tuple[Term, Term]:
    return sub(ONE, r), add(ONE, r)


Table = dict[str, Callable[..., Row]]
INTEGRALS: Table = {
    "gamma": _gamma,
    "beta": _beta,
    "Planck": _planck,
    "Dirichlet": lambda x, a: Row(Div(call("sin", Mul((a, x))), x), INFINITY, Div(PI, TWO), (a,)),
}
SERIES: Table = {
    "geometric": _geometric,
    "exponential": _exponential,
    "logarithmic": _logarithmic,
    "arctangent": _arctangent,
    "sine": _wave("sin", 1, -1),
    "cosine": _wave("cos", 0, -1),
    "hyperbolic sine": _wave("sinh", 1, 1),
    "hyperbolic cosine": _wave("cosh", 0, 1),
    "Newton": _newton,
    "Basel": lambda k: Row(Pow(add(k, ONE), number(-2)), INFINITY, Div(power(PI, 2), number(6))),
    "binomial": _binomial,
}


def names(parts: Sequence[Part]) -> str:
    return " and the ".join(dict.fromkeys(part.name for part in parts))


def combination(table: Table, parts: Sequence[Part], x: Term) -> Term:
    """The sum of the parts' bodies at x."""
    rows = (table[part.name](x, *part.parameters) for part in parts)
    return add(*(Mul((part.coefficient, row.body)) for part, row in zip(parts, rows, strict=True)))


def total(context: Context, table: Table, parts: Sequence[Part], end: Term) -> Term | None:
    """The sum of the parts' values, or None if there is one part and it diverges.

    Their coefficients and parameters are defined, since the caller has a theorem about them.
    """
    algebra, values = context.algebra, []
    for coefficient, name, parameters in parts:
        row = table[name](ZERO, *parameters)
        ends = row.end, end
        same = row.end == end if INFINITY in ends else not algebra.form(context.unfold(sub(*ends)))
        require(same, "the table has other limits")
        for term in map(context.unfold, row.positive):
            if sign(algebra, algebra.form(term)) <= 0:
                alone = len(parts) == 1 and sign(algebra, algebra.form(context.unfold(coefficient)))
                if not (alone and row.sharp):
                    raise Open(term)
                return None
        values.append(Mul((coefficient, row.value)))
    return add(*values)
