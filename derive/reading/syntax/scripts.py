"""What scripts, accents, fonts and braces do to the atoms that they are put on."""

import re

from derive.reading.conventions import MARGINS, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.syntax.atoms import Atom, Row, is_binary, with_next
from derive.reading.vocabulary import COMBINING, FUNCTION_NAMES, LABELS, RELATIONS, SEPARATORS, THIN
from derive.terms.names import ACCENTS, GREEK

_LOOSE = RELATIONS | SEPARATORS | {"."}
_SPOKEN = re.compile("(?!sin|cos|tan|log)[b-df-hj-np-tv-z]+[aeiou][a-z]+|act|avg|est")  # y^{sim}
_TAKE_SCRIPTS = ("∂", "∇", "|", "!", "%", "∫")


def scripted(atom: Atom, mark: str, script: Row, end: int) -> Atom:
    """The atom with a subscript or a superscript."""
    if not script:
        return atom
    if atom.sign and atom.sign not in _TAKE_SCRIPTS:
        raise Unreadable(f"{atom.text} cannot have a script", atom.at)
    if atom.text == "{":
        inside = atom.parts[0]
        if len(inside) != 1:
            # Only the last of `{SS}_x` or `{mx}_i` has the subscript, but a power could be of all.
            last = inside[-1]
            own = last.end > atom.end or last.text == "e"  # `{kq}_e^2` and `{Ae}^x`
            own |= len(inside) == 2 and last.is_bracket and inside[0].operator  # {E[X]}^2
            own |= last.bold or script[0].text in ("⊤", "T", "'")
            if mark == "^" and not (own or all(a.is_letter and a.text.isupper() for a in inside)):
                return scripted(_hidden(atom), mark, script, end)
            return replace(atom, parts=((*inside[:-1], scripted(last, mark, script, end)),))
        if mark == "^" and inside[0].above and not (_is_raised_row(inside[0]) and _is_mark(script)):
            atom = replace(atom, text="(")
        else:
            return scripted(replace(inside[0], at=atom.at, spaced=atom.spaced), mark, script, end)
    if mark == "^" and atom.above and _is_mark(script):
        return replace(atom, above=atom.above + script, end=end)  # A^{-1}' and {x^{(i)}}^T
    if mark == "^" and atom.kind != "big" and atom.sign != "∫" and not atom.above:
        label, script = _raised_label(atom, script)
        atom = replace(atom, mark=atom.mark + label)
    if script and (atom.above if mark == "^" else atom.below):
        raise Unreadable("a second script needs brackets round the first", script[0].at)
    if mark == "^":
        return replace(atom, above=script or atom.above, end=end)
    if atom.is_bracket and [part.sign for part in script].count("×") == 1:
        return replace(atom, end=end)  # the size of a matrix, which its entries show
    if len(script) == 2 and script[0].is_letter and script[1].sign in MARGINS:
        if atom.accent == "bar":
            script = script[:1]  # the dot of ȳ_{i·} says again what the bar says
        elif atom.kind == "name" and script[0].text in ROW_LETTERS:
            atom, script = replace(atom, mark=atom.mark + "·"), script[:1]
    if atom.kind == "function" and atom.text in ("sigmoid", "logit"):  # the author's own
        atom = replace(atom, kind="name", upright=True)
    if atom.kind == "number" and atom.text in ("0", "1"):  # 1_n
        atom = replace(atom, kind="name", bold=True)
    return replace(atom, below=script, end=end)


def _is_mark(script: Row) -> bool:
    return len(script) == 1 and script[0].text in ("'", "⊤", "T")


def _is_raised_row(atom: Atom) -> bool:
    return atom.kind == "name" and [part.text for part in atom.above] == ["("]


def emboldened(row: Row) -> Row:
    """With each name in bold, but for those in scripts. A lone bold 0 or 1 is a name."""
    if len(row) == 1 and row[0].text in ("0", "1"):
        return (replace(row[0], kind="name", bold=True),)
    return tuple(map(_bold, row))


def _bold(atom: Atom) -> Atom:
    if atom.kind == "name" or (atom.text == "Σ" and not atom.below):
        return replace(atom, kind="name", bold=True)
    return replace(atom, parts=tuple(tuple(map(_bold, part)) for part in atom.parts))


def _raised_label(base: Atom, script: Row) -> tuple[str, Row]:
    """Split a superscript into what belongs to the name, and the power."""
    text = "".join(atom.text if atom.plain else "?" for atom in script)
    word = len(script) == 1 and script[0].kind == "name" and script[0].upright and len(text) > 1
    estimator = base.accent == "hat" and re.fullmatch("[A-Z]{2,}", text)  # β̂^{LS}
    spoken = base.kind == "name" and base.text not in "abe" and _SPOKEN.fullmatch(text)
    if re.fullmatch(LABELS, text) or (word and text.isalpha()) or estimator or spoken:
        return text, ()
    if text in ("+", "-", "·") and base.kind == "name" and base.text != "e":
        return text, ()
    if text == "∞" and base.kind == "name" and (base.text.isupper() or base.text in "γλ"):
        return text, ()  # at infinite dilution
    if text == "o":
        return "∘", ()  # as chemists type ΔG°
    marks = len(text) - len(text.lstrip("'*∘‡†⊥"))
    return text[:marks], script[marks:]


def accented(accent: str, row: Row, at: int, end: int) -> Atom:
    """`\\hat{\\beta_1}` is `\\hat{\\beta}_1`. A bar over more than one name stays a wide bar."""
    if not row:
        raise Unreadable("there is nothing under this accent", at)
    if [atom.text for atom in row] == ["Σ"]:
        row = (replace(row[0], kind="name"),)
    first, last = row[0], row[-1]
    if len(row) == 1 and (first.text == r"\bar" or first.text[-1] in COMBINING):
        raise Unreadable("there are too many accents here", at)
    if len(row) == 1 and first.kind == "name":
        if not first.accent and (accent != "bar" or not first.above):
            return replace(first, accent=accent, at=at, end=end)
        if accent != "bar":
            inner = first.text + ACCENTS[first.accent]
            return replace(first, text=inner, accent=accent, at=at, end=end)
    if accent == "bar":
        return Atom("command", r"\bar", at, end, first.spaced, parts=(row,))
    if last.kind == "name" and not last.accent and all(atom.is_letter for atom in row[:-1]):
        return replace(last, text="".join(atom.text for atom in row), accent=accent, at=at, end=end)
    raise Unreadable(f"a {accent} can stand only on a name", at)


def upright(row: Row, command: str) -> Row:
    """In `\\mathrm` and `\\text`, letters side by side are one word."""
    words: list[Atom] = []
    for atom in row:
        last = words[-1] if words else None
        gap = bool(atom.spaced) and command == r"\text"
        if last and _joins(last, atom, gap):
            text = last.text + " " * gap + atom.text
            words[-1] = replace(atom, kind="name", text=text, at=last.at, spaced=last.spaced)
        else:
            words.append(atom)
    return tuple(_word(atom, command == r"\operatorname") for atom in words)


def _joins(last: Atom, atom: Atom, gap: bool) -> bool:
    if (
        last.kind != "name"
        or last.bold
        or not last.plain
        or atom.accent
        or (atom.spaced and not gap)
    ):
        return False
    return GREEK.keys().isdisjoint(last.text + atom.text) and (
        atom.kind == "name" or atom.text.isdecimal()
    )


def _word(atom: Atom, operator: bool) -> Atom:
    if atom.kind == "name" and atom.text in FUNCTION_NAMES and not atom.accent:
        return replace(atom, kind="function", text=FUNCTION_NAMES[atom.text])
    return replace(atom, upright=True, operator=operator)


def unbraced(row: Row) -> Row:
    """Without braces, which do not print. Where they would change the reading, it is unclear."""
    atoms: list[Atom] = []
    for atom, after in with_next(row):
        if atom.text != "{":
            atoms.append(atom)
            continue
        inside = atom.parts[0]
        before = atoms[-1] if atoms else None
        if _matters(before, inside, after):
            atoms.append(_hidden(atom))
        elif inside:
            atoms += [replace(inside[0], at=atom.at, spaced=atom.spaced or inside[0].spaced)]
            atoms += inside[1:]
    return tuple(atoms)


def _hidden(braces: Atom) -> Atom:
    """The bracket that the author meant, though no reader sees it."""
    return replace(braces, text="(", hidden=True)


def _matters(before: Atom | None, inside: Row, after: Atom | None) -> bool:
    if not inside or any(atom.sign in _LOOSE or atom.kind == "word" for atom in inside):
        return False
    if any(is_binary(inside, k) for k in range(len(inside))):
        open_before = not before or before.sign in _LOOSE | {"+"} or inside[0].sign in ("+", "-")
        return not (open_before and (not after or after.sign in _LOOSE | {"+", "-"}))
    if before and before.kind == "function" and not inside[0].is_bracket and inside[-1].is_operand:
        follows = after is not None and after.kind not in ("sign", "function", "big")
        follows = follows and after is not None and after.spaced < THIN
        return follows or any(atom.sign for atom in inside)
    return before is not None and before.sign == "/" and any(atom.sign for atom in inside)
