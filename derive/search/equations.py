"""The equations that hold in a context: its hypotheses, and what they say about each atom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, product
from math import prod
from typing import TYPE_CHECKING

from derive.kernel import Rejected, Theorem, rules
from derive.kernel.ring import Atom, Form
from derive.kernel.signs import NON_NEGATIVE
from derive.search.ideal import Ideal, Tracked, is_open, within
from derive.search.induction import geometric, reordered
from derive.search.squares import non_negative_sums
from derive.search.vanishing import parts_vanish
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Entry,
    Mul,
    Pow,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    at_row,
    call,
    power,
    subterms,
)
from derive.terms.chance import is_random

if TYPE_CHECKING:
    from derive.search.prover import Prover

HOLE = Sym("□")
UNARY = "abs", "root", "ln", "exp", "cos", "sin", "arctan", "arcsin", "erf", "Gamma"
LEMMAS = reordered, geometric  # each may give an equation for an atom


class Equations:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.context, self.algebra = prover, prover.context, prover.algebra
        self._tried: set[object] = set()
        self._version = -1

    def _update(self) -> None:
        """Bring the ideal up to date, afresh if normal forms have changed since it was made."""
        if self._version != self.algebra.version:
            self._version, self.ideal = self.algebra.version, Ideal(self.context)
            self._forms: dict[Theorem, Form] = {}
            self._ruled: set[Atom] = set()
        for theorem in self.prover.known("="):
            if theorem not in self._forms:
                form = self._forms[theorem] = self.prover.gap(theorem.statement)
                self.ideal.add(Tracked(form, {theorem: form**0}))

    def atoms(self, form: Form) -> list[Atom]:
        """The atoms in the form and in the equations, other than those beneath a sum."""
        self._update()
        forms = form, *self._forms.values()
        atoms = dict.fromkeys(atom for form in forms for atom in within(form))
        return [a for a in atoms if is_open(a.term.free)]

    def _first(self, *key: object) -> bool:
        """Whether this has not been tried before."""
        size = len(self._tried)
        self._tried.add(key)
        return len(self._tried) > size

    def _take(self, theorems: Iterable[Theorem | None]) -> None:
        for theorem in list(theorems):
            self.prover.assume(theorem)
        self._update()

    def reduce(self, form: Form) -> Tracked:
        """The form, simplified by the equations as they stand."""
        if not form or not self.prover.has_equations:
            return Tracked(form)
        self._update()
        self.prover.instantiate([form, *self._forms.values()])
        self._update()
        return self.ideal.reduce(Tracked(form))

    def unsolved(self, form: Form) -> list[Tracked]:
        """The equations about the form's atoms that could not be solved for any of them."""
        self._update()
        return [zero for zero in self.ideal.basis if set(zero.form.atoms) <= set(form.atoms)]

    def simplify(self, form: Form, row: Sym | None = None) -> Tracked:
        """The form, simplified by the equations, also beneath sums and inside functions.

        With a `row`, only what depends on it is looked into.
        """
        if (rest := self.reduce(form)).form:
            self._update()
            atoms = self.atoms(form)
            if row:
                atoms = [a for a in atoms if a in form.atoms and row in a.term.free]
            new = [atom for atom in atoms if not row and self._first(atom)]
            self._take(lemma(self.prover, a) for a in new for lemma in LEMMAS)
            if not self.ideal.reduce(Tracked(form)).form:
                atoms = []
            self._take(self._between_sums(atoms))
            self._take(self._averages(atoms))
            for atom in sorted(atoms, key=lambda atom: atom.number) if self.ideal else ():
                self._take([self._inside(atom)])
            rest = self.ideal.reduce(Tracked(form))
        return rest

    def vanishes(self, form: Form) -> Tracked | None:
        """How the form comes to zero, by ever dearer means."""
        rest = self.simplify(form)
        for stage in (
            partial(self.complete, form),
            self.transform,
            partial(self._empty_sums, form),
        ):
            if rest.form and self.ideal:
                stage()
                rest = self.simplify(form)
        if rest.form and self.ideal:
            self.complete(form)
            unit = prod(self.prover.units(), start=form**0)
            rest = self.ideal.reduce(Tracked(form * unit)) / unit
        return None if rest.form else rest

    def complete(self, form: Form) -> None:
        """Take in what roots and the like satisfy, and run Buchberger's algorithm."""
        for atom in self.atoms(form) if self.ideal else ():
            if atom.rule and atom not in self._ruled:
                self._ruled.add(atom)
                self.ideal.add(Tracked(form.ring.of(atom) ** atom.rule[0] - atom.rule[1]))
        self.ideal.complete()

    def _averages(self, atoms: list[Atom]) -> Iterator[Theorem]:
        """E[u·m] = E[v·m], where u = v almost surely and m is 1 or one of the variables."""
        moments = [atom for atom in atoms if atom.kind == "moment"]
        hole = replace(HOLE, random=True)
        for theorem, form in list(self._forms.items()) if moments else ():
            if is_random(form.term) and theorem.rule != "congruence":
                inside = (a for f in (form, *(m.args[0] for m in moments)) for a in f.atoms)
                weights = dict.fromkeys([ONE, *(a.term for a in inside if is_random(a.term))])
                for weight, given in product(weights, {m.term.children[1:] for m in moments}):
                    if self._first(theorem, weight, given):
                        with suppress(Rejected):
                            template = call("E", Mul((hole, weight)), *given)
                            yield rules.congruence(self.context, theorem, hole, template)

    def _inside(self, atom: Atom) -> Theorem | None:
        """f(u) = f(v), where the equations simplify u to v."""
        if atom.kind == "function":
            return next(filter(None, (self._within(atom, arg) for arg in atom.args)), None)
        return self._within(atom, atom.args[0]) if atom.kind in (*UNARY, "moment") else None

    def _within(self, atom: Atom, arg: Form) -> Theorem | None:
        rest = self.ideal.reduce(Tracked(arg))
        if rest.form == arg or not self._first(atom, rest.form):
            return None
        template: Term = call("abs", hole := HOLE)
        if atom.kind == "moment":
            template = call("E", hole := replace(HOLE, random=True), *atom.term.children[1:])
        elif isinstance(atom.term, Pow):
            template = Pow(template, atom.term.exponent)
        elif isinstance(atom.term, Call):
            template = call(atom.kind, template if atom.kind == "ln" else HOLE)
        elif atom.kind == "function":
            template = atom.term.rebuilt(HOLE if a == arg else a.term for a in atom.args)
        with suppress(Rejected):
            same = Relation(arg.term, "=", rest.form.term)
            theorem = rules.combine(self.context, same, rest.certificate())
            self.prover.carry_sign(theorem)
            return rules.congruence(self.context, theorem, hole, template)
        return None

    def transform(self) -> None:
        """Take exponentials of equations between logarithms, and logarithms of two equal terms."""
        self._update()
        found: list[Theorem] = []
        for theorem, form in list(self._forms.items()):
            for left, right, template in self._transforms(form) if self._first(theorem) else ():
                with suppress(Rejected):
                    same = Relation(left.term, "=", right.term)
                    scaled = [(((left - right) / form).term, theorem)]
                    equation = rules.combine(self.context, same, scaled)
                    self.prover.carry_sign(equation)
                    found.append(rules.congruence(self.context, equation, HOLE, template))
        self._tried.update((theorem,) for theorem in found)
        self._take(found)

    def _transforms(self, form: Form) -> Iterator[tuple[Form, Form, Term]]:
        top, zero = form.numerator, form * 0
        slopes = (
            top.coefficients(a)[1] for a in top.atoms if a.kind == "ln" and top.degree(a) == 1
        )
        for slope in dict.fromkeys(slope / slope.lead * abs(slope.lead) for slope in slopes):
            yield top / slope, zero, call("exp", HOLE)
        for atom in top.atoms:
            low, *middle, high = top.coefficients(atom)
            if low and not any(middle) and (atom.kind in ("exp", "root") or len(top) == 2):
                sides = -low, high * form.ring.of(atom) ** (len(middle) + 1)
                if self._first(*sorted(side.key for side in sides)):
                    yield *sides, call("ln", call("abs", HOLE))

    def _empty_sums(self, form: Form) -> None:
        """Look for terms that are never negative, and that the equations make zero."""
        sides = (side for theorem in self._forms for side in theorem.statement.terms)
        written = [
            side for side in sides if isinstance(side, Add)
            and all(self.algebra.evident(part) <= NON_NEGATIVE for part in side.args)
        ]  # fmt: skip
        for term in chain(written, non_negative_sums(self.prover, self.atoms(form))):
            gap = self.algebra.form(term)
            rest = self.ideal.reduce(Tracked(gap))
            if not rest.form and self._first(gap):
                with suppress(Rejected):
                    zero = rules.combine(
                        self.context, Relation(term, "=", ZERO), rest.certificate()
                    )
                    self._take(parts_vanish(self.prover, zero))
                    if not self.reduce(form).form:
                        return

    def _between_sums(self, atoms: list[Atom]) -> Iterator[Theorem | None]:
        """Sums whose terms are linearly dependent in each row have the same dependence."""
        groups: dict[tuple[Form, ...], list[Atom]] = {}
        for atom in atoms:
            if atom.kind == "sum":
                groups.setdefault(atom.args[1:], []).append(atom)
        linked = self.prover.known("=", rows=True)
        for theorem in linked if groups else ():
            rows = (row for entry in subterms(Entry, theorem.statement) for row in entry.args)
            if (
                len(theorem.statement.rows) == 1
                and subterms(Add, *rows)
                and self._first(theorem, Sum)
            ):
                yield rules.add_rows(self.context, theorem)  # it ties different rows together
        for group in groups.values():
            bodies = [atom.args[0] for atom in group]
            opaque = not all(body.is_polynomial for body in bodies) or (
                self.ideal and any(a.args and a.kind != "entry" for b in bodies for a in b.atoms)
            )
            if (linked or opaque) and self._first(frozenset(group), len(linked)):
                with suppress(Rejected):
                    yield from self._dependences([a.term for a in group if isinstance(a.term, Sum)])

    def _dependences(self, sums: list[Sum]) -> Iterator[Theorem | None]:
        inner, row = self.prover.fixing(sums[0].over, *sums)
        bodies = [ONE, *(at_row(total, row.index) for total in sums)]
        forms = [inner.algebra.form(body) for body in bodies]
        shared = reduce(lambda d, f: d * (f * d).denominator, forms, forms[0])
        for form in forms:
            inner.equations.simplify(form * shared, row.index)
            inner.equations.complete(form * shared)
        vectors = [inner.equations.reduce(form * shared).form for form in forms]
        variable = inner.algebra.form(row.index)
        for k in range(1, max(vector.degree(variable.atoms[0]) for vector in vectors) + 1):
            bodies.append(power(row.index, k))
            vectors.append(inner.equations.reduce(variable**k * shared).form)
        for weights in dependences(vectors, row):
            total = Add(tuple(Mul((w.term, bodies[k])) for k, w in weights.items()))
            rest = inner.equations.reduce(inner.algebra.form(total) * shared) / shared
            if not rest.form:
                zero = rules.combine(inner.context, Relation(total, "=", ZERO), rest.certificate())
                each = Relation(total, "=", ZERO, (row,))
                yield rules.add_rows(self.context, self.prover.generalise(each, row, zero))


def dependences(vectors: list[Form], row: Range) -> Iterator[dict[int, Form]]:
    """Weights that do not vary with the row, and that make the vectors add up to zero."""
    echelon: list[tuple[Form, Form, Form, dict[int, Form]]] = []

    def parts(vector: Form) -> dict[Form, Form]:
        pairs = vector.collect(lambda atom: row.index in atom.term.free)
        return {monomial: c / vector.denominator for c, monomial in pairs}

    for k in sorted(range(len(vectors)), key=lambda k: len(vectors[k])):
        vector, weights = vectors[k], {k: vectors[k] ** 0}
        for monomial, lead, other, theirs in echelon:
            if c := parts(vector).get(monomial):
                vector -= other * c / lead
                weights |= {j: -w * c / lead + weights.get(j, 0) for j, w in theirs.items()}
        if vector:
            monomial, lead = min(parts(vector).items(), key=lambda part: len(part[1].atoms))
            echelon.append((monomial, lead, vector, weights))
        else:
            scale = reduce(lambda d, w: d * (w * d).denominator, weights.values(), weights[k])
            if not any(row.index in w.free for w in weights.values()):
                yield {j: w * scale for j, w in weights.items() if w}
