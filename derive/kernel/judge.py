"""The judge of points: witnesses that a context can be met, and counterexamples in it.

>>> from derive.reading import read_relation
>>> claim = read_relation("(a + 1)^2 = a^2 + 1")
>>> found = counterexample(Context(), claim, {Sym("a"): number(2)})
>>> found.left, found.right
(9, 5)
>>> counterexample(Context(), claim, {Sym("a"): number(0)})
Traceback (most recent call last):
derive.errors.Rejected: the statement does not fail at the point
"""

from collections.abc import Callable
from dataclasses import InitVar, dataclass, replace
from functools import partial
from types import MappingProxyType

from derive.kernel.algebra import Algebra, difference
from derive.kernel.context import SEAL, Context, Theorem
from derive.kernel.domain import Domain, is_whole
from derive.kernel.evaluation import (
    ANY,
    Closed,
    Evaluator,
    Point,
    Rows,
    Signs,
    Value,
    name_of,
    signs,
)
from derive.kernel.limits import Rejected
from derive.kernel.meaning import Meaning
from derive.kernel.outcomes import OUTCOME, OUTCOMES
from derive.kernel.signs import ALLOWED, NULL
from derive.kernel.spaces import SQUARED, TIED, space
from derive.kernel.unknowns import require_formula
from derive.terms import (
    Apply,
    Binder,
    Bound,
    Extremum,
    Mul,
    Pow,
    Relation,
    Sym,
    Term,
    call,
    constant,
    number,
    rewrite,
    substitute,
)

REWRITING = {"assumption", "restate", "combine", "cancel", "generalise", "row by row", "monotone"}

# Asked for the value of an integral, a series, a limit or an extreme that has no names in it.
Solver = Callable[[Bound], Theorem | None]


@dataclass(frozen=True)
class Witness:
    """A point at which every hypothesis and condition of a context holds."""

    point: Point
    context: Context
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise Rejected("only the kernel's judge passes points")

    def meets(self, context: Context) -> bool:
        """Whether the point was passed for all that this context assumes."""
        return self.context.includes(context)


@dataclass(frozen=True)
class Counterexample(Witness):
    """A witness at which a statement is defined and false, at these rows and with these sides."""

    statement: Relation
    rows: Rows
    left: Value
    right: Value

    def refutes(self, statement: Relation, context: Context) -> bool:
        return self.statement == statement and self.meets(context)


class _Trial:
    """One point, tried against one context."""

    def __init__(self, context: Context, point: Point, solve: Solver | None) -> None:
        if context.rows or context.rewrites:
            raise Rejected("points are judged outside proofs")
        if any(isinstance(cell, Bound) for cell in point):
            raise Rejected("an integral or the like has no value of its own")
        if any(name_of(cell) in context.meaning.definitions for cell in point):
            raise Rejected("a defined name has no value of its own")
        self.space = space(context, TIED in point) if OUTCOMES in point or context.laws else None
        context, plain = self.space.plain if self.space else context, Meaning()
        self.point = {cell: plain.unfold(value) for cell, value in point.items()} | context.values
        self.evaluator = Evaluator(self.point, solve and proved_values(context, solve))
        for cell, value in point.items():
            if isinstance(cell, Apply):
                require_formula(cell, self.point[cell])
                if cell.name in point:
                    raise Rejected(f"{cell.name} is both a function and a number")
            elif value.free:
                raise Rejected("a value has to be a number")
            if constant(value) is None:
                for condition in Domain(plain).conditions(value, frozenset()):
                    self.require(plain.relation(condition))
        if any(self.evaluator.whole(count, {}) < 1 for count in context.counts):
            raise Rejected("a count is a positive integer")
        for fact in context.facts:
            self.require(fact)
        if self.space:
            self.space.require_independence(self.evaluator)

    @property
    def values(self) -> Point:
        return MappingProxyType(self.point | self.evaluator.found)

    def require(self, fact: Relation) -> None:
        for rows in self.evaluator.each(fact.rows, {}):
            if not self.signs(difference(fact), rows) <= ALLOWED[fact.op]:
                raise Rejected("a given does not hold at the point")

    def signs(self, term: Term, rows: Rows) -> Signs:
        """A ball cannot show that a value is zero, but a normal form can."""
        found = signs(self.evaluator.value(term, rows))
        if found == ANY:
            closed = substitute(term, {index: number(k) for index, k in rows.items()})
            return ANY if Algebra(values=self.values).form(closed) else NULL
        return found


def proved_values(context: Context, solve: Solver) -> Closed:
    """Each value comes from a theorem that assumes nothing, not even that the term exists."""

    def closed(term: Bound, pinned: Callable[[Bound], Bound]) -> Term | None:
        if isinstance(term, Extremum):  # a real power keeps its domain when the exponent is 2
            indices = (part.over.index for part in term.walk() if isinstance(part, Binder))
            keep = partial(_by_logarithm, context.counts.union(indices))
            term = replace(term, inner=tuple(rewrite(part, keep) for part in term.inner))
        if (theorem := solve(term := pinned(term))) is None:
            return None
        core = Context().use(theorem)
        value, is_plain = core.right, not any(isinstance(t, Bound) for t in core.right.walk())
        if core != Relation(Meaning().unfold(term), "=", value) or value.free or not is_plain:
            raise Rejected(f"{theorem} gives no value to {term}")
        return value

    return closed


def _by_logarithm(whole: frozenset[Term], term: Term) -> Term:
    if isinstance(term, Pow) and term.exponent.free and not is_whole(term.exponent, whole):
        return call("exp", Mul((term.exponent, call("ln", term.base))))
    return term


def to_be_met(theorem: Theorem, context: Context) -> Context:
    """What a point has to meet, for the theorem not to be vacuous.

    An equation that only rewrites an integral or the like draws nothing from its existence, and
    gives it no value. It is then enough that the rest can be met.
    """
    if (rest := context.granting()) is context or context.use(theorem).op != "=":
        return context
    formal = (s.rule in REWRITING and not s.context.knows_of_bounds for s in theorem.steps())
    return rest if all(formal) else context


def witness(context: Context, point: Point, solve: Solver | None = None) -> Witness:
    return Witness(_Trial(context, point, solve).values, context, SEAL)


def counterexample(
    context: Context, statement: Relation, point: Point, solve: Solver | None = None
) -> Counterexample:
    trial = _Trial(context.about(statement), point, solve)
    core = context.meaning.relation(statement)
    sides = context.meaning.relation(replace(statement, op="=")) if statement.op == "≈" else core
    if trial.space:
        core, sides = trial.space.relation(core), trial.space.relation(sides)
    for rows in trial.evaluator.each(core.rows, {}):
        if not trial.signs(difference(core), rows) & ALLOWED[core.op]:
            left, right = (trial.evaluator.value(side, rows) for side in (sides.left, sides.right))
            added = {index: rows.pop(index) for index in (OUTCOME, SQUARED) if index in rows}
            letters = [row.index for row in statement.rows]
            letters += (Sym("entry", str(k)) for k in range(len(letters), len(rows)))
            shown = added | dict(zip(letters, rows.values(), strict=False))
            return Counterexample(trial.values, context, SEAL, statement, shown, left, right)
    raise Rejected("the statement does not fail at the point")
