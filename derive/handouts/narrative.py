"""The frame of a lesson: its prose, headings and parts, and the numbers by which it cites."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

from derive import terms
from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.handouts.checking import Formula, Passage, Unchecked
from derive.handouts.document import (
    Assume,
    Block,
    Chain,
    Deduction,
    Document,
    Figure,
    Heading,
    Inline,
    Let,
    Paragraph,
    Part,
    Ref,
    Result,
    Table,
    inlines,
    series,
)
from derive.handouts.editions import marked
from derive.handouts.written import Written
from derive.kernel import Context
from derive.leastsq.arguments import require_kinds
from derive.reading import Unreadable, read_chain
from derive.steps import Setting
from derive.terms import (
    Relation,
    Term,
)

Words = tuple[Inline, ...]

_SLOT = re.compile(r"((?<!\\)\$.+?(?<!\\)\$|\{\})", re.DOTALL)


class Narrative:
    """What a `Lesson` writes round its mathematics. The relations in it are checked too."""

    def __init__(
        self,
        title: str | Words,
        course: str = "",
        author: str = "",
        bare_sums: bool = True,
        transpose: str = "⊤",
    ):
        self._setting = Setting()
        self._blocks: list[Block] = []
        self._places: dict[object, tuple[list[Block], int]] = {}
        self._labels = count(1)
        self._typed: dict[int, tuple[Inline, str]] = {}  # by identity: what stood in dollar signs
        self._settings: list[Setting] = []  # in which something has been shown, in order
        self._unchecked: list[Unchecked] = []
        require_kinds(locals(), {"course author": (str, "text")})
        self._document = Document(
            self._prose(title), self._blocks, course, author, bare_sums, transpose=transpose
        )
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

    def read(self, latex: str) -> Term | Relation | Written:
        """A formula to mention, without claiming it."""
        latex = as_latex(latex)
        try:
            links = read_chain(latex, self._setting.scope)
            found = self._setting.relation(latex) if links else self._setting.term(latex)
        except Unreadable:
            return Written(latex)
        # A point (x, y) reads as a row, which would print in square brackets.
        return Written(latex) if isinstance(found, terms.Block) else found

    def words(self, text: str, *items: object) -> Words:
        """Prose for a caption or a cell of a table."""
        require_kinds({"prose": text}, {"prose": (str, "text")})
        pieces = _SLOT.split(text)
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

    def mark(self, marks: str, since: int) -> None:
        """Give marks to the parts among the blocks from this one on."""
        added = replace(self._document, blocks=self._blocks[since:])
        self._blocks[since:] = marked(added, marks).blocks

    def label(self) -> str:
        """A new label, which gives a ready display its number."""
        return f"line-{next(self._labels)}"

    def add(self, *blocks: Block) -> None:
        """Ready blocks, such as tables and figures."""
        for block in blocks:
            if not isinstance(block, Block):
                raise DeriveError(f"a lesson takes blocks, such as a Table, not {block!r}")
            texts = [block.caption] if isinstance(block, Table | Figure) else []
            texts += [block.words] if isinstance(block, Paragraph | Heading) else []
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

    def _prose(self, text: str | Words) -> Words:
        return text if isinstance(text, tuple) else self.words(text)

    def _passage(self, *texts: Any, advice: bool = False) -> Passage:
        passage = Passage([], advice)
        for text in texts:
            for before, word in pairwise(("", *inlines(text))):
                if typed := self._typed.get(id(word)):
                    passage.formulas.append(
                        Formula(typed[1], before if type(before) is str else "")
                    )
        return passage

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
