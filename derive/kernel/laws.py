"""The table of the named laws, and givens about laws and independence in core terms."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace

from derive.kernel.chance import has_moment
from derive.kernel.evaluation import exact
from derive.kernel.limits import Rejected
from derive.kernel.variables import ROW
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Block,
    Call,
    Div,
    Entry,
    Independent,
    Law,
    Matrix,
    Mul,
    Neg,
    Op,
    Pow,
    Range,
    Relation,
    Stack,
    Sum,
    Sym,
    Term,
    add,
    call,
    mul,
    neg,
    number,
    power,
    shape,
    sub,
    substitute,
)

Chance = Law | Independent
Bounds = list[tuple[Term, Op, Term]]
_TAME = {"E", "abs", "matmul", "transpose", "trace", "element", "det", "diag"}
T = Sym(ROW, "t")  # the variable of a generating function


@dataclass(frozen=True)
class Table:
    """The facts about one law, in core terms or their abbreviations.

    `generating` is E[exp(T·X)], and is defined just where that is finite. A law without one has
    `power` for E[Xᵏ]. `mass` is P(X = x) at whole numbers from `least`. `below` is P(X ≤ x), for
    a law without atoms.
    """

    ranges: Bounds
    least: Term | None = None
    most: Term | None = None
    generating: Term | None = None
    power: Callable[[int], Term] | None = None
    mass: Callable[[Term], Term] | None = None
    below: Callable[[Term], Term] | None = None
    continuous: bool = False


def _exp(*factors: Term) -> Term:
    return call("exp", mul(*factors))


def _normal(mean: Term, variance: Term) -> Table:
    exponent = add(mul(mean, T), Div(mul(variance, T, T), TWO))
    return Table(
        [(variance, ">", ZERO)], generating=_exp(exponent), continuous=True,
        below=lambda x: call("Phi", Div(sub(x, mean), call("sqrt", variance))),
    )  # fmt: skip


def _binomial(n: Term, p: Term) -> Table:
    def mass(k: Term) -> Term:
        return mul(call("binom", n, k), Pow(p, k), Pow(sub(ONE, p), sub(n, k)))

    generating = Pow(add(sub(ONE, p), mul(p, _exp(T))), n)
    return Table([(p, "≥", ZERO), (p, "≤", ONE)], ZERO, n, generating, mass=mass)


def _poisson(rate: Term) -> Table:
    def mass(k: Term) -> Term:
        return Div(mul(Pow(rate, k), _exp(neg(rate))), call("factorial", k))

    return Table([(rate, ">", ZERO)], ZERO, None, _exp(rate, sub(_exp(T), ONE)), mass=mass)


def _geometric(first: Term, p: Term) -> Table:
    q = sub(ONE, p)
    generating = mul(p, _exp(sub(mul(first, T), call("ln", sub(ONE, mul(q, _exp(T)))))))
    bounds: Bounds = [(p, ">", ZERO), (p, "≤", ONE)]
    return Table(bounds, first, None, generating, mass=lambda k: mul(p, Pow(q, sub(k, first))))


def _gamma(k: Term, rate: Term) -> Table:
    generating = _exp(neg(k), call("ln", sub(ONE, Div(T, rate))))
    return Table([(k, ">", ZERO), (rate, ">", ZERO)], ZERO, None, generating, continuous=True)


def _exponential(rate: Term) -> Table:
    return replace(_gamma(ONE, rate), below=lambda x: sub(ONE, _exp(neg(rate), x)))


def _uniform(a: Term, b: Term) -> Table:
    def moment(k: int) -> Term:
        return Div(add(*(mul(power(a, j), power(b, k - j)) for j in range(k + 1))), number(k + 1))

    def below(x: Term) -> Term:
        return Div(sub(x, a), sub(b, a))

    return Table([(a, "<", b)], a, b, power=moment, below=below, continuous=True)


def _beta(a: Term, b: Term) -> Table:
    def moment(k: int) -> Term:
        return mul(*(Div(add(a, number(j)), add(a, b, number(j))) for j in range(k)))

    return Table([(a, ">", ZERO), (b, ">", ZERO)], ZERO, ONE, power=moment, continuous=True)


# Each with its number of parameters.
LAWS: dict[str, tuple[int, Callable[..., Table]]] = {
    "N": (2, _normal),
    "Bernoulli": (1, lambda p: _binomial(ONE, p)),
    "Binomial": (2, _binomial),
    "Poisson": (1, _poisson),
    "Geometric": (1, lambda p: _geometric(ONE, p)),
    "Failures": (1, lambda p: _geometric(ZERO, p)),
    "Uniform": (2, _uniform),
    "Exponential": (1, _exponential),
    "Gamma": (2, _gamma),
    "ChiSquared": (1, lambda k: _gamma(Div(k, TWO), Div(ONE, TWO))),
    "Beta": (2, _beta),
}


def table(name: str, parameters: tuple[Term, ...]) -> Table | None:
    """None for a law that is not in the table, of which nothing is ever used."""
    if name not in LAWS:
        return None
    if LAWS[name][0] != len(parameters):
        raise Rejected(f"the law {name} has {LAWS[name][0]} parameters")
    return LAWS[name][1](*parameters)


def written(*givens: Chance) -> Iterator[Relation]:
    """Relations that are defined just where the givens are."""
    for given in givens:
        terms = list(given.terms)
        if isinstance(given, Law) and given.name == "Binomial":  # its first parameter counts
            terms += [Sum(Range(Sym(ROW), ONE, n), ZERO) for n in given.parameters[:1]]
        yield from (Relation(term, "=", term, given.rows) for term in terms)


def implied(law: Law) -> Iterator[Relation]:
    """That its parameters lie in their ranges, and its subject in its support."""
    x, bounds = law.subject, Bounds()
    if size := shape(x):
        if law.name != "N" or size[1] != ONE or len(law.parameters) != 2:
            raise Rejected("only the normal law, of a column, is known for several variables")
        mean, variance = law.parameters
        if shape(mean) != size or shape(variance) != (size[0], size[0]):
            raise Rejected(f"the mean and the variance of {x} do not have its size")
        bounds = [(call("definiteness", variance, call("zeros", size[0], size[0])), "≥", ZERO)]
    elif found := table(law.name, law.parameters):
        if any(map(shape, law.parameters)):
            raise Rejected(f"{x} is a number, and so are the parameters of its law")
        bounds = list(found.ranges)
        if found.least is not None:
            bounds.append((x, ">" if found.continuous else "≥", found.least))
        if found.most is not None:
            bounds.append((x, "<" if found.continuous else "≤", found.most))
        if found.mass:
            bounds.append((call("whole", x), "=", ONE))
        if law.name == "Bernoulli":
            bounds.append((Pow(x, TWO), "=", x))
    for left, op, right in bounds:
        names = left.free | right.free
        rows = law.rows if any(row.index in names for row in law.rows) else ()
        yield Relation(left, op, right, rows)


def core(given: Chance, unfold: Callable[[Term], Term]) -> Chance:
    """The same given in core terms, and in indices that nothing else uses."""
    letters: dict[Sym, Term] = {row.index: Sym(ROW, str(k)) for k, row in enumerate(given.rows)}

    def each(*terms: Term) -> tuple[Term, ...]:
        return tuple(unfold(substitute(term, letters)) for term in terms)

    rows = tuple(Range(Sym(ROW, str(k)), *each(r.lower, r.upper)) for k, r in enumerate(given.rows))
    if isinstance(given, Independent):
        return Independent(each(*given.subjects), rows, given.identical)
    (subject,) = each(given.subject)
    return Law(subject, given.name, each(*given.parameters), rows, each(*given.conditions))


def is_tame(term: Term, drawn: Set[Sym]) -> bool:
    """Whether it grows no faster than a power of these names. Each law has all such moments."""
    match term:
        case _ if drawn.isdisjoint(term.free):
            return True
        case Call("delta" | ">" | "sin" | "cos" | "arctan" | "erf") if not has_moment(term):
            return True
        case Div(top, bottom):
            return drawn.isdisjoint(bottom.free) and is_tame(top, drawn)
        case Pow(base, exponent):
            return (exact(exponent) or 0) > 0 and is_tame(base, drawn)
        case Matrix(Apply()):
            return False
        case Sum(over) if not drawn.isdisjoint(over.lower.free | over.upper.free):
            return False
    plain = isinstance(term, Sym | Entry | Matrix | Add | Neg | Mul | Sum | Stack | Block)
    return (plain or term.label in _TAME) and all(is_tame(part, drawn) for part in term.children)
