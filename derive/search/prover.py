"""The search for a proof in one context: what is known there, and the move to a single row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from derive.kernel import Context, Rejected, Theorem, rules
from derive.kernel.algebra import difference
from derive.kernel.meaning import at
from derive.kernel.ring import Form
from derive.search.bounds import Bound
from derive.search.cases import OPS, by_cases, by_exclusion
from derive.search.equations import Equations
from derive.search.expectations import moment_bounds
from derive.search.ideal import is_open, within
from derive.search.induction import by_induction
from derive.search.inequalities import Inequalities
from derive.search.matrices import by_cancelling, by_determinants, by_minors, by_squaring
from derive.search.samples import Samples
from derive.search.ways import (
    Goal,
    by_certificate,
    by_exponents,
    by_inspection,
    by_inverting,
    by_radicands,
    by_rewriting,
    by_signs,
    by_simplifying,
    by_values,
)
from derive.terms import (
    ONE,
    ZERO,
    Binder,
    Neg,
    Op,
    Range,
    Relation,
    Sum,
    Term,
    fresh,
    number,
    subterms,
)
from derive.terms.chance import is_random

QUICK = by_inspection, by_simplifying, by_radicands
SLOW = (
    by_exponents,
    by_squaring,
    by_minors,
    by_determinants,
    by_values,
    by_signs,
    by_inverting,
    by_certificate,
    by_rewriting,
    by_induction,
    by_cases,
    by_exclusion,
)
FEW_ROWS = 12
RowProof = Callable[["Prover", Relation, Term], Theorem | None]


class Prover:
    """`subjects` are the core terms of the problem, and `samples` are points in the context.

    With `lemmas_only`, the context's own equations are left unused.
    """

    def __init__(
        self,
        context: Context,
        lemmas: Iterable[Theorem] = (),
        subjects: Sequence[Term] = (),
        samples: Samples | None = None,
        lemmas_only: bool = False,
    ) -> None:
        self.context, self.algebra = context, context.algebra
        self.subjects, self.samples = subjects, samples or Samples()
        self.equations, self.inequalities = Equations(self), Inequalities(self)
        self._lemmas, self._lemmas_only = list(lemmas), lemmas_only
        self._facts = () if lemmas_only else context.facts
        self._moment_bounds: dict[tuple[bool, int], list[Bound]] = {}
        self._instances: set[tuple[Theorem, Form]] = set()

    # What is known

    @property
    def has_equations(self) -> bool:
        statements = (*self._facts, *(theorem.statement for theorem in self._lemmas))
        return any(statement.op == "=" for statement in statements)

    @cached_property
    def _theorems(self) -> list[Theorem]:
        context = self.context
        known = [rules.assumption(context, fact) for fact in self._facts]
        return known + [rules.restate(context, context.use(t), t) for t in self._lemmas]

    def known(self, *ops: Op, rows: bool = False) -> list[Theorem]:
        """The theorems at hand, in core terms: those about every row, or the others."""
        return [
            t for t in self._theorems if t.statement.op in ops and bool(t.statement.rows) == rows
        ]

    def assume(self, theorem: Theorem | None) -> None:
        if theorem:
            core = self.context.use(theorem)
            same = core == theorem.statement
            self._theorems.append(theorem if same else rules.restate(self.context, core, theorem))
            self._lemmas.append(theorem)

    def instantiate(self, forms: Iterable[Form]) -> list[Term]:
        """Apply what holds for every row to the rows that these forms mention, and list them."""
        entries = (atom for form in forms for atom in within(form) if atom.kind == "entry")
        fixed = [self.algebra.form(row.index) for row in self.context.rows]
        rows = dict.fromkeys([*fixed, *(row for atom in entries for row in atom.args)])
        plain = [row for row in rows if is_open(row.free)]
        for theorem in self._theorems:  # the list grows as it goes
            if theorem.statement.rows and theorem.statement.op != "≠":
                for row in [*plain, *self._own_rows(theorem.statement, alone=not plain)]:
                    if (theorem, row) not in self._instances:
                        self._instances.add((theorem, row))
                        with suppress(Rejected):
                            self._theorems.append(rules.instance(self.context, theorem, row.term))
        return [row.term for row in plain]

    def _own_rows(self, statement: Relation, alone: bool) -> list[Form]:
        """Each row of a short range of numbers, or the first if no other row says as much."""
        over = statement.rows[0]
        first, last = self.algebra.form(over.lower), self.algebra.form(over.upper)
        if (more := (last - first).value) is not None and more < FEW_ROWS:
            return [first + k for k in range(int(more) + 1)]
        return [first] if statement.op == "=" or alone else []

    def units(self) -> list[Form]:
        """The polynomials that are assumed not to vanish."""
        gaps = (self.gap(theorem.statement) for theorem in self.known("≠", "<", ">"))
        return list(dict.fromkeys(p for gap in gaps for p, _ in gap.factors[1]))

    @cached_property
    def written_sums(self) -> list[Sum]:
        """The problem's sums as they were written, before linearity took them apart."""
        terms = [*self.subjects, *(difference(f) for f in self.context.facts if not f.rows)]
        names = frozenset().union(*(term.free for term in terms))
        return [s for s in subterms(Sum, *terms) if s.free <= names and self.algebra.is_defined(s)]

    def moment_bounds(self, goal: Form) -> list[Bound]:
        """Those that come from expectations. None is about a single outcome."""
        if not any(
            name.random for term in (*self.subjects, *self.context.names) for name in term.free
        ):
            return []
        if (key := (is_random(goal.term), self.algebra.version)) not in self._moment_bounds:
            self._moment_bounds[key] = []  # their own proofs do without them
            self._moment_bounds[key] = list(moment_bounds(self, goal))
        return self._moment_bounds[key]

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
            found = by_cancelling(self, statement, depth)
            return found or self.every_row(statement, lambda inner, one, _: inner.show(one, depth))
        goal = Goal(self, statement, core, depth)
        for way in QUICK + SLOW if depth else QUICK:
            with suppress(Rejected):
                if theorem := way(goal):
                    return theorem
        return None

    def fact(self, name: str, term: Term, depth: int = 3) -> Theorem | None:
        """One of the kernel's facts about functions, if its premises can be shown."""
        needed, conclusion = rules.FACTS[name](term)
        for condition in self.context.conditions_of(conclusion):
            if lemma := self.show(condition, 1):
                self.context.learn(lemma)
        premises = [self.show(premise, depth) for premise in needed]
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

    # Other contexts

    def within(self, context: Context, samples: Samples) -> Prover:
        """The prover for a context that has been made from this one."""
        return Prover(context, self._lemmas, self.subjects, samples, self._lemmas_only)

    def fixing(self, over: Range, *terms: Term) -> tuple[Prover, Range]:
        """The prover for an arbitrary row, in a letter that these terms do not use."""
        used = self.context.names.union(*(t.free for t in (*terms, *self.subjects)))
        used = used.union(*(t.statement.free for t in self._lemmas))
        used = used.union(binder.over.index for binder in subterms(Binder, *terms))
        row = replace(over, index=fresh(used))
        return self.within(self.context.fixing(row), self.samples.over(row)), row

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

    def add_up(self, total: Sum, show: RowProof) -> Theorem | None:
        """That a sum is not negative, from a way to show it of one term."""
        each = self.every_row(Relation(total.body, "≥", ZERO, (total.over,)), show)
        return each and rules.add_rows(self.context, each)
