"""A linear model's terms as products of powers, which can be measured from any origin."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.errors import DeriveError
from derive.kernel import Context
from derive.leastsq.model import Model
from derive.programs.proving import proved
from derive.steps.arithmetic import Arithmetic, Monomial
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Div,
    Mul,
    Neg,
    Pow,
    Sym,
    Term,
    add,
    constant,
    sub,
    substitute,
)

# Past this, even double-double cannot tell a power from the lower ones on any data.
MAX_DEGREE = 40

Exponents = tuple[int, ...]


def placeholder(stem: str, k: int) -> Sym:
    """A symbol that no model can contain."""
    return Sym(f"#{stem}", str(k))


@dataclass(frozen=True)
class Terms:
    """The basis as products of powers of features, such as 1, x, x² or 1, ln x.

    With an intercept, every lower power is among the terms too. So a feature can be measured
    from any origin, and the terms still span the same curves.
    """

    features: tuple[Term, ...]
    exponents: tuple[Exponents, ...]  # of each term, by degree

    @property
    def intercept(self) -> bool:
        return not any(self.exponents[0])

    def axis(self, feature: int) -> int:
        """The column of the term that is the feature itself."""
        return self.exponents.index(tuple(int(k == feature) for k in range(len(self.features))))

    def lowered(self, term: int, feature: int) -> int:
        return self.exponents.index(_lowered(self.exponents[term], feature))

    @cached_property
    def products(self) -> tuple[tuple[int, int, int], ...]:
        last = {k: f for k, row in enumerate(self.exponents) if sum(row) > 1 for f in _used(row)}
        return tuple((k, self.lowered(k, f), self.axis(f)) for k, f in last.items())

    @cached_property
    def shifts(self) -> tuple[tuple[int, int, int], ...]:
        """Horner's steps for a change of origin, a feature at a time."""
        return tuple(
            (self.lowered(k, f), k, self.axis(f))
            for f in range(len(self.features) if self.intercept else 0)
            for level in range(max(row[f] for row in self.exponents))
            for k in reversed(range(len(self.exponents)))
            if self.exponents[k][f] > level
        )

    def columns(self, features: Sequence[Term], shifted: bool) -> list[Term]:
        """Each term, formed as the program forms it."""
        columns: list[Term] = [ONE] * len(self.exponents)
        for f, feature in enumerate(features):
            origin = placeholder("origin", self.axis(f)) if shifted and self.intercept else ZERO
            columns[self.axis(f)] = sub(feature, origin)
        for k, a, b in self.products:
            columns[k] = Mul((columns[a], columns[b]))
        return columns

    def prove_shifts(self) -> None:
        """The steps turn coefficients about any origin into those of the same curve about zero."""
        features = [placeholder("u", f) for f in range(len(self.features))]
        about = [placeholder("c", k) for k in range(len(self.exponents))]
        moved: list[Term] = list(about)
        for j, k, a in self.shifts:
            moved[j] = Add((moved[j], Neg(Mul((moved[k], placeholder("origin", a))))))
        proved(
            combination(moved, self.columns(features, False)),
            combination(about, self.columns(features, True)),
        )


def _used(exponents: Exponents) -> list[int]:
    return [f for f, exponent in enumerate(exponents) if exponent]


def _lowered(exponents: Exponents, feature: int) -> Exponents:
    return tuple(exponent - (f == feature) for f, exponent in enumerate(exponents))


def combination(coefficients: Sequence[Term], columns: Sequence[Term]) -> Term:
    return add(
        *(c if t == ONE else Mul((c, t)) for c, t in zip(coefficients, columns, strict=True))
    )


def _whole_powers(product: Monomial) -> dict[Term, int]:
    powers: dict[Term, int] = {}
    for base, exponent in product.powers:
        k = constant(exponent) or Fraction(1, 2)
        if k.denominator > 1:
            powers[Pow(base, exponent)] = 1
        else:
            powers[base if k > 0 else Div(ONE, base)] = int(abs(k))
    return powers


def split_into_terms(line: Model, data: Sequence[Sym]) -> tuple[Terms, dict[Sym, Term]]:
    """The terms of a linear model, and each parameter from the terms' coefficients."""
    written = Arithmetic(Context()).written
    parts = [Monomial.of(b).split(lambda part: not part.free.isdisjoint(data)) for b in line.basis]
    for powers in (
        [_whole_powers(varying) for _, varying in parts],
        [{written(varying): 1} if varying.powers else {} for _, varying in parts],
    ):
        features = tuple(dict.fromkeys(feature for each in powers for feature in each))
        rows = [tuple(each.get(feature, 0) for feature in features) for each in powers]
        present = set(rows)
        if all(_lowered(row, f) in present for row in rows for f in _used(row)):
            break
    if max(map(sum, rows)) > MAX_DEGREE:
        raise DeriveError(f"the polynomial's degree is above the limit of {MAX_DEGREE}")
    terms = Terms(features, tuple(sorted(rows, key=sum)))
    coefficients = (placeholder("c", terms.exponents.index(row)) for row in rows)
    scaled = zip(line.linear, coefficients, parts, strict=True)
    back = {name: written(Monomial.of(c) / fixed) for name, c, (fixed, _) in scaled}
    about = [placeholder("c", k) for k in range(len(rows))]
    proved(
        substitute(line.formula, back),
        add(line.offset, combination(about, terms.columns(features, False))),
    )
    terms.prove_shifts()
    return terms, back
