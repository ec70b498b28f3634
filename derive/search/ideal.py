"""What follows from polynomial equations, with the multipliers that show it.

An equation that can be solved for an atom eliminates it. The others go to Buchberger's algorithm.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod

from derive.kernel import Context, Theorem, rules
from derive.kernel.algebra import INDEX
from derive.kernel.ring import Atom, Form
from derive.terms import ZERO, Relation, Sym, Term
from derive.terms.chance import is_random

MAX_BASIS = 24


@dataclass(frozen=True, eq=False)
class Tracked:
    """A form, and the multiples of equations that have been added to it."""

    form: Form
    added: dict[Theorem, Form] = field(default_factory=dict)

    def __mul__(self, factor: Form) -> Tracked:
        return Tracked(self.form * factor, {t: m * factor for t, m in self.added.items()})

    def __truediv__(self, factor: Form) -> Tracked:
        return self * factor**-1

    def __sub__(self, other: Tracked) -> Tracked:
        changed = {t: self.added[t] - m if t in self.added else -m for t, m in other.added.items()}
        return Tracked(self.form - other.form, self.added | changed)

    def certificate(self, sign: int = -1) -> list[tuple[Term, Theorem]]:
        """The multiples that lead from the form back to where it started."""
        return [((m * sign).term, theorem) for theorem, m in self.added.items() if m]


def within(form: Form) -> Iterator[Atom]:
    """The atoms of a form, and those inside them, each once."""
    seen, stack = set(), form.atoms[::-1]
    while stack:
        if (atom := stack.pop()) not in seen:
            seen.add(atom)
            yield atom
            args = () if atom.kind == "index" else atom.args
            stack += [inner for arg in args for inner in arg.atoms][::-1]


def is_open(names: frozenset[Sym]) -> bool:
    """Whether something in these names stands outside every sum."""
    return all(name.base != INDEX for name in names)


def solvable(form: Form) -> Iterator[tuple[Atom, Form]]:
    """The atoms that occur just linearly in the numerator, with their coefficients."""
    buried = {a for atom in form.atoms for arg in atom.args for a in within(arg)}
    for atom in form.atoms:
        if form.degree(atom) == 1 and atom not in buried:
            yield atom, form.coefficients(atom)[1]


class Ideal:
    """The consequences of the equations added so far."""

    def __init__(self, context: Context) -> None:
        self.context, self.algebra = context, context.algebra
        self.pivots: list[tuple[Atom, Tracked]] = []  # each is the atom minus its value
        self.basis: list[Tracked] = []
        self._pairs: list[tuple[Tracked, Tracked]] = []

    def __bool__(self) -> bool:
        return bool(self.pivots or self.basis)

    def add(self, zero: Tracked) -> None:
        zero = self.reduce(zero)
        if not zero.form:
            return
        zero = self._stripped(zero)
        rows = {row.index for row in self.context.rows} & zero.form.free
        choices = [
            (atom, slope) for atom, slope in solvable(zero.form)
            if rows <= atom.term.free and not atom.rule and (atom.term.free or not zero.form.free)
            and (len(zero.form.atoms) == 1 or not self.algebra.is_whole(atom))
            and 0 not in self.algebra.signs(slope)
        ]  # fmt: skip
        if choices:
            atom, slope = max(choices, key=lambda c: (c[1].value is not None, *_weight(c[0])))
            self.pivots.append((atom, zero / slope))
            waiting, self.basis, self._pairs = self.basis, [], []
            for other in waiting:
                self.add(other)
        else:
            self._pairs += [(other, zero) for other in self.basis]
            self.basis.append(zero)

    def _stripped(self, zero: Tracked) -> Tracked:
        """Without the factors that cannot vanish, and with the others taken once."""
        form, one = zero.form, zero.form**0
        kept = [(p, k) for p, k in form.factors[1] if k > 0 and 0 in self.algebra.signs(p)]
        zero = zero * (prod((p**k for p, k in kept), start=one) / form)
        if all(k == 1 for _, k in kept):
            return zero
        root = prod((p for p, _ in kept), start=one)
        power = rules.combine(
            self.context, Relation(zero.form.term, "=", ZERO), zero.certificate(1)
        )
        theorem = rules.combine(self.context, Relation(root.term, "=", ZERO), using=[power])
        return Tracked(root, {theorem: one})

    def reduce(self, item: Tracked) -> Tracked:
        """With the numerator made as simple as the equations allow."""
        for atom, pivot in self.pivots:
            if item.form.degree(atom):
                top, value = item.form.numerator, self.algebra.ring.of(atom) - pivot.form
                item -= pivot * (
                    (top - top.replaced(atom, value)) / pivot.form / item.form.denominator
                )
        changed = True
        while changed and item.form:
            changed = False
            for zero in self.basis:
                if quotient := Form(self.algebra.ring, item.form.top // zero.form.top):
                    item, changed = item - zero * (quotient / item.form.denominator), True
        return item

    def complete(self) -> None:
        """Add the differences in which two leading terms cancel."""
        while self._pairs and len(self.basis) < MAX_BASIS:
            a, b = self._pairs.pop(0)
            if a.form.atoms and b.form.atoms:
                ratio = _leading(a.form) / _leading(b.form)
                if ratio.numerator != _leading(a.form):
                    self.add(
                        a * (ratio.denominator * b.form.lead) - b * (ratio.numerator * a.form.lead)
                    )


def _leading(form: Form) -> Form:
    return form.ring.monomial(form.monomials[0][1])


def _weight(atom: Atom) -> tuple[bool, bool, int]:
    """Names go last, since other atoms may hold them."""
    return is_random(atom.term), atom.kind != "name", atom.number
