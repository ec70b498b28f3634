"""Lessons: prose and derivations, each line proved as it is written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, cast, overload

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.handouts.checking import givens_of, is_possible, judged, said_to_be_random, variations
from derive.handouts.document import (
    Assume,
    Block,
    Chain,
    Deduction,
    Detail,
    Inline,
    Let,
    Paragraph,
    Result,
    Step,
    theorems_of,
)
from derive.handouts.narrative import Narrative, Words
from derive.handouts.written import Written
from derive.kernel import Theorem
from derive.kernel.rules import assumption, restate
from derive.reading import Unreadable, as_definition, read_givens, relate, survey
from derive.search import follows, prove
from derive.steps import Link, Rule, Setting, chain, deduce, rules
from derive.steps.arithmetic import shape
from derive.steps.chains import WrongStep, blaming, ends, require_conditions
from derive.steps.matrices import has_matrices
from derive.steps.routes import route
from derive.terms import (
    ONE,
    Data,
    Declaration,
    Definition,
    Entry,
    Given,
    Matrix,
    Range,
    Relation,
    Statement,
    Sym,
    Term,
    latex,
    number,
    subterms,
)


class Lesson(Narrative):
    """A handout in the making. Wherever LaTeX is taken, so is SymPy, or a ready term.

    In prose, `$…$` is mathematics, and each `{}` stands for one of the items that follow. A
    theorem or definition on display is cited by its number.

    >>> lesson = Lesson("Squares")
    >>> print(lesson.chain("(a + b)^2", rules.expand))
    (a + b)² = a² + 2 a b + b²
    """

    def say(self, text: str, *items: object) -> None:
        """A paragraph. Each relation between dollar signs is checked."""
        words = self.words(text, *items)
        unchecked = {entry.latex for entry in self._check(self._passage(words))}

        def proved(word: Inline) -> Inline:
            if isinstance(word, Theorem):
                return self._restated(word)
            typed = self._typed.get(id(word))
            claimed = typed and isinstance(word, Relation) and typed[1] not in unchecked
            return self._proved(word) if claimed and isinstance(word, Relation) else word

        self._blocks.append(Paragraph(tuple(map(proved, words))))

    def add(self, *blocks: Block) -> None:
        """Ready blocks, such as tables and figures."""
        for theorem in (t for block in blocks for t in theorems_of(block) if t in self._places):
            self._restated(theorem)
        super().add(*blocks)

    # Givens

    def let(self, *definitions: str | Definition | Declaration) -> Definition | Data | Declaration:
        r"""Names, as in `S_x = \sum x_i`; data, as in `x = (1, 2, 3)`; or shapes of matrices."""
        shown: list[Definition | Data | Declaration] = []
        for source in definitions:
            if declared := self._declared(source):
                self._declare(declared)
                shown += declared
                continue
            givens = self._defined(source)
            self._require_possible(givens)
            self._give(*givens)
            shown += [given for given in givens[:1] if isinstance(given, Definition | Data)]
        self._display(Let(shown), *shown)
        return shown[0]

    @overload
    def assume(self, relation: str | Given, /) -> Theorem: ...
    @overload
    def assume(
        self, first: str | Given, second: str | Given, /, *more: str | Given
    ) -> tuple[Theorem, ...]: ...
    def assume(self, *relations: str | Given) -> Theorem | tuple[Theorem, ...]:
        """Take these as true from here on. They have to be met by some values.

        A law, independence or "X is random" can be cited like the theorems for the relations.
        """
        stated = [given for source in relations for given in self._stated(source)]
        givens = [given for given in stated if not isinstance(given, Written)]
        self._require_possible(givens)
        self._give(*givens)
        theorems: Any = tuple(
            assumption(self.context, given) if isinstance(given, Relation) else given
            for given in stated
        )
        self._display(Assume(stated), *theorems)
        return cast("Theorem | tuple[Theorem, ...]", theorems if theorems[1:] else theorems[0])

    def require(self, conditions: Iterable[Relation], text: str) -> None:
        """Assume those that follow from nothing before them, with this text, if there are any."""
        context, needed = self._setting.without_equations(), []
        for condition in conditions:
            if not follows(condition, context):
                needed.append(condition)
                context = context.given(condition)
        if needed:
            self.say(text)
            self.assume(*needed)

    @contextmanager
    def aside(self, afresh: bool = False) -> Iterator[None]:
        """What is defined or assumed inside ends here. `afresh` sets aside earlier equations."""
        before = self._setting
        if afresh:
            self._setting = replace(before, context=before.without_equations())
        yield
        self._setting = before

    # Derivations

    def chain(
        self,
        start: str | Term,
        *steps: Rule,
        expect: str | Term | None = None,
        box: bool = False,
        brief: bool = False,
        rows: tuple[Range, ...] = (),
    ) -> Theorem:
        """`start = … = …`, a line a rule. `brief` leaves the middle lines to the full edition.

        With `expect`, the routine steps that lead on to it are filled in, so no rule is needed.
        """
        term = self._setting.term(start)
        if not isinstance(start, Term):
            rows = relate(term, "=", term, self._setting.scope).rows
        with blaming("the chain from {}", term):
            links = chain(term, steps, self._setting, rows)
            if expect is not None:
                last = links[-1].theorem.statement.right if links else term
                wanted = self._setting.term(expect)
                if links:
                    self._compare(last, wanted, rows)
                links += self._finish(last, wanted, rows)
                links = links or chain(term, [rules.to(wanted, "")], self._setting, rows)
            if not links:
                raise DeriveError("no rule changes it")
            theorem = self._judged(ends(links))
        self._lead_on()
        self._display(Chain(self._steps(links, brief), boxed=box), theorem)
        if provided := self._unsaid(Relation(term, "=", term, rows)):
            self.say("This holds provided that {}.", provided)
        return theorem

    def deduce(
        self,
        start: str | Relation | Theorem,
        *steps: Rule,
        because: str | Words = "",
        using: Theorem | Sequence[Theorem] = (),
        expect: str | Relation | None = None,
        box: bool = False,
        brief: bool = False,
    ) -> Theorem:
        """A relation a line, from a theorem, or from a relation that follows `because` of this."""
        reason = self._prose(because)
        self._check(self._passage(reason))
        goes_on = not reason and self._stands_above(start)
        if not isinstance(start, Theorem):
            start = self._proved(start, using)
        elif start in self._places and not (reason or goes_on):
            reason = self.words("from {}", start)
        self._restated(start)
        with blaming("the deduction from {}", start):
            links = deduce(start, steps, self._setting)
            theorem = self._judged(links[-1].theorem if links else start)
            if expect is not None:
                last, wanted = theorem.statement, self._setting.relation(expect)
                if last.op != wanted.op:
                    raise DeriveError(f"it ends in {last}, but {wanted} was expected")
                self._compare(last.left, wanted.left, last.rows)
                self._compare(last.right, wanted.right, last.rows)
        self._require_constancy([start] * bool(links))
        lines = [] if goes_on and links else [Step(start, reason, Detail.KEY)]
        lines += self._steps(links, brief)
        if not goes_on:
            self._lead_on()
        self._display(Deduction(lines, boxed=box), theorem)
        return theorem

    def show(
        self,
        *claims: str | Relation | Theorem,
        using: Theorem | Sequence[Theorem] = (),
        box: bool = True,
    ) -> Theorem:
        """Results on display, proved from the givens and `using`. Returns the first."""
        theorems = [
            self._restated(c) if isinstance(c, Theorem) else self._proved(c, using) for c in claims
        ]
        self._lead_on()
        self._display(Result(theorems, boxed=box), *theorems)
        return theorems[0]

    def refute(self, claim: str | Relation) -> None:
        """Say that a claim is false, with values that meet the givens and on which it fails."""
        statement = self._setting.relation(claim)
        source = claim if isinstance(claim, str) else ""
        verdict = judged(statement, givens_of(self.context), (), source, self._setting.scope.random)
        if not (found := verdict.failure):
            reason = f": {verdict.reason}" * bool(verdict.reason)
            raise DeriveError(f"no counterexample was found to {statement}{reason}")
        point: list[Relation] = []
        for cell, value in found.point.items():
            name = Entry(cell[0], tuple(map(number, cell[1]))) if isinstance(cell, tuple) else cell
            point.append(Relation(name, "=", value))
        if any(name.random for name in statement.free) or has_matrices(statement):
            self.say("The claim {} is false {}.", statement, verdict.reason)
        else:
            self.say("The claim {} is false: try {}.", statement, point or "working it out")

    def _lead_on(self) -> None:
        """Straight after givens on display, what follows from them would pass for one more."""
        if self._blocks and isinstance(self._blocks[-1], Assume | Let):
            self.say("Then")

    def _stands_above(self, start: object) -> bool:
        """Whether it is all of the last display, so that a deduction need not repeat it."""
        match self._blocks[-1:]:
            case [Assume([relation])] if isinstance(start, Theorem):
                return relation == start.statement
            case [Result([theorem])]:
                return theorem is start
        return False

    def _stated(self, source: str | Given) -> Sequence[Given | Written]:
        if isinstance(source, Statement):
            return [source]
        try:
            return [self._setting.relation(source)]
        except Unreadable:  # it may be a law, or words such as "A is symmetric"
            givens = read_givens([source := as_latex(source)], self._setting.scope)
            if any(isinstance(given, Definition | Data) for given in givens):
                raise
        stated = [*map(self._random, said_to_be_random(source, self._setting.scope)), *givens]
        if not stated:
            raise DeriveError(
                f"${source}$ gives no relation or law to assume. A name is fixed unless it is "
                "said to be random, or has a law or a moment"
            )
        return stated

    def _random(self, subject: Term) -> Written:
        """From here on its name is random."""
        scope = self._setting.scope
        name = subject.name if isinstance(subject, Entry) else subject
        self._setting.check_random(name.free)
        scope = replace(scope, random=scope.random | name.free).with_habits({"chance": True})
        self._setting = replace(self._setting, scope=scope)
        return Written(rf"{latex(subject)} \text{{ is random}}")

    def _declared(self, source: object) -> list[Declaration]:
        if not (isinstance(source, str) and re.search(r"\\in\b|∈", source)):
            return [source] if isinstance(source, Declaration) else []
        before = self._setting.scope
        shapes = survey([source], before).shapes
        return [shape for head, shape in shapes.items() if before.shapes.get(head) != shape]

    def _declare(self, shapes: Sequence[Declaration]) -> None:
        """What has been given of a name as a number would not be about the matrix."""
        scope, names = self._setting.scope, self.context.names
        for new in shapes:
            if new.sizes and new.head in names and new.head not in scope.arrays:
                raise DeriveError(f"declare {new.head} before it is used: so far it is a number")
            for old in subterms(Matrix, *givens_of(self.context)):
                if old.head == new.head and {*new.sizes, ONE} != {old.rows, old.columns, ONE}:
                    raise DeriveError(f"declare {new.head} before it is used with another shape")
        self._setting = replace(self._setting, scope=scope.after(*shapes))

    def _defined(self, source: Any) -> Sequence[Given]:
        if isinstance(source, Definition):
            return [source]
        if definition := as_definition(source := as_latex(source), self._setting.scope):
            return [definition]
        givens = read_givens([source], self._setting.scope)
        if not any(isinstance(given, Data) for given in givens):
            raise DeriveError(f"{source} defines no new name: to take it as true, use `assume`")
        return sorted(givens, key=lambda given: not isinstance(given, Data))

    def _give(self, *givens: Given) -> None:
        scope = self._setting.scope.after(*givens)
        heads = (given.head for given in givens if isinstance(given, Definition))
        # Beside matrices, a capital would be taken for one more.
        numbers = [Declaration(head) for head in heads if isinstance(head, Sym) and scope.arrays]
        self._setting = Setting(self.context.given(*givens), scope.after(*numbers))

    def _proved(self, claim: str | Relation, using: Theorem | Sequence[Theorem] = ()) -> Theorem:
        statement = self._setting.relation(claim)
        cited = [using] if isinstance(using, Theorem) else using
        require_conditions(statement, self.context, cited)
        source = claim if isinstance(claim, str) else ""
        return self._judged(prove(statement, self.context, cited), source)

    def _restated(self, theorem: Theorem) -> Theorem:
        """An earlier theorem, if all that it rests on is still in force."""
        with blaming("{} was proved under other givens", theorem):
            restate(self.context.about(theorem.statement), theorem.statement, theorem)
        return theorem

    def _judged(self, theorem: Theorem, source: str = "") -> Theorem:
        """The theorem, if `derive verify` too would call it proved: not vacuous, nor in doubt."""
        givens, random = givens_of(self.context), self._setting.scope.random
        verdict = judged(theorem.statement, givens, [theorem], source, random)
        if verdict.status != "proved":
            raise DeriveError(f"cannot prove {theorem}: {verdict.reason}")
        return theorem

    def _require_constancy(self, lines: Iterable[Theorem]) -> None:
        for line in lines:
            for claim in dict.fromkeys(variations(line.statement, self.context)):
                verdict = judged(claim, givens_of(self.context), [line], latex(claim))
                if verdict.status != "proved":
                    raise DeriveError(f"cannot work with {line}: {verdict.reason}")

    def _unsaid(self, start: Relation) -> list[Relation]:
        """What the start of a chain needs in order to have a value, and has not been assumed."""
        return [c for c in self.context.conditions_of(start) if not follows(c, self.context)]

    def _require_possible(self, givens: Sequence[Given]) -> None:
        if not is_possible(self.context.given(*givens)):
            raise DeriveError(
                f"no values were found with {' and '.join(map(str, givens))}: it may contradict "
                "what is assumed already. A passing assumption belongs in `with lesson.aside():`"
            )

    def _compare(self, found: Term, wanted: Term, rows: tuple[Range, ...]) -> None:
        """Under an equation, different ends can be equal, so none may help the comparison."""
        if shape(found) != shape(wanted):
            with blaming("it ends in {}, but {} was expected", found, wanted):
                prove(Relation(found, "=", wanted, rows), self._setting.without_equations())

    def _finish(self, last: Term, wanted: Term, rows: tuple[Range, ...]) -> list[Link]:
        """The routine steps that lead to the expected way of writing a result, if they do."""
        if shape(last) != shape(wanted) and (steps := route(last, wanted, self._setting)):
            with suppress(WrongStep):
                return chain(last, steps, self._setting, rows)
        return []

    def _steps(self, links: Sequence[Link], brief: bool) -> list[Step]:
        self._require_constancy(link.theorem for link in links)
        steps = [
            Step(link.theorem, self.words(link.move.reason, *link.move.items),
                 Detail.FULL if brief else Detail.KEY if link.move.key else Detail.NORMAL)
            for link in links
        ]  # fmt: skip
        self._check(self._passage(*(step.reason for step in steps)))
        return steps


class Sheet(Lesson):
    """A worksheet. The kernel proves each line, and as nobody typed it, it has one reading."""

    @classmethod
    def filling(cls, theorem: Theorem) -> Chain | None:
        """A chain from one side of an equation to the other, if routine steps make one."""
        sheet, claim = cls(""), theorem.statement
        sheet._setting = Setting(theorem.context)
        links = sheet._finish(claim.left, claim.right, claim.rows) if claim.op == "=" else []
        return Chain(sheet._steps(links, brief=False)) if links else None

    def _judged(self, theorem: Theorem, source: str = "") -> Theorem:
        return theorem

    def _require_constancy(self, lines: Iterable[Theorem]) -> None:
        """Its own derivatives are by parameters, and an author's claim has been judged."""

    def _unsaid(self, start: Relation) -> list[Relation]:
        return []  # the sheet opens with its conditions

    def _require_possible(self, givens: Sequence[Given]) -> None:
        """The model has been checked for that."""
