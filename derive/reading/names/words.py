"""Which letters side by side are one name, by the evidence in all the formulas."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.reading.conventions import COEFFICIENTS, DATA, INDICES
from derive.reading.copying import replace
from derive.reading.limits import within
from derive.reading.names.operators import may_be_mean
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import whole_name
from derive.reading.syntax.atoms import Atom, Row, label, walk, with_next
from derive.reading.syntax.clauses import Formula
from derive.reading.vocabulary import FUNCTION_NAMES, PROSE, STATISTICS, UNITS
from derive.terms import Sym
from derive.terms.names import LETTERS

# Those that need no backslash. The others could be products: t·g, a·sin.
BARE_FUNCTIONS = {
    f
    for f in FUNCTION_NAMES
    if not re.match("lg|c?tg|sen|sign|ar?(sin|cos|tan)|[Tt]r$|arg|lim|inf|sup", f)
}
_FUNCTION = re.compile("|".join(sorted(BARE_FUNCTIONS, reverse=True)))
# Nobody writes a product with a letter twice in a row: SSE, RSS, Sxx.
DOUBLED = re.compile(r"[A-Z]*([A-Z])\1[A-Z]*|S[xyz]{2}|[A-Z]([a-z])\2")


def runs(row: Row) -> Iterator[Row]:
    """The row in pieces: each a run of Latin letters with no gap, or one other atom."""
    start = 0
    for k, (atom, after) in enumerate(with_next(row)):
        letters = (
            after and _is_latin(atom) and atom.plain and _is_latin(after) and not after.transposed
        )
        if not (after and letters and not after.spaced and atom.end == after.at):
            yield row[start : k + 1]
            start = k + 1


def _is_latin(atom: Atom) -> bool:
    letter = atom.kind == "name" and len(atom.text) == 1 and atom.text.isascii()
    return letter and not (atom.upright or atom.accent or atom.bold)


def joined(run: Row) -> str:
    return "".join(atom.text for atom in run)


class Run(NamedTuple):
    """A run where it is written."""

    atoms: Row
    text: str
    after: Atom | None
    latex: str


def _written(formulas: Sequence[Formula]) -> Iterator[Run]:
    for formula in formulas:
        stack = formula.sides
        while stack:
            for run, after in with_next(list(runs(stack.pop()))):
                last = run[-1]
                bracketed = last.text == "[" and all(a.kind == "name" for a in last.parts[0])
                stack += [last.above] if bracketed else [last.above, *last.parts]
                if last.kind == "name":
                    yield Run(run, joined(run), after[0] if after else None, formula.latex)


def with_words(scope: Scope, formulas: Sequence[Formula], heads: Sequence[Row]) -> Scope:
    """Knowing which runs are names, and which letters are. `heads` are the left sides of givens."""
    written, texts = list(_written(formulas)), set(map(joined, heads))
    english = {run.text for run in written if len(run.atoms) > 1 and _looks_english(run)}
    lettered = [run for run in written if run.text not in english and _is_letters(run, texts)]
    if not scope.habits.isdisjoint(("chance", "moments")):
        lettered = [run for run in lettered if not re.fullmatch("E[XYZ]+", run.text)]
    lettered = [r for r in lettered if r.atoms[0].plain or not may_be_mean(r.atoms[0], scope)]
    scope = replace(scope, seen=scope.seen | scope.arrays)
    earlier = {name.base for name in scope.seen if not name.sub}
    scope = replace(scope, seen=scope.seen.union(*(map(whole_name, r.atoms) for r in lettered)))
    letters = {name.base for name in scope.seen}
    upright = {r.text for r in written if r.atoms[-1].upright and not r.atoms[-1].operator}
    # Word sets every letter upright, so there `\mathrm{kt}` is no more a name than `kt` is.
    from_word = len({text for text in upright if len(text) == 1} - set("de")) > 1
    products = {t for t in upright - texts - scope.words if from_word and _is_product(t, letters)}
    scope = replace(scope, products=scope.products - texts | products).naming(
        *(text for text in upright - products if len(text) > 2 or text.isupper()),
        *(text for text in english if not set(_FUNCTION.sub("", text)) <= letters),
        *(joined(run) for run in heads if _is_word(run, scope)),
        *(run.text for run in written if _is_dose(run)),
        *_variables(formulas),
    )
    return _with_acronyms(_with_unparted(scope, written, earlier), written, earlier)


def _with_acronyms(scope: Scope, written: list[Run], earlier: set[str]) -> Scope:
    """`TP` and `FP` share a letter that never stands apart. They could be names all the same."""
    if not scope.habits.isdisjoint(("arrays", "chance")):
        return scope
    texts = {run.text for run in written if len(run.atoms) > 1} - scope.words
    capitals = {text for text in texts if text.isupper() and not DOUBLED.match(text)}
    apart = earlier.union(*(run.text for run in written if run.text not in capitals | scope.words))
    found = {text for text in capitals if apart.isdisjoint(text[: max(2, len(text) - 1)])}
    others = {text: apart.union(*(capitals - {text})) for text in found}
    shared = sorted(text for text in found if not others[text].isdisjoint(text))
    return scope.naming(*shared) if shared and scope.choices.second("name", shared[0]) else scope


def _is_dose(run: Run) -> bool:
    """`EC_{50}` or `LD_{50}`."""
    return len(run.text) == 2 and run.text.isupper() and label(run.atoms[-1].below) == "50"


def _variables(formulas: Sequence[Formula]) -> Iterator[str]:
    """The `Km` of `∂v/∂Km`: nobody differentiates by a product."""
    for atom in (atom for formula in formulas for side in formula.sides for atom in walk(side)):
        if atom.text == r"\frac" and [a.sign for a in atom.parts[1][:1]] == ["∂"]:
            run, *rest = [*runs(atom.parts[1][1:])] or [()]
            if not rest and DATA.isdisjoint(joined(run)) and not _FUNCTION.match(joined(run)):
                yield joined(run)


def _is_letters(run: Run, heads: set[str]) -> bool:
    """Whether it shows that each of its letters is a name."""
    if len(run.atoms) > 1:
        called = run.after and (run.after.is_bracket or run.after.kind == "number")  # or [CO2]
        return not (called or _may_hold_a_word(run.text, heads))
    if run.text in "EPV" and run.after and run.after.is_bracket:
        return False
    is_change = run.text == "Δ" and run.atoms[0].plain and run.after and not run.after.sign
    return not (is_change or _may_hold_a_word(run.text, heads))


def _with_unparted(scope: Scope, written: list[Run], earlier: set[str]) -> Scope:
    """Letters that never part mean the same as a name or as a product, until a script differs.

    Then `Ce^{1/n}` beside `Ce` is a power of a name, since nobody multiplies by Euler's number
    on the right. So is `Pr^n`, where another name is spelt that way. But `KC^n` beside `KC`
    could be either.
    """
    places: dict[str, list[Run]] = {}
    for run in written:
        places.setdefault(_FUNCTION.sub("", run.text), []).append(run)
    lone = (text for text, found in places.items() if not all(r.atoms[-1].below for r in found))
    apart = earlier | {text for text in lone if len(text) == 1}
    unsure = {
        text: found
        for text, found in places.items()
        if len(text) > 1 and len(found[0].atoms) > 1 and text[-1] not in DATA
        if apart.isdisjoint(text.removesuffix("e")) and _scripts_differ(found)
    }
    scope = scope.naming(*(text for text in unsure if _ends_in_e(text, unsure[text])))
    has_habit = any(len(word) == 2 and word.istitle() for word in scope.words)
    products = (text for text in places.keys() - scope.words if not DOUBLED.fullmatch(text))
    shared = Counter(letter for text in products for letter in set(text))
    for text, (run, *_) in unsure.items():
        if (
            "arrays" in scope.habits
            or text in scope.words
            or text.islower()
            or text[-1] in "et"
            or DOUBLED.match(text)
        ):
            continue
        is_alone = all(shared[letter] == 1 for letter in text)
        has_rows = any(label(other.atoms[-1].below) in INDICES for other in unsure[text])
        is_acronym = is_alone and has_rows and len(text) > 2 and text.isupper()  # BMI_i
        if is_acronym or (has_habit and len(text) == 2 and text.istitle()):
            scope = scope.naming(text)
        elif is_alone and not any(word in text for word in scope.words):
            with within(run.latex):
                scope = scope.naming(
                    text * scope.choices.second("letters", text, at=run.atoms[0].at)
                )
    return scope


def _scripts_differ(found: list[Run]) -> bool:
    """Whether one place has a power or a row that another lacks."""
    lasts = [run.atoms[-1] for run in found]
    scripts = {(label(last.above), label(last.below) in INDICES) for last in lasts}
    return len(scripts) > 1 and any(not last.above for last in lasts)


def _ends_in_e(text: str, found: list[Run]) -> bool:
    """Whether it is like `Ce`, and no power has a variable in it as that of `Ce^{kt}` does."""
    powers = (atom.text for run in found for atom in walk(run.atoms[-1].above))
    if text[1:] != "e" or text[0].lower() in COEFFICIENTS or any(r.atoms[-1].below for r in found):
        return False
    return DATA.union("t").isdisjoint(powers)


def _is_product(text: str, letters: set[str]) -> bool:
    word = text.lower() in STATISTICS or re.fullmatch(f"{PROSE}|{UNITS}", text, re.VERBOSE)
    short = re.fullmatch("[A-Za-z]{2,3}", text) and not DOUBLED.match(text)
    return bool(short) and not word and not letters.isdisjoint(text)


def is_standard_state(atom: Atom) -> bool:
    """Whether it could be the `ΔG^0` or `p^0` that chemists type for ΔG° or p°."""
    is_data = atom.text in DATA or label(atom.below) in INDICES
    return atom.kind == "name" and label(atom.above) == "0" and atom.text != "e" and not is_data


def _may_hold_a_word(text: str, words: set[str]) -> bool:
    doubled = any(DOUBLED.match(text, k, k + 20) for k in range(len(text) - 1))
    return doubled or (len(text) > 1 and any(word in text for word in words))


def _looks_english(run: Run) -> bool:
    """`slope`, `wage` and `age_i`, but not `abcd`, `mgh`, `sinx` or `ae^x`."""
    text, last = run.text, run.atoms[-1]
    is_short = len(text) == 3 and not (last.below and text[-1] < "t")
    if is_short or text in LETTERS or re.fullmatch(r"[a-z](bar|hat)", text):
        return False
    rest = _FUNCTION.sub("", text)
    is_called = text.endswith(tuple(BARE_FUNCTIONS)) and run.after and not run.after.sign
    if not rest or is_called or (text.endswith(("x", "y")) and rest != text):
        return False
    spoken = re.fullmatch(r"(?=.*[aeiou])[A-Za-z][a-z]{2,39}", text) and list(text) != sorted(text)
    return bool(spoken) and not (last.text == "e" and last.above and label(last.above) != "2")


def _is_word(run: Row, scope: Scope) -> bool:
    """Whether a run on the left of a given is a name, as in `RSS = …`, or a product: `PV = …`."""
    text = joined(run)
    alone = [Sym(letter) in scope.seen or letter == "n" for letter in text]
    if (_FUNCTION.match(text) and len(text) < 5) or scope.arrays.issuperset(map(whole_name, run)):
        return False
    if (
        "arrays" in scope.habits
        and len(set(text)) == len(text) <= 3
        and (len(text) == 2 or any(alone))
    ):
        return False  # Ax = b
    is_deviation = len(text) == 2 and text[0] == "d" and not alone[0]  # dx = x − x̄
    if len(set(text)) < len(text) or not any(alone) or is_deviation:
        return True
    return not all(alone) and (
        len(text) > 3 or text[0] == "S" or (len(text) > 2 and text.isupper())
    )
