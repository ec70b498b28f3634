"""Plain Unicode text, for the terminal."""

import re
import textwrap
from collections.abc import Sequence
from math import inf

from rich.cells import cell_len

from derive.handouts.document import Figure, Picture, Prose, Table
from derive.handouts.editions import Number
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.displays import Aligned, Displayed, Row
from derive.handouts.formats.renderer import Paged, alignments, bulleted
from derive.handouts.written import Written
from derive.terms import Text

COLUMNS = 96
_INDENT = "    "
_TIE = "\N{NO-BREAK SPACE}"


class TextDisplay(Displayed, Text):
    def ruler(self, room: float = inf) -> "TextDisplay":
        return TextDisplay(self.bare_sums, room)

    def size(self, drawn: str) -> float:
        return cell_len(drawn.replace(BREAK, "")) / 2

    def inline(self, item: Formula) -> str:
        return self(item)  # text has no stacked fractions

    def row(self, pieces: Sequence[str]) -> str:
        return (
            "".join(pieces) if pieces[0] == "E" and pieces[-1][:1] == "[" else super().row(pieces)
        )

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        return super().scripts(base, below, above.replace("′", "'"))

    def words(self, text: str) -> str:
        return " ".join(text.split())

    def abreast(self, items: Sequence[Formula]) -> str:
        return f"{self.operator(',')}   ".join(map(self, items))

    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        inside = _met(lines)
        width = max(map(cell_len, inside))
        rule = "─" * (width + 2)
        return [f"┌{rule}┐", *(f"│ {_padded(line, width)} │" for line in inside), f"└{rule}┘"]

    def indented(self, line: str) -> str:
        return _INDENT + line


class WrittenText(TextDisplay):
    """For a formula as written, whose pieces come one symbol at a time."""

    def row(self, pieces: Sequence[str]) -> str:
        line = re.sub(r" (?=[,.;:!]( |$))", "", " ".join(filter(None, pieces)))
        return re.sub(r"(^|[=<>≤≥≈,] )− ", r"\1−", line)

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        return super().scripts(base, below.replace(" ", ""), above.replace(" ", ""))

    def rows(self, rows: Sequence[Sequence[str]]) -> str:
        return "\n".join(_met([(row[0], "   ".join(row[1:])) for row in rows if row]))

    def over(self, top: str, bottom: str) -> str:
        return "/".join(self.fenced(side) if " " in side else side for side in (top, bottom))

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        return base + "\u20d7" if name == "vec" else super().accent(name, base, wide)


class Terminal(Paged):
    notation = TextDisplay
    reason_scale = 1.0
    width = (COLUMNS - len(_INDENT)) / 2 - 1

    def page(self, body: str) -> str:
        title = _wrapped(self.words(self.document.title))
        head = [
            title,
            "═" * min(cell_len(title), COLUMNS),
            " · ".join(map(self.words, self.byline)),
        ]
        return "\n".join(filter(None, head)).replace(_TIE, " ") + f"\n\n{body}\n".replace(_TIE, " ")

    def escaped(self, text: str) -> str:
        return text

    def math(self, item: Formula) -> str:
        drawn = str(item) if isinstance(item, Written) else self.draw(item)
        return drawn.replace(" ", _TIE) if len(drawn) < COLUMNS / 3 else drawn

    def measure(self, words: Prose) -> float:
        return cell_len(self.words(words)) / 2

    def heading(self, words: str, level: int) -> str:
        return f"{words}\n{('─' if level == 1 else '·') * cell_len(words)}"

    def items(self, items: Sequence[str], start: int | None) -> str:
        return bulleted(items, start, "•")

    def code(self, text: str) -> str:
        return textwrap.indent(text, _INDENT)

    def picture(self, picture: Picture) -> str:
        return _wrapped(f"[Picture: {self.words(picture.description)}]")

    def written(self, formula: Written, number: Number | None) -> str:
        return self.aligned(Aligned([Row("", "", str(formula).split("\n"))]), number)

    def paragraph(self, words: str) -> str:
        return _wrapped(words)

    def question(self, words: str, number: Number) -> str:
        return _wrapped(f"({number.mark}) {words}", _INDENT)

    def aligned(self, display: Aligned, number: Number | None) -> str:
        halves: list[tuple[str, str]] = []
        reasons: dict[int, list[str]] = {}
        for row in display.rows:
            lines = row.halves()
            if row.right[0].startswith("┌"):  # the sign stands beside the box's first line of text
                sides = [(row.left, row.op) if k == 1 else ("", " ") for k in range(len(lines))]
                lines = [
                    (left, f"{op} {line}" if row.op else line)
                    for (left, op), line in zip(sides, row.right, strict=True)
                ]
            last = len(halves) + len(lines) - 1 - row.right[-1].startswith("└")
            halves += lines
            reason = self.words(row.reason)
            if display.reason_width:
                reasons[last] = textwrap.wrap(reason, int(2 * display.reason_width) + 1)
                halves += [("", "")] * (last + len(reasons[last]) - len(halves))
            else:
                halves += [
                    ("", f"{_INDENT}[{line}]") for line in textwrap.wrap(reason, COLUMNS // 2)
                ]
        drawn = _met(halves)
        width = max(map(cell_len, drawn)) + len(_INDENT)
        for start, reason_lines in reasons.items():
            for k, line in enumerate(reason_lines, start):
                drawn[k] = _padded(drawn[k], width) + line
        if number:
            tag = f" ({number.mark})"
            drawn[last] = _padded(drawn[last], COLUMNS - len(_INDENT + tag)) + tag
        return "\n".join((_INDENT + line).rstrip() for line in drawn)

    def table(self, table: Table, number: Number | None) -> str:
        caption = self._caption(table.caption, number) if number else ""
        return self.joined([caption, *map(self._grid, self.slices(table))])

    def _grid(self, table: Table) -> str:
        cells = self.cells(table)
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(_padded, row, widths, alignments(table))).rstrip() for row in cells]
        rule = "─" * (sum(widths) + 2 * len(widths) - 2)
        lines.insert(1, rule)
        if table.totals:
            lines.insert(-1, rule)
        return "\n".join(_INDENT + line for line in lines)

    def figure(self, figure: Figure, number: Number) -> str:
        return self._caption(figure.caption, number, " [Drawn when saved with -o FILE.]")

    def _caption(self, caption: Prose, number: Number, more: str = "") -> str:
        return _wrapped(f"{self.reference(number)}. {self.words(caption)}{more}")

    def room(self, lines: int) -> str:
        return ""


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, COLUMNS, subsequent_indent=indent, break_on_hyphens=False)


def _padded(text: str, width: int, side: str = "l") -> str:
    space = " " * (width - cell_len(text))
    return text + space if side == "l" else space + text


def _met(halves: Sequence[tuple[str, str]]) -> list[str]:
    """Lines whose halves meet at one column."""
    width = max(cell_len(left) for left, _ in halves)
    return [_padded(left, width, "r") + " " * bool(width) + right for left, right in halves]
