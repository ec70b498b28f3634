"""A row with each name as one atom: `SSE`, `ln`, `ΔH`, `[S]`. Other letters stay apart."""

import re
from collections.abc import Iterator
from itertools import groupby

from derive.reading.conventions import COUNTS, ROW_LETTERS
from derive.reading.copying import replace
from derive.reading.limits import Unreadable
from derive.reading.names.operators import is_mass, moment_at
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name
from derive.reading.names.unknowns import law_of_density
from derive.reading.names.words import BARE_FUNCTIONS, DOUBLED, is_standard_state, joined, runs
from derive.reading.syntax.atoms import Atom, Row, label, split, with_next
from derive.reading.vocabulary import FUNCTION_NAMES, PROSE, STATISTICS
from derive.terms import Sym
from derive.terms.names import LETTERS


def spelt(row: Row, scope: Scope) -> Row:
    """The row with each name as one atom."""
    atoms: list[Atom] = []
    for run, after in with_next(list(runs(row))):
        if len(run) > 1:
            found = list(_words(run, scope))
            if len(found) == len(run) and after and after[0].is_bracket:
                found = _before_bracket(run, after[0], scope)
        elif run[0].kind == "name" and (text := run[0].text) in scope.products:
            first = (Atom("name", letter, run[0].at, run[0].end) for letter in text[:-1])
            found = [*first, replace(run[0], text=text[-1])]
        else:
            found = [run[0]]
        for atom in found:
            if is_standard_state(atom) and any("∘" in name.sup for name in scope.seen):
                atom = replace(atom, above=(), mark=atom.mark + "∘")
            if atom.text == "[" and not (atoms and _is_operator(atoms[-1], atom, scope)):
                atom = _concentration(atom, scope)
            if atom.text == "|" and (size := replace(atom, above=()).label) in scope.words:
                atom = replace(atom, kind="name", text=size, parts=())
            is_listed = bool(atoms) and atom.text == "(" and f"{atoms[-1].text}(…)" in scope.habits
            is_listed = is_listed and not moment_at(atoms[-1], atom, scope)
            if atoms and _is_outcome(atoms[-1], atom):
                atoms[-1], atom = replace(atoms[-1], below=atom.below), replace(atom, below=())
            if atoms and _is_density(atoms[-1], atom, scope):
                atoms[-1], atom = _density(atoms[-1], atom)
            elif is_listed and dotted(atom.parts[0])[1]:
                atom = replace(atom, parts=(dotted(atom.parts[0])[0],))
                if not atom.parts[0] and atom.plain:
                    continue
            if atom.parts or atom.above or (atom.below and atom.kind != "name"):
                parts = tuple(spelt(part, scope) for part in atom.parts)
                below = atom.below if atom.kind == "name" else spelt(atom.below, scope)
                atom = atom.holding(parts, below, spelt(atom.above, scope))
            if atoms and _is_change(atoms[-1], atom, scope):
                delta = atoms.pop()
                atom = replace(
                    atom,
                    text=delta.text + atom.text,
                    at=delta.at,
                    spaced=delta.spaced,
                    below=atom.below or delta.below,
                )
            atoms.append(atom)
    return tuple(atoms)


def _is_outcome(name: Atom, group: Atom) -> bool:
    """Whether it is like `Y(1)_i`, which others write as `Y_i(1)`."""
    is_case = group.text == "(" and label(group.parts[0]) in ("0", "1")
    return is_case and bool(group.below) and name.is_letter


def dotted(row: Row) -> tuple[Row, Row]:
    """The arguments without `a_1, …, a_n`, and those."""
    pieces, signs = split(row, ",|")
    dots = next((k for k, piece in enumerate(pieces) if label(piece) == "…"), 0)
    if not dots or dots + 1 == len(pieces) or len(last := pieces[dots + 1]) != 1:
        return row, ()
    is_listed = [
        k == dots or (len(p) == 1 and p[0].text == last[0].text and bool(p[0].below))
        for k, p in enumerate(pieces)
    ]
    if not is_listed[dots - 1] or last[0].accent:
        return row, ()
    others = [(*signs[k - 1 : k], *p) for k, p in enumerate(pieces) if not is_listed[k]]
    rest = tuple(atom for piece in others for atom in piece)
    rest, more = dotted(rest[1:] if rest and rest[0].sign in (",", "|") else rest)
    return rest, last + more


def _is_operator(before: Atom, group: Atom, scope: Scope) -> bool:
    is_mean = before.text == "E" and "chance" in scope.habits
    return (
        is_mean
        or (before.kind == "function" and before.text in ("trace", "det"))
        or bool(moment_at(before, group, scope))
    )


def _words(run: Row, scope: Scope) -> Iterator[Atom]:
    text, k = joined(run), 0
    is_product = all(whole_name(atom) in scope.seen for atom in run)  # S S_{xx}
    if text not in scope.words and len(text) > 3 and text in LETTERS:
        raise Unreadable(f"write \\{text} for the Greek letter", run[0].at)
    if text not in scope.words and re.fullmatch("[a-z](bar|hat)", text):
        raise Unreadable(f"write \\{text[1:]}{{{text[0]}}} for the accent", run[0].at)
    while k < len(text):
        word = _word_at(text, k, scope, is_product)
        first, last = run[k], run[k + len(word) - 1]
        k += len(word)
        if len(word) == 1:
            yield first
        elif word in BARE_FUNCTIONS and word not in scope.words:
            name = FUNCTION_NAMES[word]
            yield replace(last, kind="function", text=name, at=first.at, spaced=first.spaced)
        else:
            yield replace(last, text=word, at=first.at, spaced=first.spaced)


def _word_at(text: str, k: int, scope: Scope, is_product: bool) -> str:
    """The longest name that starts here. `SE` is not found in `MSE`."""
    if k == 0 and text.islower() and re.fullmatch(PROSE, text, re.VERBOSE):
        return text
    if k == 0 and text.lower() in ("var", "cov", "corr"):
        return text
    doubled = None if is_product else DOUBLED.match(text, k, k + 20)
    for end in range(min(len(text), k + 40), k + 1, -1):
        word = text[k:end]
        cut = word.isupper() and (text[k - 1 : k].isupper() or text[end : end + 1].isupper())
        known = word in BARE_FUNCTIONS or (word in scope.words and not cut)
        if known or (doubled and word == doubled[0]):
            return word
    return text[k]


def _before_bracket(run: Row, group: Atom, scope: Scope) -> list[Atom]:
    """`sd(x)` and `median(y)` are one word each, and `aVar(X)` ends in one."""
    text, last = joined(run), run[-1]
    wordlike = re.fullmatch(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}", text)
    is_product = all(Sym(letter) in scope.seen for letter in text) or not last.plain
    if len(text) > 3 and text[-3:] in ("Var", "Cov"):
        return [*run[:-3], replace(last, text=text[-3:], at=run[-3].at)]
    is_list = any(atom.sign == "," for atom in group.parts[0]) and group.plain and text.isupper()
    if (text.lower() in STATISTICS or wordlike or is_list) and not is_product:
        return [replace(last, text=text, at=run[0].at, spaced=run[0].spaced)]
    return list(run)


def _density(name: Atom, group: Atom) -> tuple[Atom, Atom]:
    """`p(y | x)` and `p(x | y)` are two functions, so each gets its letters as a subscript."""
    inside = group.parts[0]
    rest, ends = dotted(inside)
    is_whole = all(Sym(label(end.below)) in COUNTS for end in ends)
    letters = [
        atom.text + label(atom.below) * bool(after and after.sign == "=" and _is_numbered(atom))
        for atom, after in with_next(inside)
        if atom.kind == "name" or atom.sign in ("|", "…")
    ]
    if ends and is_whole:  # x_1, …, x_n goes without saying, however many of them are shown
        letters = [letter for letter, _ in groupby(c for c in letters if c != "…")] + ["…"]
    pieces = split(rest if is_whole else inside, ",|")[0]
    values = (split(p, "=")[0][-1] for p in pieces if label(p) != "…")  # the c of y = c
    listed = tuple(atom for value in values for atom in (group.beside("sign", ","), *value))[1:]
    subscript = name.beside("name", joined(name.below) + "".join(letters))
    return replace(name, below=(subscript,), operator=False), replace(group, parts=(listed,))


def _is_numbered(atom: Atom) -> bool:
    return label(atom.below).isdecimal()


def _is_density(name: Atom, group: Atom, scope: Scope) -> bool:
    has_bar = group.is_bracket and any(atom.sign == "|" for atom in group.parts[0])
    has_bar |= is_mass(name, group, scope)
    is_bare = has_bar and name.kind == "name" and not law_of_density(name, group, scope)
    return is_bare and not moment_at(name, group, scope)


def _is_change(delta: Atom, atom: Atom, scope: Scope) -> bool:
    """Whether they are one name, as `ΔH`, `Δ_r H`, `δx` and `pK_a` can be."""
    if delta.text + atom.text in ("pK", "pH") and delta.plain and not atom.spaced:
        is_usual = label(atom.below) in ("a", "b", "w", "sp") or (atom.text == "H" and atom.plain)
        return is_usual and (delta.upright or not scope.choices.second("potenz", "p" + atom.text))
    if delta.text == "Δ" and delta.below and not (delta.above or atom.below):
        is_process = label(delta.below).isalpha() and label(delta.below) not in ROW_LETTERS
        return is_process and atom.kind == "name" and atom.text.isupper()
    if delta.text not in ("Δ", "δ", "d") or not delta.plain:
        return False
    if delta.text != "Δ" or Sym("Δ") in scope.seen or atom.sign:
        return delta.text + atom.text in scope.words
    if atom.kind != "name":
        raise Unreadable("Δ makes a name only with a letter: put \\cdot for a product", atom.at)
    return True


def _concentration(group: Atom, scope: Scope) -> Atom:
    """`[S]`, `[ES]`, `[H^+]` and `[O_2]` are names, unless their letters also stand bare."""
    inside = group.parts[0]
    text = "".join(a.text + joined(a.below) + joined(a.above) + a.accent + a.mark for a in inside)
    if f"[{text}]" in scope.words:
        return replace(group, kind="name", text=f"[{text}]", parts=())
    if not re.fullmatch(r"[A-Z](?:[A-Za-z]{0,3}|(?:\d*[A-Z][a-z]?){1,8})\d?\d?[+-]?", text) or any(
        (a.below and a.below[0].kind != "number") or (a.above and not a.above[-1].sign)
        for a in inside
    ):
        return group
    if (
        "arrays" in scope.habits
        or text in scope.words
        or all(Sym(a.text, joined(a.below)) in scope.seen for a in inside if not a.sign)
    ):
        return group
    return replace(group, kind="name", text=f"[{text}]", parts=())
