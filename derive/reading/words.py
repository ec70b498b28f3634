"""Which letters side by side are one name: `SSE`, `ΔH`, `[S]`, `ln`. The rest are products."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.reading.atoms import Atom, Row, with_next
from derive.reading.conventions import DATA, INDICES
from derive.reading.limits import Unreadable
from derive.reading.scope import Scope
from derive.reading.subscripts import label, whole_name
from derive.reading.vocabulary import FUNCTION_NAMES, PROSE, STATISTICS, UNITS
from derive.terms import Sym
from derive.terms.names import LETTERS

_FUNCTIONS = FUNCTION_NAMES.keys() - {"lg", "sign", "atan", "asin", "acos"}  # a·sin, l·g
_FUNCTION = re.compile("|".join(sorted(_FUNCTIONS, reverse=True)))
# Nobody writes a product with a letter twice in a row: SSE, RSS, Sxx.
_DOUBLED = re.compile(r"[A-Z]*([A-Z])\1[A-Z]*|S[xyz]{2}|[A-Z]([a-z])\2")


def runs(row: Row) -> Iterator[Row]:
    """The row in pieces: each a run of Latin letters with no gap, or one other atom."""
    start = 0
    for k, (atom, after) in enumerate(with_next(row)):
        letters = after and _is_latin(atom) and atom.plain and _is_latin(after)
        if not (after and letters and not after.spaced and atom.end == after.at):
            yield row[start : k + 1]
            start = k + 1


def _is_latin(atom: Atom) -> bool:
    letter = atom.kind == "name" and len(atom.text) == 1 and atom.text.isascii()
    return letter and not (atom.upright or atom.accent)


def joined(run: Row) -> str:
    return "".join(atom.text for atom in run)


def with_words(scope: Scope, sides: Sequence[Row], heads: Sequence[Row]) -> Scope:
    """Knowing the letters that stand alone, and so which runs are names.

    `heads` are the runs on the left of givens.
    """
    texts = set(map(joined, heads))
    alone, upright, english = set[Sym](), set[str](), set[str]()
    stack = list(sides)
    while stack:
        for run, after in with_next(list(runs(stack.pop()))):
            last, text = run[-1], joined(run)
            bracketed = last.text == "[" and all(a.kind == "name" for a in last.parts[0])
            stack += [last.above] if bracketed else [last.above, *last.parts]
            called = len(run) > 1 and after and after[0].is_bracket
            change = text == "Δ" and last.plain and after and not after[0].sign
            if last.kind == "name" and last.upright and not last.operator:
                upright.add(text)
            if len(run) > 1 and _looks_english(run):
                english.add(text)
            elif not (called or change or _may_hold_a_word(text, texts)):
                alone.update(whole_name(atom) for atom in run if atom.kind == "name")
    scope = replace(scope, seen=scope.seen | alone)
    letters = {name.base for name in scope.seen}
    # Word sets every letter upright, so there `\mathrm{kt}` is no more a name than `kt` is.
    from_word = len({text for text in upright if len(text) == 1} - set("de")) > 1
    products = {t for t in upright - texts - scope.words if from_word and _is_product(t, letters)}
    scope = replace(scope, products=scope.products - texts | products)
    words = {text for text in upright - products if len(text) > 2 or text.isupper()}
    words |= {text for text in english if not set(_FUNCTION.sub("", text)) <= letters}
    return scope.naming(*words, *(joined(run) for run in heads if _is_word(run, scope)))


def _is_product(text: str, letters: set[str]) -> bool:
    word = text.lower() in STATISTICS or re.fullmatch(f"{PROSE}|{UNITS}", text, re.VERBOSE)
    short = re.fullmatch("[A-Za-z]{2,3}", text) and not _DOUBLED.match(text)
    return bool(short) and not word and not letters.isdisjoint(text)


def is_standard_state(atom: Atom) -> bool:
    """Whether it could be the `ΔG^0` or `p^0` that chemists type for ΔG° or p°."""
    is_data = atom.text in DATA or label(atom.below) in INDICES
    return atom.kind == "name" and label(atom.above) == "0" and atom.text != "e" and not is_data


def _may_hold_a_word(text: str, words: set[str]) -> bool:
    doubled = any(_DOUBLED.match(text, k, k + 20) for k in range(len(text) - 1))
    return doubled or (len(text) > 1 and any(word in text for word in words))


def _looks_english(run: Row) -> bool:
    """`slope`, `wage` and `age_i`, but not `abcd`, `mgh`, `sinx` or `ae^x`."""
    text, last = joined(run), run[-1]
    is_short = len(text) == 3 and not (last.below and text[-1] < "t")
    if is_short or text in LETTERS or re.fullmatch(r"[a-z](bar|hat)", text):
        return False
    rest = _FUNCTION.sub("", text)
    if not rest or (rest != text and (rest[-1] in "xy" or text.endswith(tuple(_FUNCTIONS)))):
        return False
    spoken = re.fullmatch(r"(?=.*[aeiou])[A-Za-z][a-z]{2,39}", text) and list(text) != sorted(text)
    return bool(spoken) and not (last.text == "e" and last.above and label(last.above) != "2")


def spelt(row: Row, scope: Scope) -> Row:
    """The row with each name as one atom."""
    atoms: list[Atom] = []
    for run, after in with_next(list(runs(row))):
        if len(run) > 1:
            found = list(_words(run, scope))
            if len(found) == len(run) and after and after[0].is_bracket:
                _check_not_function(run, scope)
        elif run[0].kind == "name" and (text := run[0].text) in scope.products:
            first = (Atom("name", letter, run[0].at, run[0].end) for letter in text[:-1])
            found = [*first, replace(run[0], text=text[-1])]
        else:
            found = [run[0]]
        for atom in found:
            if is_standard_state(atom) and any(name.sup == "∘" for name in scope.seen):
                atom = replace(atom, above=(), mark="∘")
            atom = _concentration(atom, scope) if atom.text == "[" else atom
            if atom.parts or atom.above or (atom.below and atom.kind != "name"):
                parts = tuple(spelt(part, scope) for part in atom.parts)
                below = atom.below if atom.kind == "name" else spelt(atom.below, scope)
                atom = replace(atom, parts=parts, below=below, above=spelt(atom.above, scope))
            if atoms and atoms[-1].text == "Δ" and atoms[-1].plain and _is_change(atom, scope):
                delta = atoms.pop()
                atom = replace(atom, text="Δ" + atom.text, at=delta.at, spaced=delta.spaced)
            atoms.append(atom)
    return tuple(atoms)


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
        elif word in _FUNCTIONS and word not in scope.words:
            name = FUNCTION_NAMES[word]
            yield replace(last, kind="function", text=name, at=first.at, spaced=first.spaced)
        else:
            yield replace(last, text=word, at=first.at, spaced=first.spaced)


def _word_at(text: str, k: int, scope: Scope, is_product: bool) -> str:
    """The longest name that starts here. `SE` is not found in `MSE`."""
    if k == 0 and text.islower() and re.fullmatch(PROSE, text, re.VERBOSE):
        return text
    doubled = None if is_product else _DOUBLED.match(text, k, k + 20)
    for end in range(min(len(text), k + 40), k + 1, -1):
        word = text[k:end]
        cut = word.isupper() and (text[k - 1 : k].isupper() or text[end : end + 1].isupper())
        known = word in _FUNCTIONS or (word in scope.words and not cut)
        if known or (doubled and word == doubled[0]):
            return word
    return text[k]


def _is_word(run: Row, scope: Scope) -> bool:
    """Whether a run on the left of a given is a name, as in `RSS = …`, or a product: `PV = …`."""
    text = joined(run)
    alone = [Sym(letter) in scope.seen or letter == "n" for letter in text]
    if _FUNCTION.match(text) and len(text) < 5:
        return False
    if len(set(text)) < len(text) or not any(alone):
        return True
    return not all(alone) and (
        len(text) > 3 or text[0] == "S" or (len(text) > 2 and text.isupper())
    )


def _check_not_function(run: Row, scope: Scope) -> None:
    text = joined(run)
    wordlike = re.fullmatch(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}", text)
    is_product = all(Sym(letter) in scope.seen for letter in text) or not run[-1].plain
    if (text.lower() in STATISTICS or wordlike) and not is_product:
        raise undefined_function(text, run[0].at)


def is_unit(before: Atom, atom: Atom) -> bool:
    """Whether it looks like the m of `9.8\\,\\mathrm{m}`."""
    set_off = before.kind == "number" and atom.upright and atom.spaced and not atom.below
    return set_off and re.fullmatch(UNITS, atom.text) is not None


def undefined_function(name: object, at: int) -> Unreadable:
    advice = "define it in a given, or put \\cdot before the bracket for a product"
    return Unreadable(f"{name} looks like a function or an operator: {advice}", at)


def _is_change(atom: Atom, scope: Scope) -> bool:
    """Whether Δ before this atom makes one name with it."""
    if Sym("Δ") in scope.seen or atom.sign:
        return "Δ" + atom.text in scope.words
    if atom.kind != "name":
        raise Unreadable("Δ makes a name only with a letter: put \\cdot for a product", atom.at)
    return True


def _concentration(group: Atom, scope: Scope) -> Atom:
    """`[S]`, `[ES]`, `[H^+]` and `[O_2]` are names, unless their letters also stand bare."""
    inside = group.parts[0]
    text = "".join(a.text + joined(a.below) + joined(a.above) + a.accent + a.mark for a in inside)
    names = [atom for atom in inside if atom.kind == "name"]
    if f"[{text}]" in scope.words:
        return replace(group, kind="name", text=f"[{text}]", parts=())
    if not re.fullmatch(r"[A-Z][A-Za-z]{0,3}\d?[+-]?", text) or any(
        (a.below and a.below[0].kind != "number") or (a.above and not a.above[-1].sign)
        for a in inside
    ):
        return group
    if text in scope.words or all(Sym(a.text, joined(a.below)) in scope.seen for a in names):
        return group
    return replace(group, kind="name", text=f"[{text}]", parts=())
