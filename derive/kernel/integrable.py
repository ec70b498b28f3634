"""Which moments are finite: those that are written, term by term, and those that they bound.

No other moment is defined. E[U | X] = 0 and E[V | Y] = 0 allow UX + VY = 1, as E[UX] may not exist.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.kernel.chance import has_moment
from derive.kernel.laws import LAWS, is_tame
from derive.kernel.limits import Rejected, spend
from derive.kernel.ring import Form
from derive.terms import Binder, Bound, Stack, Term, shape, substitute
from derive.terms.chance import is_moment

if TYPE_CHECKING:
    from derive.kernel.algebra import Algebra
    from derive.kernel.moments import Moment

BOUNDED = {"delta", "step", "sin", "cos", "arctan", "erf"}
SLIGHT = Fraction(1, 1000)  # the share of a factor that has every moment
Sizes = dict[Form, Fraction]  # the absolute value of a monomial, as each factor's exponent


class Integrable:
    """`averaged` are the terms whose moments are finite. With None, every moment is taken to be."""

    def __init__(self, algebra: Algebra, averaged: frozenset[Term] | None) -> None:
        self.algebra, self.averaged = algebra, averaged or frozenset()
        self.written = frozenset[Term]().union(*map(_parts, self.averaged))
        self._trusted = averaged is None
        self._bodies: dict[tuple[Term, ...], dict[Form, None]] = defaultdict(dict)  # by conditions
        self._version: int | None = None  # at which the averaged terms were last multiplied out

    @contextmanager
    def trusting(self, is_finite: bool = True) -> Iterator[None]:
        """While a finite moment is multiplied out, each that turns up is one of its terms."""
        before, self._trusted = self._trusted, self._trusted or is_finite
        try:
            yield
        finally:
            self._trusted = before

    def require(self, term: Term) -> None:
        """A moment has a normal form only if it is finite."""
        if has_moment(term) and term not in self.written:
            if _is_whole(term):
                (self.algebra.matrices.form if shape(term) else self.algebra.form)(term)
            else:
                for child in term.children:
                    self.require(child)

    def is_finite(self, moment: Moment) -> bool:
        if not (self._trusted or moment.body in self._bodies[moment.given]):
            self._multiply_out()
            if self._share(moment.body, self._known(moment)) > 1:
                return False
        self._bodies[moment.given][moment.body] = None
        return True

    def _multiply_out(self) -> None:
        if self._version != self.algebra.version:
            with self.trusting():
                for term in sorted(self.averaged, key=str):
                    with suppress(Rejected):
                        (self.algebra.matrices.of if shape(term) else self.algebra.inner)(term)
            self._version = self.algebra.version

    def _known(self, moment: Moment) -> list[Sizes]:
        """The bodies that are finite under its conditions, in their own rows and in its rows."""
        algebra, moments, found = self.algebra, self.algebra.moments, []
        for given, bodies in list(self._bodies.items()):
            for body in list(bodies):
                spend(10)
                found += [body] * (given in ((), moment.given))
                ranges = algebra.ranges(body.free.union(*(term.free for term in given)))
                for rows in moments.instances(ranges, moment) if ranges else ():
                    if moments.at(given, rows) in ((), moment.given):
                        with self.trusting():
                            found.append(algebra.inner(substitute(body.term, rows)))
        return [_sizes(body) for body in found if body]

    def _share(self, body: Form, known: list[Sizes]) -> Fraction:
        """An s for which |body|^(1/s) has a mean. Shares of factors add up, by Hölder."""
        sizes = _sizes(body)
        loose = {
            p: k for p, k in sizes.items() if not (k > 0 and p.atom and p.atom.kind in BOUNDED)
        }
        by_factors = sum((self._of_power(p, k, known) for p, k in loose.items()), Fraction(0))
        return min([by_factors, *_ratios(sizes, known), *_ratios(loose, known)])

    def _of_power(self, factor: Form, k: Fraction, known: list[Sizes]) -> Fraction:
        shares = list(_ratios({factor: k}, known))
        if k > 0 and factor.atom and factor.atom.kind == "moment":  # by Jensen
            shares.append(k * max(SLIGHT, self._share(factor.atom.args[0], known)))
        if k > 0 and self._has_every_moment(factor.term):
            shares.append(SLIGHT)
        return min(shares, default=Fraction(2))

    def _has_every_moment(self, term: Term) -> bool:
        """Whether it grows like a polynomial in variables that have a fixed law from the table."""
        moments = self.algebra.moments
        laws = map(moments.tabled.drawn, moments.reads(term))
        tabled = all(found and found.law.name in LAWS for found in laws)
        return tabled and is_tame(term, {name for name in term.free if name.random})


def _sizes(body: Form) -> Sizes:
    sizes: Sizes = defaultdict(Fraction)
    for p, k in body.factors[1]:
        if p.atom and p.atom.rule and p.atom.kind in ("abs", "root"):
            sizes[p.atom.args[0]] += Fraction(k, p.atom.rule[0] if p.atom.kind == "root" else 1)
        else:
            sizes[p] += k
    return {p: k for p, k in sizes.items() if k}


def _ratios(sizes: Sizes, known: list[Sizes]) -> Iterator[Fraction]:
    """Each s > 0 for which it is the s-th power of one that is known."""
    for other in known:
        if sizes.keys() == other.keys():
            ratios = {k / other[p] for p, k in sizes.items()}
            yield from (s for s in ratios if len(ratios) == 1 and s > 0)


def _is_whole(term: Term) -> bool:
    """Whether it has to be taken as a whole: its parts mean nothing, or another thing, outside."""
    return is_moment(term) or isinstance(term, Binder | Bound | Stack)


@lru_cache(maxsize=1 << 10)
def _parts(term: Term) -> frozenset[Term]:
    if not has_moment(term):
        return frozenset()
    return frozenset([term]).union(*map(_parts, () if _is_whole(term) else term.children))
