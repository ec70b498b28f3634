"""A formula as clauses: chains of relations, the words between them, and the rows they are for."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derive.reading.copying import replace
from derive.reading.limits import Unreadable, check_depth, within
from derive.reading.syntax.atoms import Atom, Row, is_binary, rows_in, spelling, split, walk
from derive.reading.syntax.layout import layout
from derive.reading.syntax.leniency import leniently
from derive.reading.syntax.pieces import concealed
from derive.reading.syntax.tokens import Token
from derive.reading.vocabulary import RELATIONS, TIMES
from derive.terms.caching import cached

_CODES = {"if": "?", r"\quad": "~"}
_NUMBERED = re.compile(r"\(\{[\d.]+[a-z]?\}")  # the spelling of an equation's number
_LIMIT = r"[^,=≤<≥>≠…∀?~:∈⇒]+"
_LETTERS = r"(?P<letters>[^\W\d](?:,[ijkl])*)"
_LIST = rf"(?P<lower>{_LIMIT})(?P<more>(?:,{_LIMIT}){{,3}}),?…,?(?P<upper>[#\w](?:[-+]#)?)"
_RANGES = (
    rf"[∀?]?{_LETTERS}[=∈]{_LIST}",
    r"[∀?]?(?P<lower>#)≤(?P<letters>[i-lt](?:,[i-l])*)≤(?P<upper>[#\w](?:[-+]#)?)",
    r"∀(?P<letters>[^\W\d](?:,[^\W\d])*)(?:∈ℝ|$)",
    rf"∀{_LETTERS}",
)
# A quantifier stands at either end, and no sign of the relation touches it.
_QUANTIFIERS = [
    re.compile(form)
    for body in _RANGES
    for form in (rf"(?:[,~]+|(?=[∀?])){body}$", rf"^{body}(?:[,:~]+|(?<=∀.))(?=.)")
]


@dataclass(frozen=True)
class Clause:
    """Sides with relation signs between. `joint` leads to it: nothing, `,`, `if`, `or` or `⇒`."""

    joint: str
    sides: tuple[Row, ...]
    signs: tuple[Atom, ...]

    @property
    def is_equation(self) -> bool:
        """Whether its first link is one."""
        return bool(self.signs) and self.signs[0].text in ("=", "≔")


@dataclass(frozen=True)
class Formula:
    """Each quantifier is a big ∀, with limits as a sum has them."""

    latex: str
    clauses: tuple[Clause, ...]
    quantifiers: Row = ()
    guesses: tuple[Token, ...] = ()  # its macros that have no definition
    unpaired: Token | None = None  # a bracket with no partner, which has been mended
    is_cut: bool = False  # whether the remarks after its first chain have been left out

    @property
    def sides(self) -> list[Row]:
        return [side for clause in self.clauses for side in clause.sides]

    @cached
    def atoms(self) -> list[Atom]:
        """At any depth."""
        return [atom for side in self.sides for atom in walk(side)]

    @cached
    def rows(self) -> list[Row]:
        """The sides, and each row inside them but for subscripts."""
        return [row for side in self.sides for row in rows_in(side)]


@lru_cache(maxsize=4096)
def parsed(latex: str) -> Formula:
    with within(latex):
        row, guesses = layout(latex)
        return replace(_formula(latex, _with_decimals(row)), guesses=tuple(guesses))


class Unread(NamedTuple):
    """What is left unread of a text's formulas: the keys of some pieces, and any remarks."""

    keys: tuple[str, ...] = ()
    has_arrays: bool = False
    remarks: bool = False


@lru_cache(maxsize=1024)
def partly_parsed(latex: str, unread: Unread) -> Formula:
    with within(latex):
        row, guesses, unpaired = leniently(latex)
        chain = row[: remarks_in(row)] if unread.remarks else row
        known = _with_decimals(concealed(chain, unread.keys, unread.has_arrays))
        formula = replace(_formula(latex, known), guesses=tuple(guesses), unpaired=unpaired)
        return replace(formula, is_cut=len(chain) < len(row))


def remarks_in(row: Row) -> int:
    """Where the first chain ends, and ranges or conditions follow."""
    first = next((k for k, atom in enumerate(row) if atom.sign in RELATIONS), len(row))
    for k in range(first, len(row)):
        rest = [atom.sign for atom in row[k:]]
        if rest[0] in ("if", "∀") or (rest[:2] == [",", r"\quad"] and RELATIONS.intersection(rest)):
            return k
    return len(row)


def _formula(latex: str, row: Row) -> Formula:
    row, quantifiers = _opened(_trimmed(row)), list[Atom]()
    while found := _quantifier(row):
        row, quantifier = found
        quantifiers.append(quantifier)
        check_depth(len(quantifiers), quantifier.at)
    return Formula(latex, tuple(_clauses(_trimmed(row))), tuple(quantifiers))


def _with_decimals(row: Row, is_one: bool = False) -> Row:
    """The comma of `0,5 · 2` is a decimal point where no list could stand.

    That is in a sum or a product, or where the row `is_one` number, as below a fraction's bar.
    """
    row = tuple(_inner_decimals(atom, row[k - 1] if k else None) for k, atom in enumerate(row))
    sides, signs = split(row, RELATIONS)
    commas = [k for k, atom in enumerate(row) if atom.sign == ","]
    is_one |= bool(signs) and (signs[-1].sign == "≈" or _is_worked(sides[0])) and len(sides[-1]) < 5
    is_worked = is_one or all(
        _is_worked(side) for side in sides if any(atom.sign == "," for atom in side)
    )
    if not (commas and is_worked) or not all(
        _is_decimal(row[max(k - 1, 0) : k + 3]) for k in commas
    ):
        return row
    for k in reversed(commas):
        number = replace(row[k + 1], text=f"{row[k - 1].text}.{row[k + 1].text}", at=row[k - 1].at)
        row = (*row[: k - 1], number, *row[k + 2 :])
    return row


def _inner_decimals(atom: Atom, before: Atom | None) -> Atom:
    is_quotient = atom.text in (r"\frac", r"\sqrt")
    is_factor = atom.text == "(" and not (before and before.kind in ("name", "function"))
    if not (is_quotient or is_factor) or not any(part.sign == "," for part in atom.inner):
        return atom
    if is_factor and not all(part.kind in ("number", "sign") for part in atom.parts[0]):
        return atom
    return replace(atom, parts=tuple(_with_decimals(part, is_quotient) for part in atom.parts))


def _is_worked(side: Row) -> bool:
    is_sum = any(is_binary(side, k) or atom.sign in TIMES for k, atom in enumerate(side))
    is_quotient = any(atom.text == r"\frac" for atom in side)
    return (is_sum or is_quotient) and all(atom.sign not in ("…", "±") for atom in side)


def _is_decimal(atoms: Row) -> bool:
    if len(atoms) < 3 or any(atom.sign == "," for atom in atoms[3:]):
        return False
    whole, _, part = atoms[:3]
    is_digits = whole.plain and (whole.text + part.text).isdecimal() and not part.spaced
    return is_digits and (whole.text == "0" or len(part.text) != 3)


def _trimmed(row: Row) -> Row:
    if len(row) > 2 and row[-2].sign == r"\quad" and _NUMBERED.fullmatch(spelling(row[-1:])):
        row = row[:-1]
    kept = [k for k, atom in enumerate(row) if atom.sign not in (".", ",", r"\quad")]
    first = next((k for k, atom in enumerate(row) if atom.sign != r"\quad"), 0)
    return row[first : kept[-1] + 1] if kept else ()


def _opened(row: Row) -> Row:
    """Without the brackets of a last `(x > 0)` or of `i ∈ {1, …, n}`, or a gap after a word."""
    atoms: list[Atom] = []
    for atom in row:
        signs = {inner.sign for inner in atom.parts[0]} if atom.is_bracket and atom.plain else set()
        if atoms and atoms[-1].sign in ("∀", "if") and atom.sign == r"\quad":
            continue
        if (
            atoms[1:]
            and atoms[-1].sign == "∈"
            and "…" in signs
            and _is_subscript(atoms[-2].text, row)
            and atoms[-2].plain
        ):
            atoms += atom.parts[0]
        elif atoms and atom is row[-1] and signs & {*RELATIONS, "∀"} and _is_aside(atoms[-1], atom):
            inside = _opened(atom.parts[0])
            worded = inside[0].sign in ("if", "∀")
            atoms += [Atom("sign", "," if worded else "if", atom.at, atom.at), *inside]
        else:
            atoms.append(atom)
    return tuple(atoms)


def _is_aside(before: Atom, group: Atom) -> bool:
    """Whether it is no argument, as that of `P(X > 0)` or `E[Y | X = 0]` is."""
    return (before.kind != "name" and before.text != "1") or not (
        before.text in (*"EPpI", "Pr", "Prob")
        or (before.text == "1" and (before.bold or group.text != "(" or not group.spaced))
        or ("|" in spelling(group.parts[0])[:-1] and not group.spaced)
    )


def _quantifier(row: Row) -> tuple[Row, Atom] | None:
    """The row without one quantifier, and that quantifier."""
    if not any(atom.sign in ("∀", "…", "≤") for atom in row):
        return None
    # One character for each atom, so that a pattern's offsets are the row's.
    code = "".join(
        a.text[0] if a.is_letter or spelling((a,)) == "ℝ" else _CODES.get(a.sign, a.sign[:1] or "#")
        for a in row
    )
    for pattern in _QUANTIFIERS:
        if found := pattern.search(code, max(0, len(code) - 60) * (pattern.pattern[0] != "^")):
            part = {name: row[slice(*found.span(name))] for name in found.groupdict()}
            rest, below = row[: found.start()] + row[found.end() :], part["letters"]
            if "∀" not in found[0] and not _is_subscript(below[0].text, rest):
                continue
            at, end = row[found.start()].at, row[found.end() - 1].end
            if "lower" in part:
                _check_step(part["lower"], part.get("more", ()))
                below = (*below, Atom("sign", "=", at, at), *part["lower"])
            return rest, Atom("big", "∀", at, end, below=below, above=part.get("upper", ()))
    return None


def _is_subscript(letter: str, row: Row) -> bool:
    scripts = (script for atom in walk(row) for script in (atom.below, atom.above))
    return any(atom.text == letter for script in scripts for atom in walk(script))


def _check_step(first: Row, more: Row) -> None:
    start, *rest = map(spelling, split(first + more, (",",))[0])
    counted = [str(int(start) + k + 1) for k in range(len(rest))] if start.isdecimal() else []
    if rest != counted:
        raise Unreadable("rows go up by one, as in i = 1, 2, \\dots, n", more[1].at)


def _clauses(row: Row) -> list[Clause]:
    if len(row) > 2 and row[1].sign == ":" and not any(atom.sign in RELATIONS for atom in row):
        row = (row[0], replace(row[1], text="=" if row[-2].sign == "," else ":"), *row[2:])  # data
    pieces, joints = split(_without_gaps(_described(row)), (",", "if", "⇒", "or"))
    rows, pending, joint = list[tuple[str, Row]](), list[Atom](), ""
    for piece, sign in zip(pieces, [*joints, None], strict=True):
        pending += piece
        if any(atom.sign in RELATIONS for atom in piece):
            rows.append((joint, tuple(pending)))
            pending, joint = [], sign.text if sign else ""
        elif sign and sign.text == ",":
            pending += [sign] * bool(piece)  # a list: `a, b > 0` or `x = 1, 2, 3`
        elif sign and rows and not pending:
            joint = sign.text
        elif sign:
            raise Unreadable("a relation has to come before this", sign.at)
    if rows and joint == "," and pending:
        comma = Atom("sign", ",", pending[0].at, pending[0].at)
        rows[-1] = rows[-1][0], (*rows[-1][1], comma, *pending)
    elif pending or joint or not rows:
        rows.append((joint, tuple(pending)))
    chains = ((joint, *split(row, RELATIONS)) for joint, row in rows)
    clauses = [Clause(joint, tuple(sides), tuple(signs)) for joint, sides, signs in chains]
    for first, second in pairwise(clauses):
        _check_shared_bounds(first, second)
    return clauses


def _described(row: Row) -> Row:
    """With one ∼ in `i.i.d. ∼ N(0, 1)`, and the name of the law as one atom."""
    atoms: list[Atom] = []
    for k, atom in enumerate(row):
        is_pair = [other.sign for other in row[k : k + 3]] == ["∀", "", "≠"]
        atom = replace(atom, text="if") if is_pair else atom
        signs = [j for j, other in enumerate(atoms) if other.sign in RELATIONS]
        if atom.kind == "word" and signs[1:] and _trails(atoms[signs[-2] :]):
            del atoms[signs[-1] - (atoms[signs[-1] - 1].sign == ",") :]  # N(0, 1), i.i.d.
            atoms.insert(signs[-2] + 1, atom)
            continue
        said = next((a for a in reversed(atoms) if a.kind not in ("word", "law")), None)
        if not said or said.sign != "∼":
            atoms.append(atom)
        elif atom.kind in ("name", "function") and atoms[-1].kind == "law":
            atoms[-1] = replace(atom, kind="law", text=atoms[-1].text + atom.text, at=atoms[-1].at)
        elif atom.kind in ("name", "function"):
            text = atom.text.removesuffix("cal") + spelling(atom.above)
            atoms.append(replace(atom, kind="law", text=text, above=()))
        elif atom.sign not in ("∼", r"\quad") or atoms[-1].kind == "law":
            atoms.append(atom)
    return tuple(atoms)


def _trails(atoms: list[Atom]) -> bool:
    """Whether they are a law, and the ∼ of the words that follow it with no subject."""
    before = next(atom for atom in atoms[-2::-1] if atom.sign not in (",", r"\quad"))
    return atoms[0].sign == atoms[-1].sign == "∼" and (before.is_bracket or before.kind == "law")


def _check_shared_bounds(first: Clause, second: Clause) -> None:
    """`0 < a, b < 1` is two bounds to some readers, and four to others."""
    signs = [sign.text for sign in first.signs + second.signs]
    if second.joint == "," and len(signs) == 2 and set(signs) <= {"<", "≤"}:
        low, a, b = (first.sides + second.sides)[:3]
        if [atom.kind for atom in (*low[-1:], *a, *b[:1])] == ["number", "name", "name"]:
            raise Unreadable("write the bounds of each name apart, as in a > 0, b < 1", b[0].at)


def _without_gaps(row: Row) -> Row:
    """A wide gap is a comma between two relations, and otherwise only a gap."""
    pieces, gaps = split(row, (r"\quad",))
    atoms = list(pieces[0])
    related = any(atom.sign in RELATIONS for atom in atoms)
    for gap, piece in zip(gaps, pieces[1:], strict=True):
        relates = any(atom.sign in RELATIONS for atom in piece)
        if atoms and piece and atoms[-1].is_operand and piece[0].sign in ("", "∂", "∇", "√", "-"):
            is_minus = piece[0].sign == "-"
            if related and relates and is_minus and atoms[-1].text != "0":
                cause = "this could go on with the line before: put a comma between equations"
                raise Unreadable(cause, piece[0].at)
            if related and relates:
                atoms.append(replace(gap, text=","))
            elif not is_minus:
                cause = "this could be a remark or a factor: leave out the gap"
                raise Unreadable(cause, piece[0].at)
        atoms += piece
        related = related or relates
    return tuple(atoms)
