"""Doubts about names that no given explains, and that custom would."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.reading.conventions import RANDOM, SUMMARIES
from derive.reading.scope import OTHER_SIZE, Scope
from derive.reading.vocabulary import UNITS
from derive.terms import (
    LOG_BASE,
    Add,
    Definition,
    E,
    Entry,
    Given,
    Mean,
    Mul,
    Pow,
    Relation,
    Sym,
    Term,
    number,
)

_LOOKALIKES = {"ϵ": "ε", "ϕ": "φ", "ϑ": "θ", "ϱ": "ρ", "ν": "v", "ℓ": "l", "o": "0", "max": "m"}
_WORD = re.compile("[A-Za-z]{3,}")


def strangers(claim: Relation, givens: Sequence[Given], scope: Scope) -> Iterator[str]:
    """The names that no given has, and that look as if they should be known."""
    known = frozenset[Sym]().union(*(given.free for given in givens))
    spellings = {_spelling(name): name for name in sorted(known, key=str)}
    for name in sorted(claim.free - known - {LOG_BASE}, key=str):
        if other := spellings.get(_spelling(name)):
            yield f"{name} is in no given, but {other} is: if they are one name, spell them alike"
        elif meaning := (
            _customary(name, claim, scope) or _operator(name, claim) or _derived(name, known, scope)
        ):
            yield f"{name} is in no given, and could be {meaning}"
    for side in () if claim.rows else (claim.left, claim.right):
        if _is_of_whole_columns(side, givens, scope):
            yield f"{side} could be about a whole column: write its rows, as in \\sum x_i y_i"


def units(claim: Relation, givens: Sequence[Given]) -> Iterator[str]:
    """The `kg` of `m = 2 kg`: names that stand only after a number, and spell a unit or a word."""
    statements = (claim, *givens)
    found = {side: _unit(side) for s in statements for side in s.terms[1:]}
    others = (side for s in statements for side in s.terms if not found.get(side))
    values = frozenset[Sym]().union(*(side.free for side in others))
    for side, unit in found.items():
        is_name = len(unit) == 1 and side == claim.right  # s = 2K
        if unit and not is_name and values.isdisjoint(side.free):
            yield f"{unit} could be a unit: leave it out"


def _unit(side: Term) -> str:
    if not isinstance(side, Mul) or side.args[0].free:
        return ""
    text = "".join(str(factor) for factor in side.args if factor.free)
    return text if re.fullmatch(f"μ?(?:{UNITS})|[a-z]{{4,}}", text) else ""


def _spelling(name: Sym) -> str:
    """The same for `ε` and `ϵ`, `Sxy` and `s_{yx}`, `SS_{res}` and `SS_{Res}`, `C_0` and `C_o`."""
    base, sub = (_LOOKALIKES.get(part, part) for part in (name.base, name.sub.lower()))
    sub = "".join(sorted(sub)) if len(sub) == 2 and sub.isalpha() else sub
    sup = "" if name.sup in OTHER_SIZE.values() else name.sup
    text = replace(name, base=base, sub=sub, sup=sup).name.replace("_", "")
    return text.lower() if sub or len(name.base) > 1 else text


def _customary(name: Sym, claim: Relation, scope: Scope) -> str:
    """What custom takes this name for, and what to write for that."""
    whole, other = Sym(name.base), Sym(name.base.swapcase())
    if whole in scope.columns and name not in scope.columns:
        summary = name.sub.lower() in SUMMARIES or re.fullmatch("[.·+]+", name.sub)
        if summary or name.accent == "tilde":
            return f"a summary of the column {whole}: define it, as by a sum or \\max_i {whole}_i"
    if re.fullmatch(r"\(\w+\)|\[\w+\]|\w+:\w+", name.sub):
        return f"a ranked row of {whole}: define it"
    if other in scope.columns and name in scope.columns and _is_only_averaged(name, claim):
        return f"the column {other}: spell them alike"
    if name.sup in ("+", "-"):
        return f"a part or an inverse of {whole}: define it"
    if whole == Sym("Π"):
        return "a product: write \\prod"
    if _WORD.fullmatch(name.base) and _places(name, claim) == 1:
        return "a remark or a known quantity: leave it out, or define it"
    powers = (part for part in claim.walk() if isinstance(part, Pow))
    inverted = (str(power.base) for power in powers if power.exponent == number(-1))
    if whole == Sym("I") and any(map(str.isupper, inverted)):
        return "the identity matrix: matrices are not read"
    if name == Sym("i") and any(p.base == E and name in p.exponent.free for p in powers):
        return "the imaginary unit: every symbol is real"
    if name == Sym("C", "n") and any(power.base == name for power in powers):
        return "a binomial coefficient: write \\binom"
    return ""


def _places(name: Sym, claim: Relation) -> int:
    """In how many different places it is written."""
    return [*claim.terms, *(child for part in claim.walk() for child in part.children)].count(name)


def _is_only_averaged(name: Sym, claim: Relation) -> bool:
    parts = list(claim.walk())
    entries = [part for part in parts if isinstance(part, Entry) and part.name == name]
    means = [part for part in parts if isinstance(part, Mean) and part.body in entries]
    return 0 < len(entries) == len(means)


def _operator(name: Sym, claim: Relation) -> str:
    """What the letter is as an operator, if it stands as one wherever it is written."""
    parts = list(claim.walk()) if name in map(Sym, "LBDdMVΓ") else []
    if name in (Sym("L"), Sym("B")):
        rows = (row for part in parts if isinstance(part, Entry) for row in part.args)
        lagged = any(isinstance(row, Add) and Sym("t") in row.free for row in rows)
        return "the lag operator: write the rows" * lagged
    operands = [
        Mul(part.args[k + 1 :])
        for part in parts
        if isinstance(part, Mul)
        for k, factor in enumerate(part.args[:-1])
        if factor == name or (isinstance(factor, Pow) and factor.base == name)
    ]
    if not operands or len(operands) < _places(name, claim):
        return ""
    letters = {other.base for operand in operands for other in operand.free}
    if name in map(Sym, "DMV") and letters & RANDOM:
        return "a mean or a variance: random variables are not read"
    if (name == Sym("D") and letters & set("fxy")) or (name == Sym("d") and len(operands) > 1):
        return "a derivative or a differential: write \\frac{d}{dx}"
    if name == Sym("Γ") and all(isinstance(operand.args[0], Add) for operand in operands):
        return "the gamma function: write a factorial"
    return ""


def _derived(name: Sym, known: frozenset[Sym], scope: Scope) -> str:
    """`y_2`, `Δy` and `ŷ*` after a formula for y or ŷ, and `β̂` beside β."""
    letter = name.base.removeprefix("Δ")
    if letter != name.base and letter in {n.base for n in (*scope.columns, *scope.definitions)}:
        return f"a change in {letter}: define it"
    is_marked = name.sub or name.sup or name in scope.columns
    for other, given in scope.definitions.items() if is_marked else ():
        alike = (other.base, other.accent) == (name.base, name.accent)
        if alike and isinstance(given, Definition) and given.body.free:
            return f"a value of the formula for {other}: define it"
    plain = replace(name, accent="", sup="")
    if (name.accent == "hat" or name.sup == "*") and plain in known and plain not in scope.columns:
        return f"the best value of {plain}: define it"
    return ""


def _is_of_whole_columns(side: Term, givens: Sequence[Given], scope: Scope) -> bool:
    """Whether it is like `x · y` or `|x|²`, where x and y have only been columns."""
    parts = list(side.walk())
    values = {part for given in givens for part in given.walk()}
    names = {replace(name, sup="") for name in side.free - values - {Sym("t")}}
    is_bare = not any(isinstance(part, Entry) for part in parts) and side.free.isdisjoint(values)
    return is_bare and bool(names) and names <= scope.columns.keys()
