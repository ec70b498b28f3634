"""The moments that the table of laws gives."""

from __future__ import annotations

from functools import partial
from math import ceil, floor
from typing import TYPE_CHECKING, NamedTuple

from derive.kernel.calculus import differentiate
from derive.kernel.laws import LAWS, T, Table, table
from derive.kernel.limits import spend
from derive.kernel.meaning import Meaning
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NEGATIVE, NON_NEGATIVE, POSITIVE
from derive.kernel.variables import Rows, Variables, named, place, replaced
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Block,
    Call,
    Div,
    Law,
    Mul,
    Term,
    add,
    call,
    element,
    number,
    shape,
    sub,
    substitute,
)
from derive.terms.chance import is_random

if TYPE_CHECKING:
    from derive.kernel.moments import Moment, Moments


class Drawn(NamedTuple):
    """A variable under its law: the law's rows, and its own place if the subject is a column."""

    law: Law
    rows: Rows
    entry: Term | None

    @property
    def parameters(self) -> tuple[Term, ...]:
        return tuple(substitute(term, self.rows) for term in self.law.parameters)


class Tabled:
    """`free` and `tied` describe a probability space of `spaces`, and are never set in a proof.

    If `free`, each law's variables are independent of all else. The `tied` normal ones are
    multiples of one variable.
    """

    def __init__(self, moments: Moments, laws: list[Law]) -> None:
        self.moments, self.algebra, self.ring = moments, moments.algebra, moments.ring
        self.laws = laws
        self.tied: list[Law] = []
        self.free = False
        self._meaning = Meaning()

    def drawn(self, one: Variables | None, given: tuple[Term, ...] = ()) -> Drawn | None:
        """The law that it has under just these conditions."""
        for law in (law for law in self.laws if not isinstance(law.subject, Block | Call)):
            for family in named(law.subject, law.rows):
                if (rows := place(self.algebra, family, one)) is not None:
                    entry = rows[family.rows[-1].index] if shape(law.subject) else None
                    found = Drawn(law, rows, entry)
                    settled = all(self.moments.determined(p, given) for p in found.parameters)
                    if self.free or (settled and self.moments.at(law.conditions, rows) == given):
                        return found
        return None

    def moment(self, moment: Moment) -> Form | None:
        ones = self.moments.reads(moment.body.term, beside=moment.term.free) if self.laws else []
        laws = [self.drawn(one, moment.given) for one in ones]
        if not laws or None in laws or (self.free and moment.given):
            return None
        drawn = dict(zip(filter(None, ones), filter(None, laws), strict=True))
        ways = self._exponential, self._normal_event, partial(self._by_parts, drawn=drawn)
        for way in (self._two_tails, *(ways if self._jointly_normal(drawn, moment) else ())):
            if (found := way(moment)) is not None:
                return found
        ((one, law), *others) = drawn.items()
        if others or one.rows or law.entry or not (facts := table(law.law.name, law.parameters)):
            return None
        if law.law.name == "Bernoulli":
            return self._either(moment, one.term, law.parameters[0])
        if any(atom.kind in ("delta", "step") for atom in moment.body.atoms):
            return self._probability(moment, self.algebra.inner(one.term), facts)
        if law.law.name == "N" and moment.body.atom and moment.body.atom.kind == "abs":
            mean, variance = law.parameters
            if moment.body == self._form(call("abs", sub(one.term, mean))):
                return self._form(call("sqrt", Div(Mul((TWO, variance)), PI)))
        return self._generated(moment, self.algebra.inner(one.term), facts)

    def _form(self, term: Term) -> Form | None:
        core = self._meaning.unfold(term)
        return self.algebra.inner(core) if self.algebra.is_defined(core) else None

    def _either(self, moment: Moment, variable: Term, p: Term) -> Form | None:
        """E[f(X)] = (1 − p) f(0) + p f(1)."""
        low, high = (replaced(self.algebra, moment.body.term, {variable: v}) for v in (ZERO, ONE))
        if low is None or high is None:
            return None
        return low + (high - low) * self.algebra.inner(p)

    def _generated(self, moment: Moment, x: Form, facts: Table) -> Form | None:
        """E[Xᵏ exp(tX)] is the k-th derivative of the generating function at t."""
        k, t = 0, x * 0
        for p, j in moment.powers:
            if p == x and j > 0:
                k = j
            elif p.atom and p.atom.kind == "exp":
                t += p.atom.args[0] / x * j
            else:
                return None
        if facts.generating is None or not self.moments.determined(t.term, moment.given):
            return self._form(facts.power(k)) if facts.power and not t else None
        term = self._meaning.unfold(facts.generating)
        for _ in range(k):
            term = differentiate(term, T)
        return self._form(substitute(term, {T: t.term}))

    def _bound(self, event: Atom, x: Form) -> tuple[bool, Form] | None:
        """For an event whose gap is s·(x − c): whether s is positive, and c."""
        slope = _varying(event.args[0]) / x
        if is_random(slope.term) or (signs := self.algebra.signs(slope)) not in (
            POSITIVE,
            NEGATIVE,
        ):
            return None
        return signs == POSITIVE, x - event.args[0] / slope

    def _two_tails(self, moment: Moment) -> Form | None:
        """|U| > c is U > c or −U > c, and not both if c is not negative."""
        if not (event := moment.body.atom) or event.kind != "step":
            return None
        for size in (atom for atom in event.args[0].atoms if atom.kind == "abs"):
            found = self._bound(event, self.ring.of(size))
            if found and self.algebra.signs(found[1]) <= NON_NEGATIVE:
                (above, c), u, step = found, size.args[0], self.algebra.functions.step
                either = step(u - c) + step(-u - c) if above else step(c - u) * step(c + u)
                return self.moments.of(either.reduced(), moment.given)
        return None

    def _probability(self, moment: Moment, x: Form, facts: Table) -> Form | None:
        """That x = c, or that x lies above some bounds and below others."""
        bounds: dict[bool, Form] = {}
        for p, k in moment.powers:
            event = p.atom if k > 0 and p.atom and p.atom.kind in ("delta", "step") else None
            if not event or not (solved := self._bound(event, x)):
                return None
            above, end = solved
            if event.kind == "delta":
                return p * 0 if facts.continuous else self._mass(facts, end, moment)
            tighter = call("max" if above else "min", end.term, bounds.get(above, end).term)
            bounds[above] = self.algebra.inner(self._meaning.unfold(tighter))
        lower, upper = bounds.get(True), bounds.get(False)
        top = ONE if upper is None else _below(facts, upper, strictly=True)
        bottom = ZERO if lower is None else _below(facts, lower, strictly=False)
        if top is None or bottom is None:
            return None
        if lower is not None and upper is not None:
            return self._form(Mul((call(">", upper.term, lower.term), sub(top, bottom))))
        return self._form(sub(top, bottom))

    def _mass(self, facts: Table, x: Form, moment: Moment) -> Form | None:
        assert facts.mass and facts.least is not None
        inside = self.algebra.signs(x - self.algebra.inner(facts.least)) <= NON_NEGATIVE
        if inside and self.algebra.is_integer(x) and len(moment.powers) == 1:
            return self._form(facts.mass(x.term))
        return None

    # Normal variables

    def _jointly_normal(self, drawn: dict[Variables, Drawn], moment: Moment) -> bool:
        """Whether they are normal, and parts of one column or else independent."""
        if any(found.law.name != "N" for found in drawn.values()):
            return False
        if self.free or self._one_subject(drawn):
            return True
        return not moment.given and self.moments.independence.separates(drawn)

    def _one_subject(self, drawn: dict[Variables, Drawn]) -> bool:
        places = {(d.law, one.forms(self.algebra, d.law.rows, d.rows)) for one, d in drawn.items()}
        return len(places) == 1 and None not in places.pop()[1]

    def _exponential(self, moment: Moment) -> Form | None:
        """E[exp W] = exp(E[W] + Var(W)/2), where W is linear in the variables."""
        if any(not p.atom or p.atom.kind != "exp" for p, _ in moment.powers):
            return None
        w = self.ring.total(p.atoms[0].args[0] * k for p, k in moment.powers)
        if not self._is_linear(w, moment.given):
            return None
        mean, square = (self.moments.of(form.reduced(), moment.given) for form in (w, w * w))
        return self.algebra.functions.exp(mean + (square - mean * mean) / 2)

    def _normal_event(self, moment: Moment) -> Form | None:
        """What is linear in the variables is normal too, unless it has no variance."""
        event = moment.body.atoms[0]
        if event.kind not in ("delta", "step") or not (x := _varying(event.args[0])):
            return None
        if not self._is_linear(x, moment.given):
            return None
        mean, square = (self.moments.of(form.reduced(), moment.given) for form in (x, x * x))
        if self.algebra.signs(variance := square - mean * mean) != POSITIVE:
            return None
        return self._probability(moment, x, LAWS["N"][1](mean.term, variance.term))

    def _is_linear(self, form: Form, given: tuple[Term, ...]) -> bool:
        def is_variable(atom: Atom | None) -> bool:
            if atom and (opened := self.moments.as_sum(atom, atom.term.free, given)):
                return self._is_linear(self.algebra.inner(opened[1]), given)
            return bool(atom and named(atom.term))

        parts = form.collect(lambda atom: not self.moments.determined(atom.term, given))
        fixed = self.moments.determined(form.denominator.term, given)
        return fixed and all(is_variable(m.atom) for _, m in parts if m.atoms)

    def _by_parts(self, moment: Moment, drawn: dict[Variables, Drawn]) -> Form | None:
        """Stein's identity, and so Isserlis's: E[X R] = μ E[R] + Σ Cov(X, Y) E[∂R/∂Y]."""
        laws = {self.algebra.inner(one.term): law for one, law in drawn.items()}
        tied = all(law.law in self.tied for law in laws.values())
        if not (tied or self._one_subject(drawn)) or not all(
            p in laws and k > 0 for p, k in moment.powers
        ):
            return None
        x = moment.powers[0][0]
        mine, rest = laws[x], moment.body / x
        mean, variance = mine.parameters
        inner = self.algebra.inner
        result = rest * inner(element(mean, mine.entry) if mine.entry else mean)
        for y, k in rest.factors[1]:
            other = laws[y]
            if mine.entry and other.entry:
                covariance = element(variance, mine.entry, other.entry)
            else:
                spreads = (call("sqrt", law.parameters[1]) for law in (mine, other))
                covariance = variance if x == y else Mul(tuple(spreads))
            result += rest / y * inner(self._meaning.unfold(covariance)) * k
        return self.moments.of(result, moment.given)


def _varying(form: Form) -> Form:
    """Without the terms that are fixed."""
    return form.ring.total(c * m for c, m in form.split(is_random) if m.atoms)


def _below(facts: Table, x: Form, strictly: bool) -> Term | None:
    """P(X < x), or P(X ≤ x)."""
    if facts.below:
        end = x.term if facts.least is None else call("max", x.term, facts.least)
        return facts.below(end if facts.most is None else call("min", end, facts.most))
    if not facts.mass or x.value is None:
        return None
    spend(100 * int(abs(x.value)))
    last = ceil(x.value) - 1 if strictly else floor(x.value)
    return add(*(facts.mass(number(k)) for k in range(facts.least == ONE, last + 1)))
