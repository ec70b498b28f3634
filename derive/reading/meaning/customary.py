"""The names that a text may use with no formula, since their letters say what they are.

`σ_X`, `s_{xy}` and `cov(x, y)` get their usual formulas, which can prove a line but refute none.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from derive.reading.grammar.rows import relate, rewritten
from derive.reading.meaning.usual import usual_functions
from derive.reading.names.scope import Scope
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Call,
    Definition,
    Div,
    Entry,
    Independent,
    Law,
    Mean,
    Mul,
    Neg,
    Pow,
    Relation,
    Statement,
    Sum,
    Sym,
    Term,
    call,
    fresh,
    sub,
)
from derive.terms.chance import is_event, is_moment

# By its letter and the number of names in its subscript, what a name is of those.
_MEANINGS = {
    ("μ", 1): "E",
    **dict.fromkeys([("σ", 1), ("s", 1), ("sd", 1)], "SD"),
    **dict.fromkeys([("Σ", 1), ("var", 1)], "Var"),
    **dict.fromkeys([("σ", 2), ("Σ", 2), ("s", 2), ("cov", 2)], "Cov"),
    **dict.fromkeys([("ρ", 2), ("r", 2), ("corr", 2), ("cor", 2)], "Corr"),
    **dict.fromkeys([("S", 2), ("SS", 2), ("SS", 1)], "squares"),
}


def with_customary(
    claims: list[Relation], givens: list[Statement], scope: Scope
) -> tuple[list[Relation], list[Statement]]:
    parts = {part for said in (*claims, *givens) for part in said.walk()}
    columns = {part.name for part in parts if isinstance(part, Entry) and not part.args[1:]}
    columns -= {
        part.args[0] for part in parts if isinstance(part, Call) and part.name == "transpose"
    }
    moments = [part for part in parts if isinstance(part, Call) and is_moment(part)]
    of_rows = moments and all(columns.issuperset(moment.args) for moment in moments)
    is_sample = of_rows and not any(isinstance(given, Law | Independent) for given in givens)
    variables = frozenset[Sym]().union(*(moment.free for moment in moments if not is_sample))
    known = frozenset[Sym]().union(*map(_explained, givens))
    new: list[Statement] = [
        *usual_functions(claims, givens, known, scope),
        *_properties(claims, known, scope),
        *_means(claims, known, scope),
    ]
    names = [c.free if moments or givens else c.left.free ^ c.right.free for c in claims]
    for name in sorted(frozenset[Sym]().union(*names, *(g.free for g in givens)) - known, key=str):
        data = columns - variables if name.base in "μσρΣ" else columns  # σ is no sample's there
        if found := _meaning(name, variables - columns, data, scope):
            new.append(Definition(name, found))
    if not (new or is_sample) or scope.choices.second("usual"):
        return claims, givens
    named = [given.head for given in new if isinstance(given, Definition)]
    if named or is_sample:
        scope.choices.doubt("statistic", named[0] if named else min(moments, key=str))
    if is_sample:
        sampled = partial(rewritten, change=partial(_sampled, scope))
        claims, givens = list(map(sampled, claims)), list(map(sampled, givens))
    return claims, [*givens, *new]


def _explained(given: Statement) -> frozenset[Sym]:
    """The names that it says something of. A definition only uses those of its formula."""
    return given.name.free if isinstance(given, Definition) else given.free


def _meaning(name: Sym, variables: frozenset[Sym], columns: set[Sym], scope: Scope) -> Term | None:
    letters = name.sub.replace(",", "")
    base = name.base.lower() if len(name.base) > 2 else name.base
    if name.sup or not (kind := _MEANINGS.get((base, len(letters)))):
        return None
    if rows := _named(letters, columns):
        return _of_rows(kind, rows, scope, is_corrected=name.base == "s")
    if name.accent or name.base.isascii() or not (of := _named(letters, variables)):
        return None
    return call("sqrt", call("Var", *of)) if kind == "SD" else call(kind, *of)


def _named(letters: str, names: frozenset[Sym] | set[Sym]) -> list[Sym]:
    """A name for each letter, or none at all."""
    spellings = ((Sym(c), Sym(c, bold=True), Sym(c.upper())) for c in letters)
    found = [name for own in spellings for name in [name for name in own if name in names][:1]]
    return found if len(found) == len(letters) else []


def _sampled(scope: Scope, term: Term) -> Term:
    if not (isinstance(term, Call) and is_moment(term)):
        return term
    return _of_rows(term.name, [name for name in term.args if isinstance(name, Sym)], scope)


def _of_rows(kind: str, columns: list[Sym], scope: Scope, is_corrected: bool = False) -> Term:
    """The statistic of these columns. It `is_corrected` if it more often divides by n − 1."""
    index = fresh(columns)
    x, y = (Entry(name, (index,)) for name in (columns[0], columns[-1]))
    rows = scope.rows(index, x)

    def squares(*pair: Term) -> Term:
        return Sum(rows, Mul(tuple(sub(entry, Mean(rows, entry)) for entry in pair)))

    if kind in ("E", "squares"):
        return Mean(rows, x) if kind == "E" else squares(x, y)
    if kind == "Corr":
        return Div(squares(x, y), call("sqrt", Mul((squares(x, x), squares(y, y)))))
    is_corrected ^= scope.choices.second("divisor")
    spread = Div(squares(x, y), sub(rows.upper, ONE) if is_corrected else rows.upper)
    return call("sqrt", spread) if kind == "SD" else spread


def _properties(claims: Sequence[Relation], known: frozenset[Sym], scope: Scope) -> list[Relation]:
    """An inverted Σ is symmetric, Q, U and V have orthonormal columns, and a σ is positive."""
    parts = [part for claim in claims for part in claim.walk()]
    inverted = (part.base for part in parts if isinstance(part, Pow) and part.exponent == Neg(ONE))
    spreads = (t for t in inverted if isinstance(t, Sym | Entry) and str(t)[0] == "Σ")
    found = [
        relate(call("transpose", t), "=", t, scope) for t in spreads if "arrays" in scope.habits
    ]
    found += [Relation(square, "=", Sym("I")) for square in _orthonormal(claims, known)]
    roots = (p for p in parts if p.label == "sqrt" or _is_real_power(p))
    rooted = (t for root in roots for t in root.walk() if isinstance(t, Pow))
    scales = {t.base for t in rooted if isinstance(t.base, Sym) and t.base.base in "σs"}
    scales |= {name for part in parts if is_event(part) for name in part.free if name.base == "σ"}
    scales -= known
    return [*dict.fromkeys(found), *(Relation(s, ">", ZERO) for s in sorted(scales, key=str))]


def _is_real_power(term: Term) -> bool:
    return isinstance(term, Pow) and any(isinstance(t, Div) for t in term.exponent.walk())


def _means(claims: Sequence[Relation], known: frozenset[Sym], scope: Scope) -> list[Relation]:
    """The μ of `E[(X − μ)²]` is the mean of that X, where a step makes it a variance."""
    parts = [part for claim in claims for part in claim.walk()]
    spread = {t for part in parts if part.label in ("Var", "Cov") for t in part.children}
    inside = (t for part in parts if part.label == "E" for t in part.walk())
    gaps = [t.args for t in inside if isinstance(t, Add) and len(t.args) == 2]
    means = {
        mean.arg: value
        for value, mean in gaps
        if isinstance(mean, Neg) and value in spread and isinstance(mean.arg, Sym | Entry)
        if str(mean.arg)[0] == "μ" and known.isdisjoint(mean.free - value.free)
    }
    return [relate(call("E", value), "=", mean, scope) for mean, value in means.items()]


def _orthonormal(claims: Sequence[Relation], known: frozenset[Sym]) -> Iterator[Term]:
    """Each QᵀQ that a step has among other factors."""
    sides = (side for claim in claims for side in (claim.left, claim.right) if len(side.free) > 1)
    for product in (part for side in sides for part in side.walk() if isinstance(part, Mul)):
        for left, right in pairwise(product.args):
            is_named = isinstance(right, Sym) and right.base in ("Q", "U", "V")
            if is_named and right not in known and left == call("transpose", right):
                yield Mul((left, right))
