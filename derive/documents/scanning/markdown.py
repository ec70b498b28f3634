"""The blocks of Markdown, turned into the tokens of the LaTeX that says the same.

A file does not say which dialect it is in, so this reads their union: CommonMark and GitHub,
Pandoc, Quarto and bookdown, MyST, MkDocs and kramdown. A Markdown parser would see blocks before
mathematics, and take a row that starts with `+` for a list, or one with only `=` for a heading.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.documents.scanning import preambles
from derive.documents.scanning.environments import MAX_BLOCKS, block_of
from derive.documents.scanning.items import Block, Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.sources import Omission
from derive.documents.scanning.spans import display, spans, verbatim
from derive.documents.scanning.tokens import PARAGRAPH, Token, lex

_LINE = re.compile(r"(?P<quote>(?>[ \t]*+>[ ]?)*+)(?P<indent>[ \t]*+)(?P<text>[^\n]*+)\n?")
_FENCE = re.compile(r"(?P<fence>`{3,}+(?!.*`)|~{3,}+|:{3,}+|/{3,}+)\s*(?P<info>.*)")
_DIRECTIVE = re.compile(r"\{([\w:=-]+)[^}]*\}?\s*(.*)")
_PROSE = re.compile(
    r"prf:.*|.*-(start|end)|(tab|grid)-.*|asis|block2?|attention|danger|error|seealso|dropdown|toggle"
    r"|grid|card|tabbed|panels|epigraph|only|div|container|topic|glossary|(list-)?table"
)
_CODE = re.compile(r"code(-.*)?|raw|math|include|literalinclude|mermaid")
_OPTIONS = re.compile(r"(?>[ \t]*:[\w-]+:.*\n)++|[ \t]*---\n(?>[ \t]*[\w-]+:.*\n)++[ \t]*---\n")
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?)\s+([\w-]+)|===\+?(?=\s+\")")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]|(?P<footnote>\[\^[^]\s]+\]:))(?:[ \t]+|$)")
_PANDOC_ITEM = re.compile(r"(?:\(?(?:[a-zA-Z#]|[ivx]+|\d+|@[\w-]*)\)|(?:[a-zA-Z#]|[ivx]+)\.)[ \t]+")
_MEANING = re.compile(r"[:~][ \t]+")
_RULE = re.compile(r"[-=*_+][-=*_+ ]{2,}|\+[-=+:]+")
_UNDERLINE = re.compile(r"(={2,}|-{2,})[ \t]*(?:\n|\Z)")
_COLUMNS = re.compile(r"(?=[^\n]*\|)[ \t>|:]*+-[-| \t:]*+(?:\n|\Z)")
_UNDER_HEADER = re.compile(rf"{_COLUMNS.pattern}|[ \t]*\+[-=:+]{{3}}")  # a pipe or a grid table's
_DASHES = re.compile(r"[ \t]*-{2,} +-[- ]*\n")  # under the header of Pandoc's plain table
_INCLUDE = re.compile(r"""(?:\{\{<\s*include\s+|-+8<-+\s+(?=["']))["']?([^\s"'<>]+)""")
_MYST = re.compile(r"format_name: myst|(```|:::)\{(code-cell|math|note|admonition|figure|prf:)")
_CHILD = re.compile(r"""\bchild\s*=\s*(?:c\([^()]*|"[^"]*"|'[^']*')""")


class _Container(NamedTuple):
    """It ends at its fence, or else at a line that is indented no further than its marker."""

    kind: Block | None
    indent: int
    fence: str = ""


class Markdown:
    """One file or cell, read line by line. A formula may run on over several lines."""

    def __init__(self, source: str, place: Place, macros: Macros) -> None:
        self.source, self.place, self.macros = source, place, macros
        self.at = 0
        self.open: list[_Container] = []
        self.fresh = True  # no paragraph is under way
        self.is_myst = bool(_MYST.search(source))  # in which `%` starts a comment
        self.tabular = self.in_html = False

    def tokens(self) -> Iterator[Token]:
        if front := preambles.front_matter(self.source):
            preambles.of_yaml(front[1], self.place, self.macros)
            self._move(front.end())
        while self.at < len(self.source):
            line = _LINE.match(self.source, self.at)
            assert line
            yield from self._line(line)
        yield from self._break()
        yield from self._close(0)

    def _move(self, to: int) -> None:
        self.place, self.at = self.place.after(self.source[self.at : to]), to

    def _line(self, line: re.Match[str]) -> Iterator[Token]:
        text, indent = line["text"].rstrip(), len(line["indent"].expandtabs(4))
        if not text or _RULE.fullmatch(text) or _COLUMNS.fullmatch(text):
            yield from () if text and self.tabular else self._break()
        elif self.fresh and self._is_code(line, indent):
            yield from (verbatim(text + "\n", self.place),)
        elif fence := _FENCE.fullmatch(text):
            yield from self._fenced(fence["fence"], fence["info"], indent, line.end())
            return
        elif text[0] == "%" and self.is_myst:
            yield from lex(text, self.place)
        elif named := _INCLUDE.match(text):
            yield from self._included(named[1])
        else:
            yield from self._text(line, indent)
            return
        self._move(line.end())

    def _is_code(self, line: re.Match[str], indent: int) -> bool:
        """Dialects differ on how far a container's text is indented, so it is given room."""
        margin = self.open[-1].indent + 4 * (not self.open[-1].fence) if self.open else 0
        printed = line["text"].startswith(("$$", r"\begin{", r"\[", "```", ":::", "<"))
        printed |= self.in_html or bool(_DASHES.match(self.source, line.end()))
        return indent >= margin + 4 and not printed

    def _text(self, line: re.Match[str], indent: int) -> Iterator[Token]:
        text, start = line["text"], line.start("text")
        item = _ITEM.match(text) or _MEANING.match(text)
        item = item or (
            _PANDOC_ITEM.match(text) if self.fresh or self.open or self.in_html else None
        )
        box, hashes = _ADMONITION.match(text), re.match(r"#{1,6}(?![^ \t])", text)
        rule = self.fresh and "$$" not in text and _UNDERLINE.match(self.source, line.end())
        if item or box or hashes:
            yield from self._break()
        if self.fresh:
            yield from self._leave(indent)
        level = len(hashes[0]) if hashes else 1 + (rule[1][0] == "-") if rule and not item else 0
        if marker := item or box:
            kind = Block.ASIDE if marker.lastgroup else Block.ITEM
            if box:
                kind = block_of(text[box.end() :]) or block_of(text) or Block.REMARK
            yield from self._begin(_Container(kind, indent))
            start += marker.end()
        elif level and not any(container.kind for container in self.open):
            yield Token(rf"\heading{level}", self.place)
        elif not self.tabular and "|" in text and _UNDER_HEADER.match(self.source, line.end()):
            self.tabular = True
            yield Token(r"\begin{tabular}", self.place)
        self._move(start + (hashes.end() if hashes and not marker else 0))
        self.fresh = False
        self.in_html = text.startswith("<") and not text.startswith(("</", "<!", "<img", "<br"))
        if item and (fence := _FENCE.fullmatch(text[item.end() :])):
            yield from self._fenced(fence["fence"], fence["info"], indent + 2, line.end())
            return
        self._move((yield from spans(self, quoted=bool(line["quote"]))))
        yield from self._break() if level or box else [Token(" ", self.place)]

    def _fenced(self, fence: str, info: str, indent: int, body: int) -> Iterator[Token]:
        yield from self._break()
        fences = [k for k, container in enumerate(self.open) if container.fence]
        opening = self.open[fences[-1]].fence if fences else "none"
        if not info and fence.startswith(opening[:3] if opening[0] == ":" else opening):
            yield from self._close(fences[-1])
            self._move(body)
            return
        yield from self._leave(indent)
        directive = _DIRECTIVE.match(info)
        name, title = directive.groups() if directive else ("", "")
        options = _OPTIONS.match(self.source, body) if directive else None
        body = options.end() if options else body
        if not (_CODE.fullmatch(name) or fence[0] in "`~") or _is_prose(name):
            if info:
                yield from self._division(_Container(block_of(info), indent, fence), name, title)
            self._move(body)
            return
        closing = re.compile(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE)
        end = closing.search(self.source, body)
        text = self.source[body : end.start() if end else None]
        if not end and "$" in text:
            reason = f"it has no closing {fence}, so the rest of the file is taken for code"
            self.macros.sources.omissions.append(Omission(self.place, fence, reason))
        if "math" in (name, info) and title:
            yield from display(title, self.place)
        self._move(body)
        if "math" in (name, info):
            yield from display(re.sub(r"\n(?=[ \t]*\n)", r" \\\\\n", text), self.place, quoted=True)
        elif name in ("=latex", "=tex"):
            yield from lex(text, self.place)
        elif name in ("=html", "raw"):
            preambles.of_text(text, self.place, self.macros)
        elif name == "eval-rst" and "math:" in text:
            reason = "reStructuredText is not read; use the directive {math}"
            self.macros.sources.omissions.append(Omission(self.place, "{eval-rst}", reason))
        elif name == "include":
            yield from self._included(title)
        elif children := _CHILD.search(info):
            for child in re.split("[\"']", children[0])[1::2]:
                yield from self._included(child)
        else:
            yield verbatim(text + "\n", self.place)
        self._move(end.end() if end else len(self.source))

    def _division(self, container: _Container, name: str, title: str) -> Iterator[Token]:
        if name.endswith(("-start", "-end")):  # the block lies between two such directives
            edge = "begin" if name.endswith("-start") else "end"
            yield Token(rf"\{edge}{{{container.kind}}}", self.place)
            container = container._replace(kind=None)
        yield from self._begin(container)
        if title and name not in ("figure", "only"):
            yield from Markdown(title.lstrip("`~:/"), self.place, self.macros).tokens()

    def _included(self, name: str) -> Iterator[Token]:
        sources = self.macros.sources
        with sources.included(name, "", self.place) as path:
            if path and path.suffix.lower() in (".tex", ".sty"):
                yield from lex(sources.text(path), Place(path))
            elif path and path.suffix.lower() in ("", ".md", ".markdown", ".qmd", ".rmd", ".txt"):
                yield from Markdown(sources.text(path), Place(path), self.macros).tokens()

    def _break(self) -> Iterator[Token]:
        if self.tabular:
            yield Token(r"\end{tabular}", self.place)
        self.fresh, self.tabular = True, False
        yield Token(PARAGRAPH, self.place)

    def _begin(self, container: _Container) -> Iterator[Token]:
        yield from self._close(MAX_BLOCKS - 1)
        self.open.append(container)
        if container.kind:
            yield Token(rf"\begin{{{container.kind}}}", self.place)

    def _leave(self, indent: int) -> Iterator[Token]:
        while self.open and not self.open[-1].fence and self.open[-1].indent >= indent:
            yield from self._close(len(self.open) - 1)

    def _close(self, depth: int) -> Iterator[Token]:
        while len(self.open) > depth:
            if kind := self.open.pop().kind:
                yield Token(rf"\end{{{kind}}}", self.place)


def _is_prose(directive: str) -> bool:
    """Any other name in braces may be a language, whose dollar signs are code."""
    return bool(_PROSE.fullmatch(directive) or block_of(directive))
