"""Mathematics in Typst's notation, and the typst wheel that sets it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from derive.errors import DeriveError
from derive.handouts.formats.breaking import BREAK, Formula
from derive.handouts.formats.displays import Displayed
from derive.terms import Term

FONT = '#set text(font: "New Computer Modern", size: 11pt)'

_ACCENTS = {"bar": "macron", "check": "caron", "ddot": "dot.double", "vec": "arrow"}
_OPERATORS = {"Σ": "sum", "Π": "product", "·": "dot.op", "/": "slash", "′": "prime"}
_WORDS = ("and", "or", "if", "otherwise", "i.i.d.", "independent")


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def typeset(
    source: str, kind: Literal["pdf", "svg", "png"], files: Mapping[str, bytes] | None = None
) -> bytes:
    """The wheel's own fonts give the same file everywhere, so the machine's are a last resort.

    A PDF is made to the standard for accessibility, under which a missing glyph is an error.
    """
    import typst

    def compiled(own_fonts: bool) -> Any:
        options: Any = {"pdf_standards": "ua-1"} if kind == "pdf" else {"ppi": 220.0}
        with TemporaryDirectory() as folder:  # Typst reads nothing outside it
            for name, content in {"main.typ": source.encode(), **(files or {})}.items():
                Path(folder, name).write_bytes(content)
            main = str(Path(folder, "main.typ"))
            return typst.compile(main, format=kind, ignore_system_fonts=own_fonts, **options)

    past_cyrillic = any(c >= "\u0530" and not "ᴀ" <= c <= "⋿" for c in source)
    for own_fonts in (True, False) if kind == "pdf" else (not past_cyrillic,):
        try:
            return bytes(compiled(own_fonts))
        except typst.TypstError as error:
            if not (lost := re.search(r'the text `"(.*?)"` could not be displayed', error.message)):
                raise DeriveError(f"Typst cannot set this: {error.message}") from None
    assert lost
    raise DeriveError(f"no font on this machine has {lost[1]!r}: install one, or write .html")


class TypstDisplay(Displayed):
    comma = r' class("normal", \,) '

    def equation(self, item: Formula) -> str:
        """For a sentence, with its text for a reader who cannot see it."""
        return f"#math.equation(alt: {string(str(item))}, ${self.inline(item)}$.body);"

    def numeral(self, digits: str) -> str:
        return digits

    def words(self, text: str) -> str:
        if gap := {"\N{THIN SPACE}": "thin", "\N{EM SPACE}": "quad"}.get(text):
            return gap
        return string(text.lstrip("\N{NO-BREAK SPACE}"))  # Typst sets its own space round words

    def bold(self, base: str) -> str:
        return f"bold({base})" if "α" <= base[:1] <= "ω" else f"bold(upright({base}))"

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        cells = "; ".join(", ".join(cell or "zws" for cell in row) + " " for row in rows)
        return f"mat(delim: #none, gap: #0.6em, {cells})"

    def rows(self, rows: Sequence[Sequence[str]]) -> str:
        return " \\ ".join(" & ".join([*row[:2], *(f"quad {c}" for c in row[2:])]) for row in rows)

    def letters(self, letters: str, upright: bool = False) -> str:
        if upright:
            return f"upright({self.letters(letters)})"
        marks = {"'": "prime", "*": "ast", " ": "space"}
        clusters = re.findall(r".[\u0300-\u036f]*", letters)
        drawn = " ".join(marks.get(c) or (c if c[0].isalnum() else "\\" + c) for c in clusters)
        return f"upright({drawn})" if letters.startswith("[") else drawn

    def operator(self, sign: str) -> str:
        return _OPERATORS.get(sign) or ("\\" + sign if sign in "#$&_^\\\";,|@{}[]()'" else sign)

    def function(self, name: str) -> str:
        limits = ", limits: #true" * (name.endswith(("lim", "min", "max")))
        return string(f" {name} ") if name in _WORDS else f"op({string(name)}{limits})"

    def row(self, pieces: Sequence[str]) -> str:
        return " ".join(pieces)

    def product(self, args: Sequence[Term]) -> str:
        """A name that is a word stands apart from the factors beside it."""
        word = r"(?:attach\(|overline\()*upright\(\w \w"
        return re.sub(rf"(?<=[\w)])(?<!em\)) (?={word})", " thin ", super().product(args))

    def scripts(self, base: str, below: str = "", above: str = "") -> str:
        before, mark, last = base.rpartition(BREAK)
        scripts = "".join(f", {side}: {s}" for side, s in (("b", below), ("t", above)) if s)
        return f"{before}{mark} attach({last}{scripts})".lstrip() if scripts else base

    def limits(self, base: str, below: str = "", above: str = "") -> str:
        return self.scripts(f"limits({base})", below, above)

    def marked(self, mark: str, body: str) -> str:
        return f"#boxed($display({body})$)" if mark == "box" else f"{mark}({body})"

    def accent(self, name: str, base: str, wide: bool = False) -> str:
        return f"{'overline' if wide and name == 'bar' else _ACCENTS.get(name, name)}({base})"

    def fraction(self, top: Term | str, bottom: Term | str) -> str:
        return f"frac({self.drawn(top)}, {self.drawn(bottom)})"

    def radical(self, body: str, degree: str = "") -> str:
        return f"root({degree}, {body})" if degree else f"sqrt({body})"

    def binomial(self, top: str, bottom: str) -> str:
        return f"binom({top}, {bottom})"

    def fenced(self, body: str, fence: str = "()", tall: bool = False) -> str:
        left, right = ("" if side == "." else "\\" + side for side in fence)
        if BREAK in body:
            size = 2.3 if tall else 1.2
            left, right = (s and f"lr({s}, size: #{size}em)" for s in (left, right))
        elif tall or fence[0] in "|‖":
            return f"lr({left} {body} {right})"
        return f"{left} {body} {right}"

    def abreast(self, items: Sequence[Formula]) -> str:
        return f"{self.operator(',')} wide ".join(map(self, items))

    def boxed(self, lines: Sequence[tuple[str, str]]) -> list[str]:
        rows = " \\ ".join(f"{left} & {right}" for left, right in lines)
        return [self.marked("box", rows)]

    def indented(self, line: str) -> str:
        return r'wide class("normal", zws) ' + line
