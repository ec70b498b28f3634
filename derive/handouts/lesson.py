"""Lessons: prose and derivations, each line proved as it is written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import Any, overload

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.handouts.checking import Passage, Unchecked, givens_of, is_possible, judged
from derive.handouts.document import (
    Assume,
    Block,
    Chain,
    Deduction,
    Detail,
    Document,
    Figure,
    Heading,
    Inline,
    Let,
    Paragraph,
    Part,
    Ref,
    Result,
    Step,
    Table,
    inlines,
    series,
)
from derive.handouts.written import Written
from derive.kernel import Context, Theorem
from derive.kernel.rules import assumption, restate
from derive.reading import Unreadable, as_definition, read_chain, read_givens, relate
from derive.search import follows, prove
from derive.steps import Link, Rule, Setting, chain, deduce, rules
from derive.steps.arithmetic import shape
from derive.steps.chains import WrongStep, blaming, ends, require_conditions
from derive.steps.routes import route
from derive.terms import Data, Definition, Entry, Given, Range, Relation, Sym, Term, number
from derive.verifying import Status

Words = tuple[Inline, ...]

_SLOT = re.compile(r"((?<!\\)\$.+?(?<!\\)\$|\{\})", re.DOTALL)


class Lesson:
    """A handout in the making. Wherever LaTeX is taken, so is SymPy, or a ready term.

    In prose, `$…$` is mathematics, and each `{}` stands for one of the items that follow. A
    theorem or definition on display is cited by its number.

    >>> lesson = Lesson("Squares")
    >>> print(lesson.chain("(a + b)^2", rules.expand))
    (a + b)² = a² + 2 a b + b²
    """

    def __init__(
        self, title: str | Words, course: str = "", author: str = "", bare_sums: bool = True
    ):
        self._setting = Setting()
        self._blocks: list[Block] = []
        self._places: dict[object, tuple[list[Block], int]] = {}
        self._labels = count(1)
        self._typed: dict[int, tuple[Inline, str]] = {}  # by identity: what stood in dollar signs
        self._settings: list[Setting] = []  # in which something has been shown, in order
        self._unchecked: list[Unchecked] = []
        for name, text in (("course", course), ("author", author)):
            _require_text(text, name)
        self._document = Document(self._prose(title), self._blocks, course, author, bare_sums)
        # A title or a heading may announce what is shown under it.
        self._announced = [(self._passage(self._document.title, advice=True), 0)]

    @property
    def context(self) -> Context:
        return self._setting.context

    def document(self) -> Document:
        self._settle(keep=0)
        return self._document

    @property
    def unchecked(self) -> list[Unchecked]:
        """The relations in prose that are printed without a proof, each with the reason."""
        return list(dict.fromkeys(self._unchecked))

    def note(self, *unchecked: Unchecked) -> None:
        self._unchecked += unchecked

    # Prose

    def read(self, latex: str) -> Term | Relation | Written:
        """A formula to mention, without claiming it."""
        latex = as_latex(latex)
        try:
            links = read_chain(latex, self._setting.scope)
            return self._setting.relation(latex) if links else self._setting.term(latex)
        except Unreadable:
            return Written(latex)

    def words(self, text: str, *items: object) -> Words:
        """Prose for a caption or a cell of a table."""
        pieces = _SLOT.split(_require_text(text, "prose"))
        if pieces.count("{}") != len(items):
            raise DeriveError(f"{text!r} has {pieces.count('{}')} {{}} for {len(items)} items")
        if any(re.search(r"(?<!\\)\$", piece) for piece in pieces[::2]):
            raise DeriveError(rf"{text!r} has a $ without its partner; write \$ for the sign")
        words: list[Inline] = []
        waiting = iter(items)
        for k, piece in enumerate(pieces):
            if k % 2 == 0:
                words += [re.sub(r"\s+", " ", piece).replace(r"\$", "$")] if piece else []
            elif piece == "{}":
                words += self._cited(next(waiting))
            else:
                words.append(formula := self.read(piece[1:-1]))
                self._typed[id(formula)] = formula, piece[1:-1]
        return tuple(words)

    def heading(self, text: str, *items: object) -> None:
        """What it states has to hold by the next heading."""
        self._settle(keep=1)
        words = self.words(text, *items)
        self._announced.append((self._passage(words), len(self._settings)))
        self._blocks.append(Heading(words))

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

    def label(self) -> str:
        """A new label, which gives a ready display its number."""
        return f"line-{next(self._labels)}"

    def add(self, *blocks: Block) -> None:
        """Ready blocks, such as tables and figures."""
        for block in blocks:
            if not isinstance(block, Block):
                raise DeriveError(f"a lesson takes blocks, such as a Table, not {block!r}")
            texts = [block.caption] if isinstance(block, Table | Figure) else []
            if isinstance(block, Table):
                texts += [cell for row in (block.header, *block.rows) for cell in row or ()]
            self._check(self._passage(*texts, advice=True))
        self._blocks += blocks

    @contextmanager
    def part(
        self, question: str, *items: object, hint: str | Words = "", marks: int = 0
    ) -> Iterator[None]:
        """A question, with its solution inside. What it asks to show has to hold by the end."""
        words, hint = self.words(question, *items), self._prose(hint)
        passages = self._passage(words), self._passage(hint, advice=True)
        outer, solution, start = self._blocks, list[Block](), len(self._settings)
        self._blocks = solution
        yield
        self._blocks = outer
        self._blocks.append(Part(words, solution, hint, marks=marks))
        for passage in passages:
            self._check(passage, start)

    # Givens

    def let(self, *definitions: str | Definition) -> Definition | Data:
        r"""Define names, as in `S_x = \sum x_i`, or give data, as in `x = (1, 2, 3)`."""
        shown: list[Definition | Data] = []
        for source in definitions:
            givens = self._defined(source)
            self._require_possible(givens)
            self._give(*givens)
            shown += [given for given in givens[:1] if not isinstance(given, Relation)]
        self._display(Let(shown), *shown)
        return shown[0]

    @overload
    def assume(self, relation: str | Relation, /) -> Theorem: ...
    @overload
    def assume(
        self, first: str | Relation, second: str | Relation, /, *more: str | Relation
    ) -> tuple[Theorem, ...]: ...
    def assume(self, *relations: str | Relation) -> Theorem | tuple[Theorem, ...]:
        """Take these as true from here on. They have to be met by some values."""
        stated = [self._setting.relation(relation) for relation in relations]
        self._require_possible(stated)
        self._give(*stated)
        theorems = tuple(assumption(self.context, relation) for relation in stated)
        self._display(Assume(stated), *theorems)
        return theorems if len(theorems) > 1 else theorems[0]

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
        with blaming(f"the chain from {term}"):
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
        if not isinstance(start, Theorem):
            start = self._proved(start, using)
        elif start in self._places and not reason:
            reason = self.words("from {}", start)
        self._restated(start)
        with blaming(f"the deduction from {start}"):
            links = deduce(start, steps, self._setting)
            theorem = self._judged(links[-1].theorem if links else start)
            if expect is not None:
                last, wanted = theorem.statement, self._setting.relation(expect)
                if last.op != wanted.op:
                    raise DeriveError(f"it ends in {last}, but {wanted} was expected")
                self._compare(last.left, wanted.left, last.rows)
                self._compare(last.right, wanted.right, last.rows)
        lines = [Step(start, reason, Detail.KEY), *self._steps(links, brief)]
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
        self._display(Result(theorems, boxed=box), *theorems)
        return theorems[0]

    def refute(self, claim: str | Relation) -> None:
        """Say that a claim is false, with values that meet the givens and on which it fails."""
        statement = self._setting.relation(claim)
        source = claim if isinstance(claim, str) else ""
        verdict = judged(statement, givens_of(self.context), source=source)
        if not (found := verdict.failure):
            reason = f": {verdict.reason}" * bool(verdict.reason)
            raise DeriveError(f"no counterexample was found to {statement}{reason}")
        point = [
            Relation(cell if isinstance(cell, Sym) else Entry(cell[0], tuple(map(number, cell[1]))),
                     "=", value)
            for cell, value in found.point.items()
        ]  # fmt: skip
        self.say("The claim {} is false: try {}.", statement, point or "working it out")

    def _prose(self, text: str | Words) -> Words:
        return text if isinstance(text, tuple) else self.words(text)

    def _defined(self, source: str | Definition) -> Sequence[Given]:
        if isinstance(source, Definition):
            return [source]
        if definition := as_definition(source := as_latex(source), self._setting.scope):
            return [definition]
        givens = read_givens([source], self._setting.scope)
        if not any(isinstance(given, Data) for given in givens):
            raise DeriveError(f"{source} defines no new name: to take it as true, use `assume`")
        return sorted(givens, key=lambda given: not isinstance(given, Data))

    def _give(self, *givens: Given) -> None:
        self._setting = Setting(self.context.given(*givens), self._setting.scope.after(*givens))

    def _proved(self, claim: str | Relation, using: Theorem | Sequence[Theorem] = ()) -> Theorem:
        statement = self._setting.relation(claim)
        cited = [using] if isinstance(using, Theorem) else using
        require_conditions(statement, self.context, cited)
        source = claim if isinstance(claim, str) else ""
        return self._judged(prove(statement, self.context, cited), source)

    def _restated(self, theorem: Theorem) -> Theorem:
        """An earlier theorem, if all that it rests on is still in force."""
        with blaming(f"{theorem} was proved under other givens"):
            restate(self.context.about(theorem.statement), theorem.statement, theorem)
        return theorem

    def _judged(self, theorem: Theorem, source: str = "") -> Theorem:
        """The theorem, if `derive verify` too would call it proved: not vacuous, nor in doubt."""
        verdict = judged(theorem.statement, givens_of(self.context), [theorem], source)
        if verdict.status is not Status.PROVED:
            raise DeriveError(f"cannot prove {theorem}: {verdict.reason}")
        return theorem

    def _unsaid(self, start: Relation) -> list[Relation]:
        """What the start of a chain needs in order to have a value, and has not been assumed."""
        return [c for c in self.context.conditions_of(start) if not follows(c, self.context)]

    def _require_possible(self, givens: Sequence[Given]) -> None:
        if not is_possible(self.context.given(*givens)):
            raise DeriveError(
                f"no values were found with {' and '.join(map(str, givens))}: it may contradict "
                "what is assumed already. A passing assumption belongs in `with lesson.aside():`"
            )

    def _passage(self, *texts: Any, advice: bool = False) -> Passage:
        typed = (self._typed.get(id(word)) for text in texts for word in inlines(text))
        return Passage([source for _, source in filter(None, typed)], advice)

    def _check(self, passage: Passage, since: int | None = None) -> list[Unchecked]:
        """Here and now, or wherever something has been shown `since` a part or a heading began."""
        shown = [] if since is None else self._settings[since:]
        settings = {id(setting): setting for setting in (*shown, self._setting)}
        found = list(passage.unchecked(list(settings.values()), self.context))
        self._unchecked += found
        return found

    def _settle(self, keep: int) -> None:
        while self._announced[keep:]:
            self._check(*self._announced.pop())

    def _compare(self, found: Term, wanted: Term, rows: tuple[Range, ...]) -> None:
        """Under an equation, different ends can be equal, so none may help the comparison."""
        if shape(found) != shape(wanted):
            with blaming(f"it ends in {found}, but {wanted} was expected"):
                prove(Relation(found, "=", wanted, rows), self._setting.without_equations())

    def _finish(self, last: Term, wanted: Term, rows: tuple[Range, ...]) -> list[Link]:
        """The routine steps that lead to the expected way of writing a result, if they do."""
        if shape(last) != shape(wanted) and (steps := route(last, wanted, self._setting)):
            with suppress(WrongStep):
                return chain(last, steps, self._setting, rows)
        return []

    def _steps(self, links: Iterable[Link], brief: bool) -> list[Step]:
        steps = [
            Step(link.theorem, self.words(link.move.reason, *link.move.items),
                 Detail.FULL if brief else Detail.KEY if link.move.key else Detail.NORMAL)
            for link in links
        ]  # fmt: skip
        self._check(self._passage(*(step.reason for step in steps)))
        return steps

    def _display(self, block: Let | Assume | Chain | Deduction | Result, *items: object) -> None:
        self._places |= dict.fromkeys(items, (self._blocks, len(self._blocks)))
        self._settings.append(self._setting)
        self._blocks.append(block)
        if getattr(block, "boxed", False):
            self._cited(items[0])

    def _cited(self, item: Any) -> Words:
        """A display gets its number when it is first cited."""
        if isinstance(item, list):
            words = [word for one in item for word in self._cited(one)]
            return series(dict.fromkeys(words) if {*map(type, words)} == {Ref} else words)
        if isinstance(item, tuple):
            return item
        if item not in self._places:
            return (str(item) if isinstance(item, int | float) else item,)
        blocks, k = self._places[item]
        block: Any = blocks[k]
        if not block.label:
            blocks[k] = block = replace(block, label=self.label())
        return (Ref(block.label),)


class Sheet(Lesson):
    """A worksheet. The kernel proves each line, and as nobody typed it, it has one reading."""

    @classmethod
    def filling(cls, theorem: Theorem) -> Sequence[Block]:
        """A chain from one side of an equation to the other, if routine steps make one."""
        sheet, claim = cls(""), theorem.statement
        sheet._setting = Setting(theorem.context)
        links = sheet._finish(claim.left, claim.right, claim.rows) if claim.op == "=" else []
        return [Chain(sheet._steps(links, brief=False))] * bool(links)

    def _judged(self, theorem: Theorem, source: str = "") -> Theorem:
        return theorem

    def _unsaid(self, start: Relation) -> list[Relation]:
        return []  # the sheet opens with its conditions

    def _require_possible(self, givens: Sequence[Given]) -> None:
        """The model has been checked for that."""


def _require_text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise DeriveError(f"{what} is text, not a {type(text).__name__}")
    return text
