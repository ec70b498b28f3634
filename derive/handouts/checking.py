"""A lesson's claims before the judge of `derive verify`, and the relations in its prose."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from derive.errors import DeriveError
from derive.kernel import Context, Theorem
from derive.reading import Reading, Scope, Unreadable, read_chain, read_claim
from derive.reading.grammar.laws import Sort
from derive.reading.meaning.givens import stated
from derive.reading.names.survey import surveyed
from derive.reading.syntax.clauses import parsed
from derive.steps import Setting
from derive.terms import (
    TWO,
    ZERO,
    Apply,
    Bound,
    Call,
    Data,
    Definition,
    Derivative,
    Entry,
    Given,
    Pow,
    Relation,
    Sym,
    Term,
    latex,
    subterms,
)
from derive.terms.operators import OPERATORS

if TYPE_CHECKING:
    from derive.verifying import Verdict

_SIGN = re.compile(r"[=<>≤≥≠≈]|\\(?:[lg]eq?|neq?|approx|equiv)(?![a-zA-Z])")


class Unchecked(NamedTuple):
    """A relation that is printed without a proof."""

    place: str
    latex: str
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: not checked: {' '.join(self.latex.split())} ({self.reason})"


def givens_of(context: Context) -> tuple[Given, ...]:
    return *context.definitions, *context.data, *context.laws, *context.hypotheses


def judged(
    statement: Relation,
    givens: Sequence[Given],
    using: Sequence[Theorem] = (),
    source: str = "",
    random: Collection[Sym] = (),
) -> "Verdict":
    """With the `source` that it was read from, its other readings have their say too.

    In each of them, the names that are `random` stay so.
    """

    def others() -> Iterator[Reading]:
        with suppress(Unreadable):
            flagged = (name for name in statement.free if name.random)
            said = sorted(latex(name) for name in flagged if replace(name, random=False) in random)
            sorts = (rf"{name} \text{{ is random}}" for name in said)
            readings = read_claim(source, [*sorts, *map(latex, givens)])
            # Read with its givens, it may take more for granted: beside xᵢ > 0, x₂ has a row.
            words = "it may hold with what its givens imply: assume that too"
            yield (reread := next(readings))._replace(words=words, rivals=("refuted",))
            if subterms(Derivative, statement):  # `verify` may take an assumption for a definition
                yield reread._replace(words="an assumed equation may make a name vary: use `let`")
            yield from readings

    from derive.verifying import weigh  # a worksheet does without it

    first = Reading((statement,), tuple(givens))
    return weigh(chain([first], others() if source else ()), using)


def said_to_be_random(source: str, scope: Scope) -> list[Term]:
    """The X and the Y of "X and Y are random"."""
    scope, formulas = surveyed(scope, [parsed(source)], [])
    return [s.name for s in stated(formulas, scope)[0] if isinstance(s, Sort) and s.random]


def variations(line: Relation, context: Context) -> Iterator[Relation]:
    """What a line takes for granted in holding other names constant, which a given may not allow.

    That is the value of each total derivative, and the whole line if it has an integral or a limit.
    """
    for term in (term for side in line.terms for term in side.walk()):
        if isinstance(term, Bound):
            yield line
        elif isinstance(term, Derivative) and not term.partial:
            yield Relation(term, "=", context.unfold(term), line.rows)


def is_possible(context: Context) -> bool:
    """Whether some values meet all that is given."""
    return judged(Relation(ZERO, "=", ZERO), givens_of(context)).status == "proved"


def caller() -> str:
    """The line of the lesson's own script that is being run."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("derive.", "contextlib")
    ):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


class Formula(NamedTuple):
    """What stood between dollar signs, and the words that lead up to it."""

    source: str
    lead: str


@dataclass
class Passage:
    """The formulas that stood between dollar signs in one piece of prose.

    `advice`, such as a hint, may set an equation to be solved. Other prose has to show it.
    """

    formulas: list[Formula]
    advice: bool = False
    place: str = field(default_factory=caller)

    def unchecked(self, settings: Sequence[Setting], lasting: Context) -> Iterator[Unchecked]:
        """A relation has to hold in one of the settings, by `lasting` assumptions or its own.

        One that is false stops the lesson, unless it only names something or gives it a value.
        """
        for k, (formula, _) in enumerate(self.formulas):
            faults: list[DeriveError | str] = []
            for setting in reversed(settings) if _SIGN.search(formula) else ():
                if not (fault := self._fault(k, setting, lasting)):
                    faults.clear()
                    break
                faults.append(fault)
            if reasons := [fault for fault in faults if isinstance(fault, str)]:
                yield Unchecked(self.place, formula, reasons[0])
            elif faults:
                raise DeriveError(f"{self.place}: {faults[0]}")

    def _fault(self, k: int, setting: Setting, lasting: Context) -> DeriveError | str:
        formula, context, scope = self.formulas[k].source, setting.context, setting.scope
        try:
            claims = [link.relation for link in read_chain(formula, scope)]
        except Unreadable:
            return "it is not read as a claim"
        relations = [*self._relations(scope)]
        said = {*givens_of(lasting), *(relation for _, relation in relations)}
        givens = [g for g in givens_of(context) if g in said or _only_names(g, context)]
        for claim in claims:
            if claim in context.hypotheses and claim not in lasting.hypotheses:
                return "it is assumed in an aside"
            verdict = judged(claim, givens, (), formula * (len(claims) == 1), scope.random)
            if verdict.status == "refuted":
                if self._claims_nothing(k, claim, setting):
                    return "it is taken as a name or a value, and not as a claim"
                # As in "if x > 0, then …".
                supposed = [
                    r for j, r in relations if j < k and self._claims_nothing(j, r, setting)
                ]
                if supposed and judged(claim, [*givens, *supposed]).status != "refuted":
                    return "it rests on what its paragraph supposes"
                return DeriveError(f"{claim} is false: {verdict.reason}")
            if verdict.status != "proved":
                return verdict.reason
        return ""

    def _relations(self, scope: Scope) -> Iterator[tuple[int, Relation]]:
        """Each with the place of its formula."""
        for k, formula in enumerate(self.formulas):
            with suppress(Unreadable):
                yield from ((k, link.relation) for link in read_chain(formula.source, scope))

    def _is_posed(self, k: int, claim: Relation, scope: Scope) -> bool:
        """Whether its cue sets or supposes it, or the text goes on to a value that solves it."""
        from derive.documents.prose.cues import CONDITIONS, Lead, cues

        if self.advice or cues().lead(self.formulas[k].lead) in (*CONDITIONS, Lead.MENTIONS):
            return True
        values = (r for j, r in self._relations(scope) if j > k and r.left in claim.free)
        return any(judged(claim, [value]).status == "proved" for value in values)

    def _claims_nothing(self, k: int, claim: Relation, setting: Setting) -> bool:
        """It gives something open a value, or says what a new letter is, and could be so."""
        context = setting.context
        sides = claim.left, claim.right
        subject, value = sides if claim.left.free else sides[::-1]
        if not subject.free or _is_known(subject, context):
            return False
        name = subject.name if isinstance(subject, Entry | Apply) else next(iter(subject.free))
        alone = _is_name(subject) or len(subject.free) == 1
        valued = not value.free and (_is_name(subject) or self._is_posed(k, claim, setting.scope))
        named = alone and bool(value.free) and name not in value.free | context.names
        advised = self.advice and _is_name(subject)
        return (valued or named or advised) and is_possible(context.given(claim))


def _only_names(given: Given, context: Context) -> bool:
    """Whether it is data or a name for something. `b = 0` is rather an assumption."""
    return isinstance(given, Data) or (
        isinstance(given, Definition) and bool(given.body.free or context.data)
    )


def _is_name(term: Term) -> bool:
    """Such as λ, R², yᵢ, f(x) or E[u]."""
    if isinstance(term, Pow) and term.exponent == TWO:
        return isinstance(term.base, Sym)
    if isinstance(term, Call) and OPERATORS[term.name].topic == "chance":
        return all(map(_is_name, term.args))
    return isinstance(term, Sym | Entry | Apply)


def _is_known(term: Term, context: Context) -> bool:
    """Whether it is a name that has been defined, given data, or put in an equation."""
    tied = (h.free for h in context.hypotheses if h.op == "=")
    known = {*context.meaning.definitions, *(column.name for column in context.data)}.union(*tied)
    return _is_name(term) and not (term.free - context.counts).isdisjoint(known)
