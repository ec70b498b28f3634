"""The normal equations of a model that is linear in its parameters, as a system of sums."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from derive.errors import DeriveError
from derive.kernel import Context, Theorem
from derive.leastsq.problem import LeastSquares, Share
from derive.steps.arithmetic import Arithmetic, Monomial, less, replaced, shape
from derive.steps.chains import combined
from derive.terms import (
    ONE,
    Add,
    Definition,
    Div,
    Entry,
    Mean,
    Neg,
    Relation,
    Sum,
    Sym,
    Term,
    add,
    constant,
    div,
    mul,
    neg,
    number,
    summands,
)

if TYPE_CHECKING:
    from derive.leastsq.solution import Elimination

CLOSED_FORM = 3  # with more unknowns, the solution does not fit a page


@dataclass(frozen=True)
class System:
    """Σₖ unknowns[k] · matrix[j][k] = right[j], which is the fit of `target` by the columns.

    `centres` are the means that were taken off the columns, and then off the target.
    """

    problem: LeastSquares
    shares: Sequence[Share]
    target: Sequence[Term]
    centres: Sequence[Term] = ()
    means: Sequence[Definition] = ()

    @cached_property
    def unknowns(self) -> list[Term]:
        return [self.problem.arithmetic.times(s.scale, s.parameter) for s in self.shares]

    @cached_property
    def tags(self) -> "Tags":
        return Tags(self.problem)

    @cached_property
    def sums(self) -> list[Definition]:
        """Short names for the sums, where they will go into a formula: Sₓ, Sₓₓ, Sₓᵧ."""
        if len(self.shares) > CLOSED_FORM:
            return []
        problem, letter = self.problem, self.problem.letters.take("STUV")
        columns = [share.column for share in self.shares]
        order = sorted(columns, key=lambda column: len(str(column)))
        tags, named = self.tags, dict[object, tuple[str, Term]]()
        weight = tags.of(problem.weight)
        for first, second in _pairs(order, self.target):
            total = problem.total(first, second)
            if found := next((part for part in total.walk() if isinstance(part, Sum)), None):
                named.setdefault(shape(found), (weight + tags.of_product(first, second), found))
        # Three different letters print upright, like a word, and then the others have to match.
        upright = any(len(set(label)) > 2 for label, _ in named.values())
        by_length = sorted(named.values(), key=lambda pair: len(pair[0]))
        return [Definition(replace(letter, sub=sub, upright=upright), s) for sub, s in by_length]

    @cached_property
    def context(self) -> Context:
        return self.problem.context.given(*self.means, *self.sums)

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.context)

    def _named(self, *factors: Term) -> Term:
        heads = {shape(definition.body): definition.head for definition in self.sums}
        return replaced(self.problem.total(*factors), lambda term: heads.get(shape(term)))

    @cached_property
    def gram(self) -> list[list[Term]]:
        return [[self._named(a.column, b.column) for b in self.shares] for a in self.shares]

    @cached_property
    def matrix(self) -> list[list[Term]]:
        """The sums of products of columns, with the penalty on the diagonal."""
        rows = [list(row) for row in self.gram]
        for j, (pull, unknown) in enumerate(zip(self.pulls, self.unknowns, strict=True)):
            rows[j][j] = add(rows[j][j], self.arithmetic.times(div(pull, unknown)))
        return rows

    @cached_property
    def pulls(self) -> list[Term]:
        by_parameter = {s.parameter: self.problem.pull(s) for s in self.problem.shares}
        return [by_parameter[share.parameter] for share in self.shares]

    @cached_property
    def right(self) -> list[Term]:
        return [add(*(self._named(s.column, part) for part in self.target)) for s in self.shares]

    def left(self, row: Sequence[Term]) -> Term:
        return add(*map(self.arithmetic.times, self.unknowns, row))

    @cached_property
    def equations(self) -> list[Relation]:
        sides = zip(self.matrix, self.right, strict=True)
        return [Relation(self.left(row), "=", right) for row, right in sides]

    @cached_property
    def elimination(self) -> "Elimination":
        """The closed form, for two or three unknowns."""
        from derive.leastsq.solution import Elimination

        return Elimination(self)

    @property
    def solution(self) -> list[Div]:
        """For each of one or two unknowns."""
        if len(self.shares) == 1:
            return [Div(self.right[0], self.matrix[0][0])]
        return [Div(top, self.elimination.determinant.body) for top in self.elimination.numerators]

    @property
    def constant(self) -> Share:
        return next(share for share in self.problem.shares if share.column == ONE)

    @property
    def intercept(self) -> tuple[Term, Term]:
        """For a centred system: the constant term, and its value in the means and the unknowns."""
        (*centres, level), times = self.centres, self.problem.arithmetic.times
        own = times(self.constant.scale, self.constant.parameter)
        return own, add(level, *map(neg, map(times, self.unknowns, centres)))

    @cached_property
    def gradient(self) -> list[Theorem]:
        """For a raw system: each derivative of the error is a multiple of one of its equations."""
        theorems = []
        for share, row, right, pull in zip(
            self.shares, self.gram, self.right, self.pulls, strict=True
        ):
            twice = self.problem.vanishing(share)
            bracket = less(right, self.left(row))
            value = add(mul(twice, bracket), self.arithmetic.times(neg(twice), pull))
            slope = Relation(self.problem.slope(share.parameter), "=", value)
            theorems.append(combined(slope, self.context))
        return theorems


def raw_system(problem: LeastSquares) -> System:
    return System(problem, problem.shares, summands(problem.target))


def centred_system(problem: LeastSquares) -> System:
    """The system without the constant term, with each column measured from its mean."""
    varying = [share for share in problem.shares if share.column != ONE]
    if problem.model.series or not 0 < len(varying) < len(problem.shares):
        raise DeriveError(
            f"{problem.model}: centred sums need a constant term and a fixed number of others"
        )
    columns = [*(share.column for share in varying), add(*raw_system(problem).target)]
    centres: list[Term] = [Mean(problem.rows, column) for column in columns]
    means = []
    if problem.weight != ONE:
        letter = problem.letters.take("MCμ")
        for k, column in enumerate(columns):
            plain = isinstance(column, Entry) and replace(column.name, accent="bar")
            centres[k] = name = plain or replace(letter, sub=str(k + 1))
            means.append(Definition(name, Div(problem.total(column), problem.total(ONE))))
    *moved, target = (Add((c, Neg(centre))) for c, centre in zip(columns, centres, strict=True))
    shares = [replace(share, column=column) for share, column in zip(varying, moved, strict=True)]
    return System(problem, shares, [target], centres, means)


def _pairs(columns: Sequence[Term], target: Sequence[Term]) -> Iterable[tuple[Term, Term]]:
    """In the order in which a textbook lists them: Σx, Σy, Σx², Σxy."""
    every = [*columns, *target]
    return ((first, second) for j, first in enumerate(columns) for second in every[j:])


class Tags:
    """How a column shows in the name of a sum: x as x, x² as xx, x₁ as 1, and ln x as u.

    Columns that are named by words are x and y, or 1, 2… and y, as in a textbook.
    """

    def __init__(self, problem: LeastSquares) -> None:
        self.problem = problem
        self._tags: dict[object, str] = {}
        self.letters: dict[Term, Term] = {}  # the new ones, each with its column

    def of_product(self, first: Term, second: Term) -> str:
        """In the order in which the factors print: plain columns, then functions of them."""
        both = self.of(first) + self.of(second)
        plain = {tag for key, tag in self._tags.items() if isinstance(key, Entry)}
        return "".join(sorted(both, key=lambda tag: (tag not in plain, tag)))

    def of(self, column: Term) -> str:
        match column:
            case Add((plain, Neg(Mean() | Sym(accent="bar")))):
                column = plain
        _, data = Monomial.of(column).split(self.problem.is_data)
        degrees = [constant(k) if isinstance(base, Entry) else None for base, k in data.powers]
        if sum(k if k in (1, 2) else 3 for k in degrees if k != 0) > 2:
            return self._tag(data.kind, [], self.problem.arithmetic.written(data))
        return "".join(
            self._tag(
                base, [base.name.sub * base.name.sub.isdigit(), base.name.base.strip("[]")], base
            )
            * int(k or 0)
            for (base, _), k in zip(data.powers, degrees, strict=True)
            if isinstance(base, Entry)
        )

    def _tag(self, key: object, wishes: Sequence[str], column: Term) -> str:
        if key not in self._tags:
            free = [wish for wish in wishes if len(wish) == 1 and wish not in self._tags.values()]
            if not free:
                self.letters[new := self._new(column)] = column
            self._tags[key] = free[0] if free else str(new)
        return self._tags[key]

    def _new(self, column: Term) -> Term:
        problem, model = self.problem, self.problem.model
        plain: list[Term] = list(map(problem.column, model.predictors))
        if (
            column in plain
            and len(plain) in range(2, 10)
            and not any(x.sub for x in model.predictors)
        ):
            return number(plain.index(column) + 1)
        wish = "y" if model.measured in column.free else "x" * (column in plain)
        return problem.letters.take(wish + "uvzpqs")
