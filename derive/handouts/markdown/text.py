"""Ordinary Markdown as the blocks of a handout."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import (
    Block,
    Code,
    Heading,
    Inline,
    Items,
    Paragraph,
    Picture,
    Ref,
    Style,
    Styled,
    Table,
    plain,
)
from derive.handouts.markdown.dialects import BAR, NEWLINE, in_common
from derive.handouts.markdown.divisions import Run
from derive.handouts.written import Written

MAX_PICTURE = 20 * 10**6  # bytes

_STYLES: dict[str, Style] = {"em": "emphasis", "strong": "strong"}
_PARSER = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    .disable("math_block")  # a display may stand anywhere in a paragraph
    .use(attrs_plugin, after=["image"])
    .use(sub_plugin)
    .use(superscript_plugin)
)
_ITEM = re.compile(r"\(?([a-z]|[ivx]+|\d+)\)\s|([a-h]|[ivx]+)\.\s")  # as in (a), b. or (iii)


@dataclass
class Text:
    """`formula` and `display` get LaTeX; `display` also gets its first and last line."""

    path: Path
    find: Callable[[str], Path]
    formula: Callable[[str], Written | Ref]
    display: Callable[[str, int, int], Sequence[Block]]
    notes: dict[str, str] = field(default_factory=dict)
    line: int = 0  # that is being read

    def blocks(self, run: Run) -> list[Block]:
        source = in_common("\n".join(run.lines) + "\n", self.notes)
        spans = (1 + line.count(NEWLINE) for line in source.split("\n"))
        try:
            return list(
                self._blocks(Node(_PARSER.parse(source)), [*accumulate(spans, initial=run.line)])
            )
        except DeriveError as error:
            raise DeriveError(f"{self.path}:{self.line}: {error}") from None

    def _blocks(self, parent: Node, lines: Sequence[int]) -> Iterator[Block]:
        """`lines` has the number in the file of each line that the parser saw."""
        for node in parent.children:
            start, end = node.map or (0, 0)
            self.line = lines[start]
            match node.type:
                case "paragraph":
                    yield from self._paragraph(node.children[0])
                case "heading":
                    yield Heading(self.words(node.children[0]), int(node.tag[1]))
                case "bullet_list" | "ordered_list":
                    number = int(node.attrs.get("start", 1)) if node.tag == "ol" else None
                    yield Items([list(self._blocks(item, lines)) for item in node.children], number)
                case "table":
                    rows = (row for half in node.children for row in half.children)
                    header, *body = ([self.words(c.children[0]) for c in r.children] for r in rows)
                    yield Table(header, body, numbered=False)
                case "fence" | "code_block" if node.info.strip() != "math":
                    yield Code(node.content.replace(NEWLINE, "\n").rstrip("\n"))
                case "html_block":
                    if rest := re.sub(r"<!--.*?-->", "", node.content, flags=re.DOTALL).strip():
                        yield from self._after_comment(rest, node.content, lines[start:])
                case "fence":
                    yield from self.display(node.content, self.line, lines[end] - 1)
                case _:
                    yield from self._blocks(node, lines)

    def _after_comment(self, rest: str, whole: str, lines: Sequence[int]) -> Iterator[Block]:
        if rest.startswith("<"):
            raise DeriveError("a lesson is set in other formats too, so write Markdown, not HTML")
        skipped = whole[: max(0, whole.find(rest[:20]))].count("\n")
        yield from self._blocks(Node(_PARSER.parse(rest)), lines[skipped:])

    def _paragraph(self, inline: Node) -> Iterator[Block]:
        """A display, a picture or a lettered item stands on its own."""
        words: list[Inline] = []
        for node in [*inline.children, None]:
            if node and not (node.type in ("math_inline_double", "image") or _ends_a_line(node)):
                words += self._words(node)
                continue
            if plain(tuple(words)).strip():
                words[0], words[-1] = (
                    _trimmed(words[0], str.lstrip),
                    _trimmed(words[-1], str.rstrip),
                )
                yield Paragraph(tuple(filter(None, words)))
            words = []
            if node and node.type == "image":
                yield self._picture(node)
            elif node and _ends_a_line(node):
                self.line += node.type != "html_inline"
            elif node:
                last = self.line + node.content.count(NEWLINE)
                yield from self.display(node.content.replace(NEWLINE, "\n"), self.line, last)
                self.line = last

    def words(self, parent: Node) -> tuple[Inline, ...]:
        return tuple(word for node in parent.children for word in self._words(node))

    def _words(self, node: Node) -> Iterator[Inline]:
        match node.type:
            case "softbreak" | "hardbreak":
                self.line += 1
                yield " "
            case "math_inline" | "math_inline_double":
                formula = self.formula(node.content.replace(BAR, "|").replace(NEWLINE, "\n"))
                yield from [formula] * (isinstance(formula, Ref) or bool(formula.latex))
            case "sub" | "sup":
                script = re.sub(r"[^\w+−°‡*.,-]", " ", plain(self.words(node)))
                yield Written(rf"{{}}{'_' if node.type == 'sub' else '^'}{{\mathrm{{{script}}}}}")
            case "em" | "strong":
                yield Styled(_STYLES[node.type], self.words(node))
            case "code_inline":
                yield Styled("code", node.content)
            case "link":
                yield from (words := self.words(node))
                yield from [f" ({node.attrs['href']})"] * (plain(words) != node.attrs["href"])
            case "image":
                raise DeriveError("a picture has to stand in a paragraph of its own")
            case "text" if command := re.search(r"\\[a-zA-Z]+(?=\{)", node.content):
                raise DeriveError(f"{command[0]} is LaTeX: put it between dollar signs")
            case "html_inline" if re.fullmatch(r"<br ?/?>", node.content):
                yield " "
            case _ if node.content and not node.content.startswith("<!--"):
                yield re.sub(r"(?<!-)--(?!-)", "–", node.content.replace("---", "—"))

    def _picture(self, node: Node) -> Picture:
        """Any kind but PNG and JPEG is drawn as a PNG, which every format can hold."""
        from derive.handouts.formats.typst import typeset

        path = self.find(unquote(str(node.attrs["src"])))
        content, name = files.read_bytes(path, MAX_PICTURE), "picture" + path.suffix.lower()
        if not re.fullmatch(r"picture\.(png|jpe?g|gif|svg|webp|pdf)", name):
            raise DeriveError(f"{path}: a picture is a PNG, JPEG, GIF, SVG, WebP or PDF file")
        page = f'#set page(width: auto, height: auto, margin: 0pt)\n#image("{name}", width: 12cm)'
        drawn = typeset(page, "png", {name: content})  # which also shows that it is a picture
        width = re.fullmatch(r"(100|[1-9]\d?)%", str(node.attrs.get("width")))
        picture = Picture(
            drawn, "png", plain(self.words(node)) or path.stem, int(width[1]) if width else 0
        )
        if name.endswith(("png", "jpg", "jpeg")):
            return replace(picture, content=content, kind="png" if name.endswith("png") else "jpg")
        return picture


def _ends_a_line(node: Node) -> bool:
    if node.type == "softbreak":
        after = node.next_sibling
        return bool(after and after.type == "text" and _ITEM.match(after.content))
    return node.type == "hardbreak" or (node.type == "html_inline" and node.content[:3] == "<br")


def _trimmed(word: Inline, strip: Callable[[str], str]) -> Inline:
    return strip(word) if isinstance(word, str) else word
