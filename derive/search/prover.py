"""The search for a proof in one context, and its moves into others: a row, a case, a rewriting."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from derive.kernel import Context, Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.meaning import at
from derive.kernel.ring import Form
from derive.kernel.signs import ALLOWED, NULL
from derive.search.equations import Equations
from derive.search.ideal import is_open, solvable, within
from derive.search.induction import by_induction
from derive.search.inequalities import Inequalities
from derive.search.samples import Samples
from derive.terms import (
    ONE,
    ZERO,
    Neg,
    Op,
    Range,
    Relation,
    Sum,
    Term,
    add,
    fresh,
    neg,
    number,
    summands,
)

OPS: dict[frozenset[int], Op] = {signs: op for op, signs in ALLOWED.items()}  # type: ignore[misc]
Way = Callable[[Relation, Relation, int], Theorem | None]  # statement, its core, depth
RowProof = Callable[["Prover", Relation, Term], Theorem | None]


class Prover:
    """`subjects` are the core terms of the problem, and `samples` are points in the context."""

    def __init__(
        self,
        context: Context,
        lemmas: Iterable[Theorem] = (),
        subjects: Sequence[Term] = (),
        samples: Samples | None = None,
    ) -> None:
        self.context, self.algebra = context, context.algebra
        self.subjects, self.samples = subjects, samples or Samples()
        self.equations, self.inequalities = Equations(self), Inequalities(self)
        self._lemmas = list(lemmas)
        self._instances: set[tuple[Theorem, Form]] = set()

    # What is known

    @property
    def facts(self) -> list[Relation]:
        return [*self.context.facts, *(theorem.statement for theorem in self._lemmas)]

    @cached_property
    def _theorems(self) -> list[Theorem]:
        context = self.context
        known = [rules.assumption(context, fact) for fact in context.facts]
        return known + [rules.restate(context, context.use(t), t) for t in self._lemmas]

    def known(self, *ops: Op, rows: bool = False) -> list[Theorem]:
        """The theorems at hand, in core terms: those about every row, or the others."""
        return [
            t for t in self._theorems if t.statement.op in ops and bool(t.statement.rows) == rows
        ]

    def assume(self, theorem: Theorem | None) -> None:
        if theorem:
            self._theorems.append(theorem)
            self._lemmas.append(theorem)

    def instantiate(self, forms: Iterable[Form]) -> list[Term]:
        """Apply what holds for every row to the rows that these forms mention, and list them."""
        entries = (atom for form in forms for atom in within(form) if atom.kind == "entry")
        fixed = [self.algebra.form(row.index) for row in self.context.rows]
        rows = dict.fromkeys([*fixed, *(row for atom in entries for row in atom.args)])
        plain = [row for row in rows if is_open(row.free)]
        for theorem in self._theorems:  # the list grows as it goes
            if theorem.statement.rows and theorem.statement.op != "≠":
                first = self.algebra.form(theorem.statement.rows[0].lower)
                for row in [*plain, first] if theorem.statement.op == "=" else plain:
                    if (theorem, row) not in self._instances:
                        self._instances.add((theorem, row))
                        with suppress(Rejected):
                            self._theorems.append(rules.instance(self.context, theorem, row.term))
        return [row.term for row in plain]

    def units(self) -> list[Form]:
        """The polynomials that are assumed not to vanish."""
        gaps = (self.gap(theorem.statement) for theorem in self.known("≠", "<", ">"))
        return list(dict.fromkeys(p for gap in gaps for p, _ in gap.factors[1]))

    @cached_property
    def written_sums(self) -> list[Sum]:
        """The problem's sums as they were written, before linearity took them apart."""
        terms = [*self.subjects, *(difference(f) for f in self.context.facts if not f.rows)]
        names = frozenset().union(*(term.free for term in terms))
        sums = (t for term in terms for t in term.walk() if isinstance(t, Sum) and t.free <= names)
        return [total for total in dict.fromkeys(sums) if self.algebra.is_defined(total)]

    def gap(self, core: Relation) -> Form:
        return self.algebra.form(difference(core))

    def plausible(self, form: Form) -> bool:
        """Whether no sample shows the form to be negative."""
        return -1 not in self.samples.signs(form)

    # Goals

    def show(self, statement: Relation, depth: int) -> Theorem | None:
        """A theorem for a defined statement. `depth` limits how far the search nests."""
        core = self.context.meaning.relation(statement)
        if core in self.context.facts:
            return rules.assumption(self.context, statement)
        if core.rows:
            return self.every_row(statement, lambda inner, one, _: inner.show(one, depth))
        ways: list[Way] = [self._evident, self._by_equations]
        if depth:
            direct = self._equal if core.op == "=" else self._ordered
            ways += [
                self._by_signs,
                direct,
                self._by_rewriting,
                partial(by_induction, self),
                self._by_cases,
            ]
        for way in ways:
            with suppress(Rejected):
                if theorem := way(statement, core, depth):
                    return theorem
        return None

    def fact(self, name: str, term: Term, depth: int = 3) -> Theorem | None:
        """One of the kernel's facts about functions, if its premises can be shown."""
        premises = [self.show(premise, depth) for premise in rules.FACTS[name](term)[0]]
        shown = [theorem for theorem in premises if theorem]
        return rules.fact(self.context, name, term, shown) if shown == premises else None

    def carry_sign(self, equation: Theorem) -> None:
        """Give each side of an equation the signs that are evident for the other."""
        left, right = equation.statement.left, equation.statement.right
        for known, other, multiplier in ((left, right, Neg(ONE)), (right, left, ONE)):
            if op := OPS.get(self.algebra.evident(known)):
                statement = Relation(other, op, ZERO)
                theorem = rules.combine(self.context, statement, [(multiplier, equation)], known)
                self.context.learn(theorem)

    def _evident(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        if core.free <= {column.name for column in self.context.data}:
            with suppress(Rejected):
                return rules.evaluate(self.context, statement)
        if core.op != "=":
            return rules.combine(self.context, statement, rest=_uncancelled(core))
        return (
            None
            if core.left != core.right and self.gap(core)
            else rules.combine(self.context, statement)
        )

    def _by_equations(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        """What the equations make of the gap may be zero, or have an evident sign."""
        if not any(fact.op == "=" for fact in self.facts):
            return None
        gap = self.gap(core)
        rest = self.equations.simplify(gap)
        if rest.form == gap or (core.op == "=" and rest.form):
            return None
        shown = rest.form.term if rest.form else None
        return rules.combine(self.context, statement, rest.certificate(), shown)

    def _by_signs(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        """Settle the signs inside absolute values and roots, which gives better normal forms."""
        inside = [a.args[0] for a in within(self.gap(core)) if a.kind == "abs"]
        plain = (p for p in dict.fromkeys(inside) if is_open(p.free))
        lemmas = [theorem for p in plain if (theorem := self.inequalities.signed(p, depth))]
        return rules.combine(self.context, statement, using=lemmas) if lemmas else None

    def _equal(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        rest = self.equations.vanishes(self.gap(core))
        return rules.combine(self.context, statement, rest.certificate()) if rest else None

    def _ordered(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        gap = self.gap(core)
        for side in sorted(ALLOWED[core.op] - NULL, reverse=True):
            if theorem := self.inequalities.non_negative(gap * side, depth):
                return rules.combine(self.context, statement, using=[theorem])
        return None

    def _by_rewriting(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        """Solve a hypothesis for a name, and put its value everywhere, even inside functions."""
        for theorem in self.known("="):
            gap = self.gap(theorem.statement)
            for atom, slope in solvable(gap):
                value = gap.ring.of(atom) - gap.numerator / slope
                fits = atom.kind == "name" or (atom.kind == "count" and value.value is not None)
                if fits and 0 not in self.algebra.signs(slope) and atom not in value.atoms:
                    solved = Relation(atom.term, "=", value.term)
                    scaled = [((gap.denominator / slope).term, theorem)]
                    context = self.context.rewriting(rules.combine(self.context, solved, scaled))
                    found = self._inner(context, self.samples).show(statement, depth)
                    return found and rules.restate(self.context, statement, found)
        return None

    def _by_cases(self, statement: Relation, core: Relation, depth: int) -> Theorem | None:
        """Split on what an absolute value holds, or else rule out the signs that would fail."""
        gap = self.gap(core)
        if depth < 2:
            return None
        sizes = (a.args[0] for a in within(gap) if a.kind in ("abs", "delta"))
        for p in [p for p in sizes if is_open(p.free)][:1]:
            if core.op == "=" and (theorem := self.split(p.term, statement, depth)):
                return theorem
        branches: list[tuple[Op, Theorem]] = [
            (
                core.op,
                rules.combine(self.context.given(Relation(gap.term, core.op, ZERO)), statement),
            )
        ]
        if core.op == "=":
            for side in (gap, -gap):
                self.inequalities.non_negative(side, depth - 1)
        if bad := self.algebra.signs(gap) - ALLOWED[core.op]:
            if not (theorem := self._case(gap.term, OPS[bad]).impossible(statement, depth - 1)):
                return None
            branches.append((OPS[bad], theorem))
        return rules.cases(self.context, statement, gap.term, branches)

    def impossible(self, statement: Relation, depth: int) -> Theorem | None:
        """Anything at all, if the context contradicts itself."""
        if self.samples.points:
            return None
        zero = Relation(ONE, "=", ZERO)
        with suppress(Rejected):
            self.instantiate(self.units())
            for unit in [self.algebra.form(ONE), *self.units()] if self.known("=") else ():
                if rest := self.equations.vanishes(unit):
                    theorem = rules.combine(self.context, zero, (rest / unit).certificate())
                    return rules.absurd(self.context, statement, theorem)
            for known in self.known("=", "≥", ">", "≤", "<"):
                gap, allowed = self.gap(known.statement), ALLOWED[known.statement.op]
                for side in {1, -1} - allowed:
                    if opposite := self.inequalities.against(gap * side, min(depth, 2)):
                        return rules.absurd(self.context, statement, opposite)
        return None

    # Other contexts

    def _inner(self, context: Context, samples: Samples) -> Prover:
        return Prover(context, self._lemmas, self.subjects, samples)

    def _case(self, term: Term, op: Op) -> Prover:
        context = self.context.given(Relation(term, op, ZERO))
        return self._inner(context, self.samples.where(term, ALLOWED[op]))

    def split(self, term: Term, statement: Relation, depth: int) -> Theorem | None:
        """The statement for each sign that the term may have."""
        signs, branches = self.algebra.evident(term), []
        for sign in sorted(signs, key=abs, reverse=True) if len(signs) > 1 else ():
            case = self._case(term, op := OPS[frozenset({sign})])
            theorem = case.show(statement, depth - 1) or case.impossible(statement, depth - 1)
            if not theorem:
                return None
            branches.append((op, theorem))
        return rules.cases(self.context, statement, term, branches) if branches else None

    def fixing(self, over: Range, *terms: Term) -> tuple[Prover, Range]:
        """The prover for an arbitrary row, in a letter that these terms do not use."""
        used = self.context.names.union(*(t.free for t in (*terms, *self.subjects)))
        used = used.union(*(t.statement.free for t in self._lemmas))
        row = replace(over, index=fresh(used))
        return self._inner(self.context.fixing(row), self.samples.over(row)), row

    def generalise(self, statement: Relation, row: Range, theorem: Theorem) -> Theorem:
        return rules.generalise(self.context, statement, row.index, theorem)

    def every_row(self, statement: Relation, show: RowProof) -> Theorem | None:
        """A statement about every row, from a way to show it for one."""
        core = self.context.meaning.relation(statement)
        over = core.rows[0]
        lower, upper = (self.algebra.form(end).value for end in (over.lower, over.upper))
        if lower is None or upper is None:
            inner, row = self.fixing(over, *core.terms)
            theorem = show(inner, at(core, row.index), row.index)
            return theorem and self.generalise(statement, row, theorem)
        theorems = []
        for k in map(number, range(int(lower), int(upper) + 1)):
            if not (theorem := show(self, at(core, k), k)):
                return None
            theorems.append(theorem)
        return rules.row_by_row(self.context, statement, theorems)


def _uncancelled(core: Relation) -> Term | None:
    """left − right as written, less the terms that stand on both sides, if there are any."""
    left, right = Counter(summands(core.left)), Counter(summands(core.right))
    rest = add(*(left - right).elements(), *map(neg, (right - left).elements()))
    return rest if left & right else None
