"""An atom is what TeX sets as one piece: a nucleus with its accent and scripts."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from derive.reading.copying import replace
from derive.reading.vocabulary import CELL, CLOSERS, LINE, RELATIONS
from derive.terms.caching import cached
from derive.terms.names import ACCENTS

_ENDS = {*RELATIONS, ",", CELL, LINE}
T = TypeVar("T")
Row = tuple["Atom", ...]
Kind = Literal[
    "name",
    "number",
    "sign",
    "function",
    "big",
    "group",
    "command",
    "set",
    "table",
    "word",
    "law",
    "unknown",
]


@dataclass(frozen=True, eq=False)
class Atom:
    """`parts` holds the inside of a group, or the arguments of `\\frac`, `\\sqrt` or a wide bar.

    A table's one part has its cells, with the signs `&` and `\\\\` between.
    `mark` is what is raised but belongs to a name: primes, a star, a label.
    """

    kind: Kind
    text: str
    at: int
    end: int
    spaced: int = 0
    parts: tuple[Row, ...] = ()
    below: Row = ()
    above: Row = ()
    accent: str = ""
    mark: str = ""
    upright: bool = False
    operator: bool = False  # set by \operatorname or \mathbb
    bold: bool = False
    hidden: bool = False  # a bracket that was typed as braces

    @cached
    def sign(self) -> str:
        """Its text if it is an operator, a relation or a separator."""
        return self.text if self.kind == "sign" else ""

    @cached
    def label(self) -> str:
        """As plain text."""
        parts = list(map(label, self.parts))
        nucleus = self.text + ",".join(parts) + CLOSERS.get(self.text, "") * (self.kind == "group")
        if self.text == r"\frac":
            pairs = zip(parts, self.parts, strict=True)
            nucleus = "/".join(f"({text})" if len(part) > 1 else text for text, part in pairs)
        raised = f"^{label(self.above)}" if self.above else ""
        return nucleus + ACCENTS.get(self.accent, "") + label(self.below) + raised + self.mark

    @cached
    def inner(self) -> Row:
        """The atoms in its parts and scripts, at any depth."""
        return tuple([a for row in (*self.parts, self.below, self.above) for a in walk(row)])

    @cached
    def rows(self) -> tuple[Row, ...]:
        """The rows in its parts and its superscript, at any depth."""
        return tuple([r for row in (*self.parts, self.above) if row for r in rows_in(row)])

    @cached
    def plain(self) -> bool:
        return not (self.below or self.above or self.accent or self.mark)

    @property
    def is_letter(self) -> bool:
        return self.kind == "name" and not self.text[1:].strip("′") and self.plain

    @property
    def transposed(self) -> bool:
        return any(atom.sign == "⊤" for atom in self.above)

    @cached
    def is_bracket(self) -> bool:
        return self.kind == "group" and self.text in ("(", "[", r"\{")

    @property
    def looks_bracketed(self) -> bool:
        """A bracket, or a name such as `[X]`."""
        return self.is_bracket or self.text[0] == "["

    @property
    def is_operand(self) -> bool:
        """Whether a sign after it is binary."""
        is_postfix = self.sign in ("!", "%", "…") or (self.sign == "|" and bool(self.below))
        return is_postfix or self.kind not in ("big", "function", "sign")

    def holding(self, parts: tuple[Row, ...], below: Row, above: Row) -> Atom:
        """The same atom if these are its own, so that what is known of it stays known."""
        is_same = (parts, below, above) == (self.parts, self.below, self.above)
        return self if is_same else replace(self, parts=parts, below=below, above=above)

    def beside(self, kind: Kind, text: str, *parts: Row) -> Atom:
        """A new atom that has this one's place."""
        return Atom(kind, text, self.at, self.end, parts=parts)


def label(row: Row) -> str:
    """The atoms as plain text, as a subscript stands in a name."""
    return "".join([atom.label for atom in row]) if row else ""


def walk(row: Row) -> list[Atom]:
    """Every atom, at any depth."""
    atoms = []
    for atom in row:
        atoms.append(atom)
        atoms += atom.inner
    return atoms


def names_in(row: Row) -> Iterator[Atom]:
    return (atom for atom in walk(row) if atom.kind == "name")


def has_sum(row: Row) -> bool:
    return any(atom.kind == "big" for atom in walk(row))


def with_next(row: Sequence[T]) -> Iterator[tuple[T, T | None]]:
    """Each item with the one that follows it, if any does."""
    return zip(row, [*row[1:], None], strict=False)


def split(row: Row, signs: Collection[str]) -> tuple[list[Row], list[Atom]]:
    """The pieces between these signs, and the signs."""
    if not (cuts := [k for k, atom in enumerate(row) if atom.sign and atom.sign in signs]):
        return [row], []
    pieces = [row[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
    return pieces, [row[k] for k in cuts]


def products(row: Row) -> Iterator[Row]:
    """The row cut before each binary + or −, and at each relation or comma."""
    start = 0
    for k, atom in enumerate(row):
        if atom.sign and (atom.sign in _ENDS or is_binary(row, k)):
            yield row[start:k]
            start = k
    yield row[start:]


def rows_in(row: Row) -> list[Row]:
    """The row, and each row inside it but for subscripts."""
    return [row, *(inner for atom in row for inner in atom.rows)]


def is_binary(row: Row, k: int) -> bool:
    """Whether the atom at `k` is a + or − between two operands."""
    return k > 0 and row[k].sign in ("+", "-") and row[k - 1].is_operand


def spelling(row: Row) -> str:
    """What the atoms look like, for telling two spellings apart."""
    return "".join(_spelling(atom) for atom in row)


def _spelling(atom: Atom) -> str:
    parts = "".join(f"{{{spelling(part)}}}" for part in atom.parts)
    scripts = (("_", atom.below), ("^", atom.above))
    shown = "".join(f"{mark}{{{spelling(script)}}}" for mark, script in scripts if script)
    return (f"\\{atom.accent} " if atom.accent else "") + atom.text + parts + atom.mark + shown
