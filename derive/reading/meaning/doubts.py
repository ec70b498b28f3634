"""Names that no given explains, and that custom would.

A claim that is proved holds whatever such a name stands for. One that fails may have been true of
the meaning that its author took for granted.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from derive.reading.conventions import (
    ANY_FUNCTION,
    DATA,
    ITERATED,
    LOOKALIKES,
    RANDOM,
    SUMMARIES,
    VARIABLES,
)
from derive.reading.copying import replace
from derive.reading.customs import Fork, fork
from derive.reading.meaning.dependence import dependences, in_scripts
from derive.reading.meaning.extents import extents
from derive.reading.names.scope import OTHER_SIZE, Scope
from derive.reading.vocabulary import STATISTICS, UNITS
from derive.terms import (
    LOG_BASE,
    PI,
    Add,
    Apply,
    Bound,
    Call,
    Data,
    Definition,
    E,
    Entry,
    Mean,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    constant,
    summands,
)

_WORD = re.compile("[A-Za-z][A-Za-z .-]{2,}")
_COMPLEX = "zζψ"
_ORDERS = ("O", "o", "Ocal")


def doubts(claims: Sequence[Relation], givens: Sequence[Statement]) -> Iterator[Fork]:
    """Why a verdict on these claims might not be one on what their author meant."""
    scope = Scope().after(*claims, *givens)
    yield from dependences(claims, givens, scope)
    yield from _marks([*claims, *givens], scope)
    for claim in claims:
        yield from _strangers(claim, givens, scope)
        yield from in_scripts(claim, scope)
        yield from _units(claim, givens)
        yield from _orders(claim, givens, scope)
        yield from _conjugates(claim, givens)
        for side, other in permutations((claim.left, claim.right)):
            if side.label in ("arcsin", "arccos", "arctan") and _is_large(other):
                yield fork("degrees", other)
        yield from extents(claim, givens, scope)
        if claim.left.label == "antiderivative" and claim.right.free.isdisjoint(
            claim.left.children
        ):
            yield fork("everywhere", claim.left)
    steps = (
        g for g in givens if isinstance(g, Relation | Definition) and not getattr(g, "rows", ())
    )
    yield from (fork("step", given) for given in steps if _is_step(given))


def _marks(statements: Sequence[Statement], scope: Scope) -> Iterator[Fork]:
    parts = [part for statement in statements for part in statement.walk()]
    pairs = [pair for part in parts if isinstance(part, Mul) for pair in pairwise(part.args)]
    before_e = {factor for factor, after in pairs if after == E}
    for factor, after in pairs:
        if isinstance(after, Pow) and after.base == E and factor in before_e & scope.used:
            yield fork("name with e", factor)
    rows = {name for part in parts if isinstance(part, Entry) for name in part.free}
    loose = frozenset[Sym]().union(*(s.free for s in statements)) - rows - scope.defined
    for unit in loose.intersection(map(Sym, "ij")):
        yield fork("complex" if _needs_real(unit, statements) else "imaginary", unit)
    for part in parts:
        match part:
            case Bound((variable, *_), (body, *_)):
                names = (n for n in body.walk() if isinstance(n, Sym) and n in part.free)
                words = (n for n in names if re.fullmatch("[A-Z]{2,}", n.base))
                yield from (fork("acronym", n, variable) for n in words if n not in scope.defined)
            case Pow(Sym() as name, Sym("i")) if name in scope.columns or (
                scope.arrays and name.base in DATA
            ):
                yield fork("raised row", part, name)
            case Pow(Sym(base) | Entry(Sym(base)), Add((Sym("t" | "k"), Num()))) if (
                base in ITERATED
            ):
                yield fork("iterate", part)
            case Pow(Sym(_, sub), Num(0 | 1)) if sub.isalpha():
                yield fork("raised label", part)
            case Add((Num(1), Neg(share))) if share == PI:
                yield fork("pi")
            case Call("transpose", (inside,)) if PI in (inside, *inside.children):
                yield fork("pi")
            case Call("sin" | "cos" | "tan", (angle,)) if _is_large(angle):
                yield fork("degrees", part)
            case Add((*_, Mul() | Entry() as before, last)) if last == E and before.free:
                yield fork("error", part)
            case Call("E" | "Var" | "Cov" | "Corr", (Sym() as name, *_)) if (
                name in scope.columns and name not in scope.arrays
            ):
                yield fork("sample", part, name)
            case Call("Var" | "Cov" | "Corr", (Sym() as name, *_)) if _is_observed(name, scope):
                yield fork("observed", name)
            case Apply(name, args) if name not in scope.definitions:
                is_any = name.base in ANY_FUNCTION and not (name.sub or name.accent)
                if not is_any and not (VARIABLES.issuperset(args) and name.base in "xyzuv"):
                    yield fork("known function", name)
            case Entry(name) | (Sym() as name) if name.base[0] == "∂":
                yield fork("undefined", name)
            case Sym(base) if re.fullmatch(r"(?i)const(ant)?s?\.?|cst", base):
                yield fork("constant", part)
            case Sym(base, sub) if (
                sub and base.lower() in STATISTICS and part not in scope.definitions
            ):
                yield fork("statistic", part)


def _needs_real(unit: Sym, statements: Sequence[Statement]) -> bool:
    """Whether e to a multiple of it is ordered, or has its size taken, as only a real can be."""
    ordered = (t for s in statements if isinstance(s, Relation) and s.op in "<≤>≥" for t in s.terms)
    sized = (t for s in statements for t in s.walk() if t.label in ("abs", "norm", "sqrt"))
    parts = (part for term in (*ordered, *sized) for part in term.walk())
    return any(unit in p.free and (p.label == "exp" or p.children[:1] == (E,)) for p in parts)


def _is_large(angle: Term) -> bool:
    """Whether it is a number beyond the angles that are written in radians without π."""
    value = constant(angle)
    return value is not None and abs(value) > 4


def _is_observed(name: Sym, scope: Scope) -> bool:
    given = scope.definitions.get(name)
    return isinstance(given, Definition) and not given.body.free


def _orders(claim: Relation, givens: Sequence[Statement], scope: Scope) -> Iterator[Fork]:
    """O(h) is another function each time that it is written, but a step may carry it along."""
    for term in claim.walk():
        if isinstance(term, Apply) and term.name.base in _ORDERS and term.name not in scope.defined:
            summed = [summands(side) for side in (claim.left, claim.right)]
            is_carried = all([t for t in side if term.name in t.free] == [term] for side in summed)
            if not is_carried or any(term.name in given.free for given in givens):
                yield fork("order", term)


def _conjugates(claim: Relation, givens: Sequence[Statement]) -> Iterator[Fork]:
    """A bar on z, or on a name that stands bare, where no sum or row shows that it is a column."""
    parts = [part for said in (claim, *givens) for part in said.walk()]
    bars = [part for part in parts if isinstance(part, Mean)]
    if not (
        claim.rows
        or any(isinstance(p, Sum) for p in parts)
        or any(g.rows for g in givens if isinstance(g, Relation))
    ):
        barred = {t.name for bar in bars for t in bar.walk() if isinstance(t, Entry)}
        barred -= {given.name for given in givens if isinstance(given, Data | Definition)}
        found = (name for name in barred if name.base in _COMPLEX or name in claim.walk())
        yield from (fork("conjugate", name) for name in sorted(found, key=str))


def _is_step(given: Relation | Definition) -> bool:
    """Whether it is like `a_n = 2a_{n−1}` or `x^{(k+1)} = x^{(k)} + d`, which is for one n or k."""
    shifted = (p for p in given.walk() if isinstance(p, Entry) and isinstance(p.args[0], Add))
    is_entry = isinstance(given.terms[0], Entry) and isinstance(given, Relation)
    return (is_entry and any(shifted)) or any(
        re.search(r"\([a-z]", name.sup) for name in given.free
    )


def _strangers(claim: Relation, givens: Sequence[Statement], scope: Scope) -> Iterator[Fork]:
    """The names that no given has, and that look as if they should be known."""
    known = frozenset[Sym]().union(*(given.free for given in givens))
    spellings = {_spelling(name): name for name in sorted(known, key=str)}
    for name in sorted(claim.free - known - {LOG_BASE}, key=str):
        whole = Sym(name.base)
        if (other := spellings.get(_spelling(name))) and not name.base.isdecimal():
            yield fork("spelling", name, other)
        elif custom := _customary(name, claim, scope) or _operator(name, claim):
            yield fork(custom, name, Sym(name.base.swapcase()) if custom == "capital" else whole)
        else:
            yield from _derived(name, claim.free | known, known, scope)
    for side in () if claim.rows or scope.arrays else (claim.left, claim.right):
        if _is_of_whole_columns(side, givens, scope):
            yield fork("whole column", side)


def _units(claim: Relation, givens: Sequence[Statement]) -> Iterator[Fork]:
    """The `kg` of `m = 2 kg`: names that stand only after a number, and spell a unit or a word."""
    statements = (claim, *givens)
    found = {side: _unit(side) for s in statements for side in s.terms}
    others = (side for s in statements for side in s.terms if not found.get(side))
    values = frozenset[Sym]().union(*(side.free for side in others))
    for side, unit in found.items():
        is_name = len(unit) == 1 and side in claim.terms  # s = 2K
        if unit and not is_name and values.isdisjoint(side.free):
            yield fork("unit", unit)


def _unit(side: Term) -> str:
    if not isinstance(side, Mul) or side.args[0].free:
        return ""
    text = "".join(str(factor) for factor in side.args if factor.free)
    return text if re.fullmatch(f"μ?(?:{UNITS})|[a-z]{{4,}}", text) else ""


def _spelling(name: Sym) -> str:
    """The same for `ε` and `ϵ`, `Sxy` and `s_{yx}`, `SS_{res}` and `SS_{Res}`, `C_0` and `C_o`."""
    base, sub = (LOOKALIKES.get(part, part) for part in (name.base, name.sub.lower()))
    sub = "".join(sorted(sub)) if len(sub) == 2 and sub.isalpha() else sub
    sup = "" if name.sup in OTHER_SIZE.values() else name.sup
    text = replace(name, base=base, sub=sub, sup=sup).name.replace("_", "")
    return text.lower() if sub or len(name.base) > 1 else text


def _customary(name: Sym, claim: Relation, scope: Scope) -> str:
    """The custom that gives this name a meaning."""
    whole, other = Sym(name.base), Sym(name.base.swapcase())
    powers = [part for part in claim.walk() if isinstance(part, Pow)]
    inverted = (str(power.base) for power in powers if (constant(power.exponent) or 0) < 0)
    sums = (p for p in claim.walk() if isinstance(p, Add) and p.args[0] == name)
    beside = [*inverted, *(str(n) for part in sums for n in part.free - {name})]
    is_summary = name.sub.lower() in SUMMARIES or re.fullmatch("[.·+]+", name.sub)
    is_of_column = whole in scope.columns and name not in scope.columns
    signs = {
        "summary": is_of_column and (is_summary or name.accent == "tilde"),
        "ranked": re.fullmatch(r"\(\w+\)|\[\w+\]|\w+:\w+", name.sub),
        "capital": {name, other} <= scope.columns.keys() and _is_only_averaged(name, claim),
        "part": name.sup[:1] in ("+", "-", "†"),
        "conjugate": name.sup == "*" and name.base in _COMPLEX and whole in claim.free,
        "axis": name.base in "ijk" and not name.sub and (name.bold or bool(name.accent)),
        "product": whole == Sym("Π"),
        "remark": _WORD.fullmatch(name.base) and _places(name, claim) == 1,
        "identity": whole == Sym("I") and any(map(str.isupper, beside)) and not scope.arrays,
        "statistic": _is_of_a_variable(name, scope)
        or any(_are_related(name, other) for other in claim.free - {name}),
        "binomial": whole == Sym("C")
        and any(p.base.free >= {name} and (p.exponent.free or _is_size(name.sub)) for p in powers),
    }
    return next((custom for custom, is_shown in signs.items() if is_shown), "")


def _is_size(script: str) -> bool:
    return script == "n" or (script.isdecimal() and int(script) > 2)


def _is_of_a_variable(name: Sym, scope: Scope) -> bool:
    """`σ_X`, `μ_{aX+b}`, or `s_{xy}` beside a column or a variable of one of those letters."""
    letters = {other.base.lower() for other in scope.used if other.base in RANDOM}
    letters |= {column.base.lower() for column in scope.columns}
    is_named = not (RANDOM.isdisjoint(name.sub) and letters.isdisjoint(name.sub))
    return name.base in ("μ", "σ", "ρ", "Σ", "s", "r", "S", "SS") and is_named


def _are_related(name: Sym, other: Sym) -> bool:
    """`σ_{12}` and `σ_{21}`, `s_x` and `s_{xx}`, or the quantiles `z_α` and `z_{1−α}`."""
    if name.base != other.base or name.sub == other.sub:
        return False
    if name.base in ("z", "t", "F", "χ"):
        return "α" in name.sub and "α" in other.sub
    return name.base in ("σ", "ρ", "s", "r") and set(name.sub) == set(other.sub)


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
    parts = list(claim.walk()) if name in map(Sym, "LBDdδMVsΔ") else []
    if name == Sym("Δ"):
        return "difference" * any(isinstance(part, Entry) for part in parts)
    if name in (Sym("L"), Sym("B")):
        rows = (row for part in parts if isinstance(part, Entry) for row in part.args)
        return "lag" * any(isinstance(row, Add) and Sym("t") in row.free for row in rows)
    operands = [
        Mul(part.args[k + 1 :])
        for part in parts
        if isinstance(part, Mul)
        for k, factor in enumerate(part.args[:-1])
        if factor == name or (isinstance(factor, Pow) and factor.base == name)
    ]
    letters = {other.base for operand in operands for other in operand.free}
    is_moment = name in map(Sym, "DMVs") and letters & RANDOM
    is_slope = (name == Sym("D") and letters & set("fxy")) or (name.base in "dδ" and operands[1:])
    return "operator" * bool(len(operands) >= _places(name, claim) and (is_moment or is_slope))


def _derived(
    name: Sym, names: frozenset[Sym], known: frozenset[Sym], scope: Scope
) -> Iterator[Fork]:
    """`y_2`, `Δy` and `ŷ*` after a formula for y or ŷ, and `β̂` beside β."""
    letter = re.sub("^[Δδd](?=.$)", "", name.base)
    if letter != name.base and letter in {other.base for other in names}:
        yield fork("change", name, letter)
    is_marked = name.sub or name.sup or name in scope.columns
    for other, given in scope.definitions.items() if is_marked else ():
        alike = (other.base, other.accent) == (name.base, name.accent)
        if alike and isinstance(given, Definition) and given.body.free:
            yield fork("value", name, other)
    plain = replace(name, accent="", sup="")
    if (name.accent == "hat" or name.sup == "*") and plain in known and plain not in scope.columns:
        yield fork("best", name, plain)


def _is_of_whole_columns(side: Term, givens: Sequence[Statement], scope: Scope) -> bool:
    """Whether it is like `x · y` or `|x|²`, where x and y have only been columns."""
    parts = list(side.walk())
    values = {part for given in givens for part in given.walk()}
    names = {replace(name, sup="") for name in side.free - values - {Sym("t")}}
    is_bare = not any(isinstance(part, Entry) for part in parts) and side.free.isdisjoint(values)
    is_scalar = not any(part.label in ("transpose", "norm", "inner") for part in parts)
    return is_bare and is_scalar and bool(names) and names <= scope.columns.keys()
