"""What a column is called: its letter, its name and its unit."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.tables.numerals import Cell
from derive.terms import FUNCTIONS
from derive.terms.names import plain

_UNIT = r"""( [pnµμumcdhkMG]? (m|g|s|A|K|mol|M|L|l|Hz|N|Pa|bar|J|W|V|Ω|[oO]hm|eV|cal|rad|C|F|T|U)
    | sec(onds?)? | min(utes?)? | h(ours?|rs?)? | d(ays?)? | y(ears?|r) | [°º][CF]? | %
    | [dD]eg(rees?)?\.?\ ?[CFK]? | mph | km/?h
    | atm | [tT]orr | mmHg | psi | pp[mb] | rpm | dB | ft | in | lbs? | cc | counts | a\.?u\.? | AU
    ) (\^?[-−]?[1-4] | ⁻?[¹²³])?"""
_UNITS = re.compile(rf"(1/)?{_UNIT}([/·*.\ ]{_UNIT})*", re.VERBOSE)
_TOP = re.compile(rf"[sN]?{_UNIT}n?", re.VERBOSE)  # perhaps at standard conditions: smL, mln
_ERRORS = re.compile(
    r"""(.*[\ _.])? ( err(or)?s? | sigma | σ | sd | se | sem | st(d|andard)?[\ _.]?(dev|err)\w*
        | std | unc(ert\w*)? | ± | \+/?- ) ([\ _.].*)? | (err|sigma|σ|±|[dsuδΔ])_?[xy]
        | [xy]_?(err|sd|se) | [σ±].+""",
    re.VERBOSE | re.IGNORECASE,
)
_BRACKETED = re.compile(r"(.*?)\s*(?:\((.*)\)|\[([^][]*)\])")


@dataclass(frozen=True)
class Header:
    """`text` is the header as written: `P (bar)` has the name `P` and the unit `bar`."""

    index: int
    text: str = ""
    name: str = ""
    unit: str = ""
    above: str = ""  # its group, or its name if `text` is a unit that was not known as one

    @property
    def letter(self) -> str:
        """As in a spreadsheet: A to Z, then AA."""
        rest, last = divmod(self.index, 26)
        return (Header(rest - 1).letter if rest else "") + chr(ord("A") + last)

    @cached_property
    def symbol(self) -> str:
        """The plain name of the symbol that it spells: `[S]`, `x₁`, `$C_{e}$` and `λ` do."""
        name = re.sub("[₀-₉ₐ-ₜ]+", r"_\g<0>", self.name)
        return plain(re.sub(r"\\(mathrm|text)|[$\\{}]", "", unicodedata.normalize("NFKC", name)))

    @property
    def axis(self) -> str:
        """The x of `Length (x)`, or of Origin's `A(X)`."""
        return self.unit.lower() if self.unit in ("x", "y", "X", "Y") else ""

    @cached_property
    def is_error(self) -> bool:
        """Whether it is named like a column of errors: `sd`, `y_err`, `σ_y`, `sy`."""
        return self.name != "Se" and bool(_ERRORS.fullmatch(self.name))

    def __str__(self) -> str:
        return f'{self.letter} "{self.text}"' if self.text else self.letter


@lru_cache(maxsize=16)  # many small fits from Python have the same ones
def read_headers(width: int, *rows: tuple[Cell, ...]) -> tuple[Header, ...]:
    """The headers, from rows of names which may have groups above them and units below."""
    labels = [[_label(cell) for cell in row] + [""] * (width - len(row)) for row in rows]
    units = [""] * width
    for k in range(len(labels) - 1, 0, -1):
        if has_units(labels[k]) and _stand_beneath(labels[k], labels[k - 1]):
            units = [re.sub(r"^[([](.*)[])]$", r"\1", unit).strip("-–") for unit in labels[k]]
            del labels[k:]  # with any remarks beneath the units, as Origin writes them
            break
    headers = []
    for j in range(width):
        # A name that spans two rows stands in the upper one, but so may a title in the corner.
        stack = [row[j] for row in labels if row is labels[-1] or sum(map(bool, row)) > 1]
        above, text = ["", "", *filter(None, stack)][-2:]
        if units[j]:
            headers.append(Header(j, f"{text} ({units[j]})", _name_and_unit(text)[0], units[j]))
        else:
            headers.append(Header(j, text, *_name_and_unit(text), above))
    return tuple(headers)


def is_unit(text: str) -> bool:
    return bool(_UNITS.fullmatch(text))


def has_units(row: Sequence[Cell]) -> bool:
    """Whether most of the row's labels look like units."""
    labels = [label for label in map(_label, row) if label]
    units = [x for x in labels if is_unit(x) or re.fullmatch(r"[-–]|[([].*[])]", x)]
    return 2 * len(units) > len(labels)


def _label(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    printable = "".join(c if c.isprintable() else " " for c in cell[:200])
    return " ".join(re.sub(r"^#\s*(?=[\w([])|^% ", "", printable).split())


def _stand_beneath(units: list[str], names: list[str]) -> bool:
    return all(name for unit, name in zip(units, names, strict=False) if unit)


def _name_and_unit(text: str) -> tuple[str, str]:
    text = text.replace("（", "(").replace("）", ")")
    match = _BRACKETED.fullmatch(text)
    if match and match[1] and match[1] not in FUNCTIONS and not match[1].endswith("/"):
        return match[1], match[2] or match[3] or ""
    for gap in re.finditer(r"\s*/\s*|,\s+|\s+in\s+", text):
        name, unit = text[: gap.start()], text[gap.end() :]
        *words, last = name.split() or [""]
        # In `flow mL/min` the slash is within the unit.
        if gap[0] == "/" and len(last) > 1 and _TOP.fullmatch(last) and is_unit(unit):
            return " ".join(words) or text, f"{last}/{unit}"
        # `t/s` has a unit, but `1/T` and `V/A` may be quotients.
        quotient = gap[0] == "/" and (name.isdigit() or re.fullmatch("[ACFLMNTU]", unit))
        if name and _UNITS.fullmatch(unit) and not quotient:
            return name, unit
    return text, ""
