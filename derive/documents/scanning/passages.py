"""A document as its reader meets it: words, formulas, tables, breaks and comments to us."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from derive.documents.scanning.macros import Macros, Sources
from derive.documents.scanning.markdown import markdown_tokens, notebook_tokens
from derive.documents.scanning.tokens import PARAGRAPH, Place, Stream, Token, lex, spell
from derive.errors import DeriveError

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
LATEX = (".tex", ".ltx", ".latex", ".txt")


class Formula(NamedTuple):
    tokens: list[Token]
    display: bool


class Table(NamedTuple):
    """The text of each cell, without its dollar signs."""

    rows: list[list[str]]
    place: Place


class Directive(NamedTuple):
    """A comment such as `% derive: assume`."""

    word: str
    latex: str
    place: Place


class Break(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    THEOREM = auto()
    PROOF = auto()
    QED = auto()


Passage = str | Formula | Table | Directive | Break

_CLOSING = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_DISPLAYS = re.compile(
    r"\\begin\{(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath"
    r"|IEEEeqnarray|empheq)\*?\}"
)
_THEOREMS = re.compile(
    r"\\begin\{(theorem|thm|lemma|lem|prop|proposition|prp|corollary|cor|claim|fact|problem"
    r"|exercise|question)\*?\}"
)
_TABLES = re.compile(r"\\begin\{(tabular[x*]?|longtable)\}")
_HEADINGS = re.compile(r"\\(chapter|(sub)*section|(sub)?paragraph|frametitle)")
_NOT_WORDS = {r"\label", r"\ref", r"\eqref", r"\cref", r"\Cref", r"\cite", r"\index", r"\vspace",
              r"\includegraphics", r"\documentclass", r"\color", r"\textcolor", r"\texttt",
              r"\hspace"}  # fmt: skip
_SPOKEN = {r"\begin{definition}": "Define: ", r"\begin{defn}": "Define: ",
           r"\begin{def}": "Define: ", r"\begin{assumption}": "Assume: "}  # fmt: skip
_WORDS = ("assume", "define", "claim", "false", "skip", "forget", "given")


def scan(path: Path) -> Iterator[Passage]:
    """The passages of a LaTeX, Markdown or notebook file, which its suffix tells apart."""
    sources, suffix = Sources(path), path.suffix.lower()
    if path.is_dir():
        raise DeriveError(f"{path}: this is a folder; name the files in it")
    if suffix == ".ipynb":
        tokens = notebook_tokens(path, sources)
    elif suffix in MARKDOWN:
        tokens = markdown_tokens(sources.text(path), Place(path), sources)
    elif suffix in LATEX:
        tokens = lex(sources.text(path), Place(path))
    else:
        raise DeriveError(
            f"{path}: not a .tex, .md, .qmd, .Rmd or .ipynb file; for a formula, use --claim"
        )
    return _passages(Macros(sources).expand(tokens))


def directive(comment: Token) -> Directive | None:
    if not (found := re.match(r"%+\s*derive:\s*(\w*)(.*)", comment.text)):
        return None
    if found[1] not in _WORDS:
        raise DeriveError(f"{comment.place}: after 'derive:' write one of {', '.join(_WORDS)}")
    return Directive(found[1], found[2].strip(), comment.place)


def _passages(tokens: Iterable[Token], in_table: bool = False) -> Iterator[Passage]:
    stream = Stream(tokens)
    for token in stream:
        text = token.text
        if text[0] not in "\\$%":
            yield {"{": "", "}": "", "~": " "}.get(text, text)
        elif text[0] == "%":
            yield directive(token) or ""
        elif text in _CLOSING or _DISPLAYS.fullmatch(text):
            yield _formula(token, stream)
        elif text == r"\ensuremath":
            yield Formula(stream.argument(), False)
        elif _TABLES.fullmatch(text) and not in_table:
            cells = stream.until(text.replace("begin", "end", 1))
            yield Table(_rows(cells), token.place)
            yield from _passages(cells, in_table=True)
            yield Break.PARAGRAPH
        elif _HEADINGS.fullmatch(text):
            stream.take("*")
            stream.option()
            stream.put_back([*stream.argument(), Token(PARAGRAPH, token.place)])
            yield Break.HEADING
        elif text in _NOT_WORDS:
            stream.option()
            stream.argument()
        elif text in (r"\heading", r"\begin{frame}", r"\begin{document}"):
            yield Break.HEADING
        elif _THEOREMS.fullmatch(text):
            yield Break.THEOREM
        elif text in (r"\begin{proof}", r"\begin{solution}"):
            yield Break.PROOF
        elif text in (r"\end{proof}", r"\end{solution}", r"\qed"):
            yield Break.QED
        elif text == r"\item":
            yield from (Break.PARAGRAPH, "- ")
        elif text in (PARAGRAPH, r"\caption") or (in_table and text == r"\\"):
            yield Break.PARAGRAPH
        else:
            yield _SPOKEN.get(text, " ")


def _formula(opening: Token, stream: Stream) -> Formula:
    """As in TeX, a formula that is not closed ends with its paragraph, and is at fault."""
    closing = _CLOSING.get(opening.text, opening.text.replace("begin", "end", 1))
    tokens = [] if opening.text in _CLOSING else [opening]
    depth = 0  # a dollar sign inside braces belongs to a \text
    for token in stream:
        if token.text == closing and (depth <= 0 or closing != "$"):
            break
        if (closing, token.text) == ("$", "$$") and depth <= 0:
            stream.put_back([Token("$", token.place)])
            break
        if token.text == PARAGRAPH and closing in ("$", "$$", r"\)"):
            tokens.insert(0, Token(" ", opening.place, f"this {opening.text} is never closed"))
            break
        depth += (token.text == "{") - (token.text == "}")
        tokens.append(token)
    else:
        tokens.insert(0, Token(" ", opening.place, f"this {opening.text} is never closed"))
    return Formula(tokens, opening.text not in ("$", r"\(", r"\begin{math}"))


def _rows(tokens: list[Token]) -> list[list[str]]:
    stream, rows = Stream(tokens), []
    while stream.option() is not None or stream.peek() == "{":  # the layout of the columns
        if stream.peek() == "{":
            stream.argument()
    while stream.peek():
        row = spell(token for token in stream.until(r"\\") if token.text[0] != "%")
        row = re.sub(r"\\(hline|(top|mid|bottom)rule|end\w*head|par)\b|\\[()]|[$*]", "", row)
        cells = [cell.strip() for cell in row.strip().strip("&").split("&")]
        if any(cell.strip("-: ") for cell in cells):
            rows.append(cells)
    return rows
