"""Second readings that matter only if a claim fails.

A claim that is proved holds whatever an unexplained name stands for. One that is refuted may have
been true of the meaning that its author took for granted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.reading.conventions import SUMMARIES
from derive.reading.scope import OTHER_SIZE, Scope
from derive.terms import Call, Definition, E, Given, Mul, Num, Pow, Relation, Sum, Sym, Term, number

_LOOKALIKES = {"ϵ": "ε", "ϕ": "φ", "ϑ": "θ", "ϱ": "ρ", "ν": "v", "ℓ": "l", "o": "0", "max": "m"}


def doubts(claim: Relation, givens: Sequence[Given]) -> Iterator[str]:
    """Why a counterexample to this claim might not be one to what its author meant."""
    scope = Scope().after(claim, *givens)
    yield from _strangers(claim, givens, scope)
    for name in sorted(filter(partial(_could_be_partial, scope), scope.used), key=str):
        stem = replace(name, sub="")
        yield f"{name} could be {stem} at {name.sub}, or its derivative: define it, or write ∂"
    parts = [part for statement in (claim, *givens) for part in statement.walk()]
    pairs = [pair for part in parts if isinstance(part, Mul) for pair in pairwise(part.args)]
    before_e = {factor for factor, after in pairs if after == E}
    for factor, after in pairs:
        if isinstance(after, Pow) and after.base == E and factor in before_e & scope.used:
            yield f"{factor}e could be one name: write \\mathrm{{{factor}e}}, or {factor}_e"
    for part in parts:
        match part:
            case Pow(Sym() as name, Sym("i")) if name in scope.columns:
                yield f"{part} could be a row of {name}: write {name}_i"
            case Call("sin" | "cos" | "tan", (Num(angle),)) if angle >= 10:
                yield f"{part} could be in degrees: write the angle in radians, with \\pi"
            case Sum(_, body):
                for term in filter(partial(_could_vary, scope), body.walk()):
                    yield f"{term} could change from row to row of its sum: write its index"


def _strangers(claim: Relation, givens: Sequence[Given], scope: Scope) -> Iterator[str]:
    """The names that no given has, and that look as if they should be known."""
    known = frozenset[Sym]().union(*(given.free for given in givens))
    spellings = {_spelling(name): name for name in sorted(known, key=str)}
    for name in sorted(claim.free - known, key=str):
        if other := spellings.get(_spelling(name)):
            yield f"{name} is in no given, but {other} is: if they are one name, spell them alike"
        elif meaning := _customary(name, claim, scope):
            yield f"{name} is in no given, and could be {meaning}"


def _spelling(name: Sym) -> str:
    """The same for `ε` and `ϵ`, `Sxy` and `s_{yx}`, `SS_{res}` and `SS_{Res}`, `C_0` and `C_o`."""
    base, sub = (_LOOKALIKES.get(part, part) for part in (name.base, name.sub.lower()))
    sub = "".join(sorted(sub)) if len(sub) == 2 and sub.isalpha() else sub
    sup = "" if name.sup in OTHER_SIZE.values() else name.sup
    text = replace(name, base=base, sub=sub, sup=sup).name.replace("_", "")
    return text.lower() if sub or len(name.base) > 1 else text


def _customary(name: Sym, claim: Relation, scope: Scope) -> str:
    """What custom takes this name for, and what to write for that."""
    whole = Sym(name.base)
    if whole in scope.columns and name not in scope.columns:
        summary = name.sub.lower() in SUMMARIES or re.fullmatch("[.·+]+", name.sub)
        if summary or name.accent == "tilde":
            return f"a summary of the column {whole}: define it, as by a sum or \\max_i {whole}_i"
    if name.sup in ("+", "-"):
        return f"a part or an inverse of {whole}: define it"
    if whole == Sym("Π"):
        return "a product: write \\prod"
    powers = (part for part in claim.walk() if isinstance(part, Pow))
    inverted = (str(power.base) for power in powers if power.exponent == number(-1))
    if whole == Sym("I") and any(map(str.isupper, inverted)):
        return "the identity matrix: matrices are not read"
    return ""


def _could_be_partial(scope: Scope, name: Sym) -> bool:
    """Whether it is like `C_t`, where C is defined by t, and C_t is not in that definition."""
    own, found = (scope.definitions.get(key) for key in (name, replace(name, sub="")))
    if not name.sub or not isinstance(found, Definition) or name in scope.columns:
        return False
    names = scope.reach([found.name]) - scope.columns.keys()
    has_formula = isinstance(own, Definition) and own.body.free
    return not has_formula and name not in names and set(map(Sym, name.sub)) <= names


def _could_vary(scope: Scope, term: Term) -> bool:
    """Whether it is like ŷ beside a column ŷ_i, or after `ŷ = a + bx` beside a column x_i."""
    if not isinstance(term, Sym):
        return False
    found = scope.definitions.get(term)
    if isinstance(found, Definition):
        return any(part in scope.columns for part in found.body.walk())
    return term in scope.columns and term.base not in "xX"  # Σ(x_i − x)² is about any point x
