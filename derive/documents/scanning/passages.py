"""A document as its reader meets it: words, formulas, tables, blocks and comments to us."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from derive.documents.scanning.environments import DISPLAYS, DRAWINGS, MAX_BLOCKS, TABLES, block_of
from derive.documents.scanning.items import (
    Begin,
    Block,
    Break,
    Chain,
    Directive,
    End,
    Heading,
    Table,
)
from derive.documents.scanning.spans import DISPLAY, END, INLINE
from derive.documents.scanning.tokens import PARAGRAPH, VERBATIM, Stream, Token, spell
from derive.errors import DeriveError


@dataclass
class Formula:
    tokens: list[Token]
    display: bool
    drawn: bool = False  # it stands in a picture or an algorithm, where it claims nothing
    parts: list[str | Chain] = field(default_factory=list)


class Verbatim(NamedTuple):
    """Code or a reference. If it ends in a newline, it is a block."""

    text: str


CELL = Verbatim(" ")  # between two cells of a table

Passage = str | Formula | Verbatim | Table | Directive | Break | Heading | Begin | End

_CLOSING = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}
_CLOSING |= {DISPLAY: END, INLINE: END}
_DISPLAY = re.compile(rf"\\begin\{{{DISPLAYS}\}}")
_TABLE, _DRAWING = re.compile(TABLES), re.compile(DRAWINGS)
_LEVELS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4,
           r"\paragraph": 5, r"\subparagraph": 6, r"\frametitle": 5}  # fmt: skip
_QUESTIONS = {r"\question", r"\part", r"\subpart"}
_ASIDES = {r"\footnote", r"\footnotetext", r"\caption", r"\marginpar", r"\sidenote", r"\marginnote"}
_REFERENCES = re.compile(r"\\((eq|auto|page|[cC])?ref|cite[a-z]*|texttt)")
_NOT_WORDS = re.compile(
    r"\\(label|index|[vh]space|includegraphics|(text)?color|bibliography(style)?|(this)?pagestyle"
    r"|(?P<two>set(counter|length)|addtocounter|newcolumntype|multicolumn)|cline|cmidrule)"
)
_CHARACTERS = {"{": "", "}": "", "~": " ", r"\ldots": "…", r"\dots": "…", r"\ss": "ß"}
_CHARACTERS |= {"\\" + c: c for c in "%&$#_{}"} | {r"\-": "", r"\/": ""}
_ACCENTS = {r"\`": "\u0300", r"\'": "\u0301", r"\^": "\u0302", r"\~": "\u0303", r"\"": "\u0308"}
_WORDS = ("assume", "define", "claim", "false", "skip", "forget", "given")


def directive(comment: Token) -> Directive:
    found = re.match(r"%+\s*derive:\s*(\w*)(.*)", comment.text)
    if not found or found[1] not in _WORDS:
        raise DeriveError(f"{comment.place}: after 'derive:' write one of {', '.join(_WORDS)}")
    return Directive(found[1], found[2].strip(), comment.place)


def passages(tokens: Iterable[Token]) -> list[Passage]:
    """Of a preamble, only the comments and the title are kept."""
    reader = _Reader(Stream(tokens))
    found: list[Passage] = []
    for token in reader.stream:
        text = token.text
        if text == r"\begin{document}":
            found = [passage for passage in found if isinstance(passage, Directive)]
            reader.open.clear()
        elif len(text) == 1 and text not in "${}~&":
            found += "" if reader.drawing else text
        else:
            found += reader.take(token)
    return found + list(reader.close(0))


class _Reader:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.open: list[tuple[str, Block | Break | None]] = []  # what ends each, and its kind
        self.braces = self.drawing = 0
        self.tabular = False
        self.title: list[Token] = []

    def take(self, token: Token) -> Iterator[Passage]:
        text, stream = token.text, self.stream
        if text in ("{", "}"):
            yield from self._end(f"}}{self.braces}") if text == "}" else ()
            self.braces += 1 if text == "{" else -1
        elif text[0] in ("{", VERBATIM):
            yield text[1:-1] if text[0] == "{" else Verbatim(text[1:])
        elif text[0] == "%":
            yield directive(token)
        elif text in _CLOSING or _DISPLAY.fullmatch(text):
            yield self._formula(token)
        elif text == r"\ensuremath":
            yield Formula(stream.argument(), False, bool(self.drawing))
        elif text.startswith(r"\begin{"):
            yield from self._environment(token)
        elif text.startswith(r"\end{"):
            yield from self._end(text)
        elif text.startswith(r"\heading") and text[-1].isdigit():
            yield Heading(int(text[-1]), token.place)
        elif text in _QUESTIONS and stream.peek() not in ("{", "*"):  # in the class exam
            stream.option()
            stream.put_back([Token(r"\item", token.place)])
        elif text in _LEVELS or text in _ASIDES:
            stream.take("*")
            stream.option()
            yield from [Heading(_LEVELS[text], token.place)] if text in _LEVELS else ()
            if stream.peek() == "{":
                kind = Break.PARAGRAPH if text in _LEVELS else Block.ASIDE
                yield from self._begin(f"}}{self.braces + 1}", kind, token)
        elif text == r"\title":
            stream.option()
            self.title = [Token(r"\heading1", token.place), *stream.argument()]
        elif text == r"\maketitle":
            stream.put_back([*self.title, Token(PARAGRAPH, token.place)])
            self.title = []
        elif text == r"\item" or (text == r"\\" and self.tabular):
            yield from self._end(r"\item") if self.open and self.open[-1][0] == r"\item" else ()
            if not stream.peek().startswith(r"\end{"):
                yield from self._begin(r"\item", Block.ITEM, token)
        elif text == PARAGRAPH:
            yield Break.PARAGRAPH
        elif text == "&" and self.tabular:
            yield CELL
        elif text in _ACCENTS and stream.peek() not in _CLOSING:
            yield normalize("NFC", spell(stream.argument()) + _ACCENTS[text])
        elif _REFERENCES.fullmatch(text):
            stream.option()
            yield Verbatim(spell(stream.argument()))
        elif silent := _NOT_WORDS.fullmatch(text):
            stream.skip(2 if silent["two"] else 1)
        elif not self.drawing:
            yield _CHARACTERS.get(text, " ")

    def _environment(self, token: Token) -> Iterator[Passage]:
        name, end = token.text[7:-1], token.text.replace("begin", "end", 1)
        if _TABLE.fullmatch(name) and not self.tabular:
            while self.stream.option() is not None or self.stream.peek() == "{":  # the layout
                self.stream.argument() if self.stream.peek() == "{" else None
            cells = self.stream.until(end)
            yield Table(_rows(cells), token.place)
            self.stream.put_back([Token(r"\\", token.place), *cells, Token(end, token.place)])
        elif name == "frame":
            yield from (Heading(_LEVELS[r"\frametitle"], token.place), Break.PARAGRAPH)
        yield from self._begin(end, block_of(name), token)

    def _begin(self, end: str, kind: Block | Break | None, token: Token) -> Iterator[Passage]:
        yield from self.close(MAX_BLOCKS - 1) if len(self.open) >= MAX_BLOCKS else ()
        self.open.append((end, kind))
        self._look_round()
        if isinstance(kind, Block):
            yield Begin(kind, token.place)

    def _end(self, end: str) -> Iterator[Passage]:
        """Whatever was left open inside the block ends with it."""
        if depths := [k for k, (ending, _) in enumerate(self.open) if ending == end]:
            yield from self.close(depths[-1])

    def close(self, depth: int) -> Iterator[Passage]:
        while len(self.open) > depth:
            if kind := self.open.pop()[1]:
                yield End(kind) if isinstance(kind, Block) else kind
        self._look_round()

    def _look_round(self) -> None:
        names = [end[5:-1] for end, _ in self.open]
        self.drawing = any(map(_DRAWING.fullmatch, names))
        self.tabular = any(map(_TABLE.fullmatch, names))

    def _formula(self, opening: Token) -> Formula:
        """One that is left open is at fault. It ends with its paragraph, or at the next."""
        closing = _CLOSING.get(opening.text, opening.text.replace("begin", "end", 1))
        tokens = [] if opening.text in _CLOSING else [opening]
        display = opening.text not in ("$", r"\(", r"\begin{math}", INLINE)
        stops = {r"\begin{document}", *_LEVELS, opening.text if display else PARAGRAPH}
        stops |= {PARAGRAPH} if closing == "$$" else set()
        depth = 0  # a formula inside braces belongs to a \text
        for token in self.stream:
            if token.text == closing and (depth <= 0 or closing not in ("$", r"\)")):
                return Formula(tokens, display, bool(self.drawing))
            if (closing, token.text) == ("$", "$$") and depth <= 0:
                self.stream.put_back([Token("$", token.place)])
                return Formula(tokens, display, bool(self.drawing))
            if token.text in stops:
                self.stream.put_back([token])
                break
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        fault = Token(" ", opening.place, f"this {opening.text} is never closed")
        return Formula([fault, *tokens], display, bool(self.drawing))


def _rows(tokens: list[Token]) -> list[list[str]]:
    stream, rows = Stream(_as_typed(token) for token in tokens), []
    while stream.peek():
        row = spell(stream.until(r"\\"))
        row = re.sub(r"\\(hline|(top|mid|bottom)rule|end\w*head|par)\b|\\\$?[()]|[$*]", "", row)
        cells = [cell.strip() for cell in row.strip().strip("&").split("&")]
        if any(cell.strip("-: ") for cell in cells):
            rows.append(cells)
    return rows


def _as_typed(token: Token) -> Token:
    if len(token.text) > 1 and token.text[0] in ("{", VERBATIM):
        return token._replace(text=token.text[1:].removesuffix("}") or " ")
    return token
