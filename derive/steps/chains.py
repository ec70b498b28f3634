"""Apply rules in turn, and have each line proved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.kernel import Context, Exhausted, Rejected, Theorem, budget, difference
from derive.kernel.rules import combine
from derive.reading import Scope, read_relation, read_term
from derive.search import follows, prove
from derive.steps.arithmetic import Arithmetic
from derive.terms import ONE, ZERO, Add, Op, Range, Relation, Sym, Term
from derive.terms.sorts import shape as dimensions

Line = Term | Relation

_QUICK = 200_000  # units of work


class WrongStep(DeriveError):
    """A line that does not follow. The message says which, and gives a counterexample."""


@dataclass(frozen=True)
class Setting:
    """What is given, and what the letters mean."""

    context: Context = field(default_factory=Context)
    scope: Scope = field(default_factory=Scope)

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.context)

    def without_equations(self) -> Context:
        """The context in which an identity is checked: its hypotheses are only signs."""
        signs = [fact for fact in self.context.hypotheses if fact.op != "="]
        return Context([*self.context.definitions, *self.context.data, *self.context.laws, *signs])

    def term(self, source: str | Term | int) -> Term:
        if isinstance(source, Term):
            return source
        typed = str(source) if isinstance(source, int | float) else as_latex(source)
        term = read_term(typed, self.scope)
        self.check_random(name for name in term.free if name.random)
        return term

    def relation(self, source: str | Relation) -> Relation:
        if isinstance(source, Relation):
            return source
        relation = read_relation(as_latex(source), self.scope)
        self.check_random(name for name in relation.free if name.random)
        return relation

    def check_random(self, names: Iterable[Sym]) -> None:
        """What was given of a name as a fixed one says nothing of it as a random one."""
        fixed = {replace(name, random=False) for name in names}
        if used := fixed & self.context.names - self.scope.random:
            raise DeriveError(f"say that {min(used, key=str)} is random before it is used")


@dataclass(frozen=True)
class Move:
    """A proposed line. Its `reason` has a `{}` for each of the `items`, and a list is one item.

    A term stands in the relation `op` to the line before. `needs` are conditions for the move.
    A `key` line is one that even a summary keeps. A relation may be the last times a `factor`.
    """

    line: Line
    reason: str = ""
    items: Sequence[object] = ()
    using: Sequence[Theorem] = ()
    needs: Sequence[Relation] = ()
    op: Op = "="
    key: bool = False
    factor: Term = ONE


Rule = Callable[[Line, Setting], Move]


@dataclass(frozen=True)
class Link:
    theorem: Theorem
    move: Move


def chain(
    start: Term, rules: Iterable[Rule], setting: Setting, rows: tuple[Range, ...] = ()
) -> list[Link]:
    """The links of `start = … = …`. A rule that changes nothing gives none."""
    links: list[Link] = []
    context, line = setting.context.about(Relation(start, "=", start, rows)), start
    for number, rule in enumerate(rules, 1):
        with blaming("step {}, after {}", number, line):
            move = _applied(rule, line, Setting(context, setting.scope))
            if not isinstance(move.line, Term):
                raise DeriveError(f"a chain goes on with a term, not with {move.line}")
            if move.line != line:
                links.append(_link(Relation(line, move.op, move.line, rows), move, context))
                line = move.line
    return links


def deduce(start: Theorem, rules: Iterable[Rule], setting: Setting) -> list[Link]:
    """The relations that follow from a theorem, one from another."""
    links: list[Link] = []
    context, last = setting.context.about(start.statement), start
    for number, rule in enumerate(rules, 1):
        with blaming("step {}, after {}", number, last):
            move = _applied(rule, last.statement, Setting(context, setting.scope))
            if not isinstance(move.line, Relation):
                raise DeriveError(f"a deduction goes on with a relation, not with {move.line}")
            if move.line != last.statement:
                links.append(_link(move.line, move, context, last))
                last = links[-1].theorem
    return links


def ends(links: Sequence[Link]) -> Theorem:
    """The first term of a chain against its last: a = b ≤ c < d gives a < d."""
    first, last = links[0].theorem, links[-1].theorem
    ops: list[Op] = [
        link.theorem.statement.op for link in links if link.theorem.statement.op != "="
    ]
    if len(ops) > 1 and not ({*ops} <= {"<", "≤"} or {*ops} <= {">", "≥"}):
        raise WrongStep(f"a chain with {' and '.join(ops)} says nothing about its two ends")
    ops.sort(key=lambda op: op not in "<>")
    op = ops[0] if ops else "="
    whole = Relation(first.statement.left, op, last.statement.right, last.statement.rows)
    theorems = [link.theorem for link in links]
    if whole.rows or op == "≈" or dimensions(whole.left):
        return prove(whole, last.context, theorems)
    # The differences of the links add up to the difference of the ends.
    equal = [(ONE, theorem) for theorem in theorems if theorem.statement.op == "="]
    unequal = [theorem for theorem in theorems if theorem.statement.op != "="]
    rest = Add((ZERO, ZERO, *(difference(theorem.statement) for theorem in unequal)))
    return combine(last.context, whole, equal, rest, unequal)


@contextmanager
def blaming(place: str, *items: object) -> Iterator[None]:
    """Put the place, with an item for each `{}`, in front of whatever goes wrong."""
    try:
        yield
    except DeriveError as error:
        raise WrongStep(f"{place.format(*items)}: {error}") from error


def require_conditions(
    statement: Relation, context: Context, using: Sequence[Theorem], more: Sequence[Relation] = ()
) -> None:
    """A proof takes for granted that its statement is defined. A lesson has to have said so."""
    if more or len(context.about(statement).conditions) > len(context.conditions):
        for condition in (*more, *context.conditions_of(statement)):
            if not follows(condition, context, using):
                raise DeriveError(f"{statement} needs {condition}: assume that first")


def _applied(rule: Rule, line: Line, setting: Setting) -> Move:
    if not (callable(rule) and isinstance(move := rule(line, setting), Move)):
        raise DeriveError(f"{getattr(rule, '__name__', rule)!r} is not a rule, or lacks its (…)")
    return move


def _link(statement: Relation, move: Move, context: Context, *before: Theorem) -> Link:
    using = [*before, *move.using]
    if move.needs or context.about(statement) is not context:
        require_conditions(statement, context, using, move.needs)
    if move.using:
        return Link(prove(statement, context, using), move)
    return Link(combined(statement, context, *((move.factor, t) for t in before)), move)


def combined(statement: Relation, context: Context, *multiples: tuple[Term, Theorem]) -> Theorem:
    """Most lines are a known combination of others, which the kernel sees without any search."""
    if statement.op == "=" and not statement.rows:
        with suppress(Rejected, Exhausted), budget(_QUICK):
            return combine(context.about(statement), statement, multiples)
    return prove(statement, context, [theorem for _, theorem in multiples])
