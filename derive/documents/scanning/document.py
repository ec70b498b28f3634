"""From a file to its passages and items."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from derive.documents.scanning import preambles
from derive.documents.scanning.chains import chains
from derive.documents.scanning.items import Break, Chain, Directive, Item, Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.markdown import Markdown
from derive.documents.scanning.packed import notebook_tokens, word_tokens
from derive.documents.scanning.passages import CELL, Formula, Passage, Verbatim, passages
from derive.documents.scanning.signs import LESSER, OPERATORS, SIGNS, SPELT
from derive.documents.scanning.sources import Omission, Sources
from derive.documents.scanning.tidying import BLANKS, ROW
from derive.documents.scanning.tokens import Token, lex, with_percentages
from derive.documents.settings import Settings, settings_for
from derive.errors import DeriveError
from derive.files import STDIN

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
LATEX = (".tex", ".ltx", ".latex", ".rnw")
SUFFIXES = (*MARKDOWN, *LATEX, ".ipynb", ".docx")

_IS_LATEX = re.compile(r"^(%|\\(documentclass|chapter|(sub)*section|input|begin\{document))", re.M)
_IS_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"')
_MAX_RUN = 200  # formulas that are joined into one

T = TypeVar("T")


@dataclass
class Document:
    path: Path
    passages: list[Passage] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # all that were read for it
    included: list[Path] = field(default_factory=list)  # those whose text is part of it

    @property
    def items(self) -> list[Item]:
        """The passages with each formula's chains in its place, and each run of words joined."""
        flat = (item for passage in self.passages for item in _items(passage))
        return list(_in_runs(flat))


def _items(passage: Passage) -> Iterable[Item]:
    if isinstance(passage, Verbatim):
        return [Break.PARAGRAPH if passage.text.endswith("\n") else " "]
    return passage.parts if isinstance(passage, Formula) else [passage]


def scan(path: Path, settings: Settings | None = None) -> Document:
    """Read a LaTeX, Markdown, notebook or Word file, which its suffix tells apart."""
    macros = Macros(sources := Sources(path, settings or settings_for(path.parent)))
    found = list(_run_together(_in_runs(passages(macros.expand(_tokens(path, macros))))))
    for formula in found:
        if isinstance(formula, Formula):
            formula.parts, formula.tokens = list(chains(formula)), []
    files = [path, *sources.read]
    return Document(path, list(_commented(found)), sources.omissions, files, sources.parts)


def _tokens(path: Path, macros: Macros) -> Iterator[Token]:
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, ".txt") and path != STDIN:
        kinds = ".tex, .md, .qmd, .Rmd, .ipynb or .docx"
        raise DeriveError(f"{path}: not a {kinds} file; for a formula, use --claim")
    packed = {".ipynb": notebook_tokens, ".docx": word_tokens}.get(suffix)
    if not packed and not (text := macros.sources.text(path)):
        raise DeriveError(f"{path}: the file is empty")
    if path == STDIN and _IS_NOTEBOOK.match(text):
        packed = notebook_tokens
    is_latex = suffix in (*LATEX, ".txt") or (path == STDIN and bool(_IS_LATEX.search(text)))
    preambles.of_project(path, macros, is_latex)
    macros.sources.parts.clear()
    if packed:
        return packed(path, macros)
    if is_latex:
        return lex(with_percentages(text) if suffix == ".txt" else text, Place(path))
    return Markdown(text, Place(path), macros).tokens()


def _in_runs(found: Iterable[T]) -> Iterator[T | str]:
    """With each run of words as one string, and one break for a run of them."""
    for kind, group in groupby(found, type):
        run = list(group)
        yield from ["".join(map(str, run))] if kind is str else run[:1] if kind is Break else run


def _run_together(found: Iterable[Passage]) -> Iterator[Passage]:
    """A formula that breaks off at a sign or an operator goes on in the next, as in `$a$ = $b$`."""
    last: Formula | None = None
    between: list[Passage] = []
    count = 0
    for passage in found:
        joint = _joint(last, between, passage) if last and isinstance(passage, Formula) else None
        if last and isinstance(passage, Formula) and joint and count < _MAX_RUN:
            last.tokens += [Token(joint, passage.tokens[0].place), *passage.tokens]
            between, count = [], count + 1
            continue
        if passage in (Break.PARAGRAPH, CELL) or (
            isinstance(passage, str) and len(passage.strip()) < 2
        ):
            between.append(passage)
            continue
        yield from (*between, passage)
        last, between, count = passage if isinstance(passage, Formula) else None, [], 0
    yield from between


def _joint(first: Formula, between: list[Passage], second: Formula) -> str | None:
    end, start = (_first_term(tokens) for tokens in (reversed(first.tokens), second.tokens))
    said = "".join(passage for passage in between if isinstance(passage, str)).strip()
    if not (end and start) or any(t.fault for f in (first, second) for t in f.tokens[:1]):
        return None
    inline = not (first.display or second.display)
    if inline and Break.PARAGRAPH in between:
        return None
    if CELL in between:  # the next cell may be a number of its own, such as `+2` or `< 0.01`
        return " " if not said and "=" in (end, start) else None
    if said:
        return said if inline and said in "=+<>≈" else None
    if start == "=" and (inline or not any(token.text == "=" for token in first.tokens)):
        return " " if inline else ROW
    goes_on = (
        SPELT.get(end) in SIGNS - {">"} or end in OPERATORS - {"*", r"\ast"} or start in OPERATORS
    )
    return (" " if inline else ROW) if goes_on and not (inline and start == "-") else None


def _first_term(tokens: Iterable[Token]) -> str:
    """The first token that prints, unless it is a script or a fence."""
    terms = (
        t.text for t in tokens if t.text not in BLANKS and t.text[:5] not in (r"\begi", r"\end{")
    )
    first, second = next(terms, ""), next(terms, "")
    return "x" if second in ("^", "_", r"\right") else first


def _commented(found: Iterable[Passage]) -> Iterator[Passage]:
    """A comment goes to the formula just before it on its line, or else to the next one."""
    waiting: Directive | None = None
    latest: list[Chain] = []  # of a formula that no word has followed yet
    for passage in found:
        if isinstance(passage, Directive) and passage.word not in ("given", "forget"):
            if latest and latest[-1].sides[-1].place == passage.place:
                _mark(latest, passage)
            else:
                waiting = passage
            continue
        if isinstance(passage, Formula):
            latest = [part for part in passage.parts if isinstance(part, Chain) and relates(part)]
            if waiting and latest:
                _mark(latest, waiting)
                waiting = None
        elif not isinstance(passage, str) or re.search(r"\w", passage):
            latest = []
        yield passage


def relates(chain: Chain) -> bool:
    """Whether it states something, with a sign or in words, and is not just a term."""
    first, *rest = chain.sides
    tokens = lex(first.latex, first.place)
    return bool(rest or first.remark) or any(t.text in LESSER for t in tokens)


def _mark(found: list[Chain], comment: Directive) -> None:
    for side in (side for chain in found for side in chain.sides):
        side.directive = side.directive or comment.word
