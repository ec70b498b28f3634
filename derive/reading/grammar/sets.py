"""What `∈` says: a shape, a whole number, an interval, or one of some values."""

from derive.reading.copying import replace
from derive.reading.grammar.reader import Reader
from derive.reading.limits import Unreadable
from derive.reading.names.indices import free_letters
from derive.reading.syntax.atoms import Atom, Row, label, names_in, split
from derive.reading.vocabulary import TIMES
from derive.terms import (
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Declaration,
    Entry,
    Mul,
    Neg,
    Op,
    Range,
    Relation,
    Sum,
    Sym,
    Term,
    call,
    fresh,
)

Said = list[Relation | Declaration]


def membership(reader: Reader, value: Term, side: Row, sign: Atom) -> Said:
    """`A ∈ ℝ^{m×n}`, `k ∈ ℤ`, `p ∈ (0, 1)`, `d_i ∈ {0, 1}`."""
    atom = side[0] if len(side) == 1 else sign
    if atom.text in ("ℝ", "𝕊") and label(atom.above).strip("+*"):
        return _in_space(reader, value, atom)
    script = label(atom.below) + label(atom.above) + atom.mark
    if atom.text in ("ℕ", "ℤ"):
        return _whole(reader, value, atom, script)
    if atom.text == "ℝ":
        if script not in ("", ">0", "≥0", "++") and (script != "+" or atom.below):
            raise Unreadable("write > 0 or \\ge 0: ℝ₊ has both meanings", atom.at)
        if script:
            return [Relation(value, "≥" if script == "≥0" else ">", ZERO)]
        return [Declaration(value)] if isinstance(value, Sym | Entry) else []
    items = split(atom.parts[0], (",",))[0] if atom.parts and atom.plain else []
    if atom.text == r"\{" and items and "…" in label(atom.parts[0]):
        return _counted(reader, value, items, atom)
    if atom.text == r"\{" and items:
        gaps = [Add((value, Neg(reader.term(item, atom.at)))) for item in items]
        return [Relation(Mul(tuple(gaps)) if gaps[1:] else gaps[0], "=", ZERO)]
    if atom.text not in ("(", "[", "(]", "[)") or len(items) != 2:
        raise Unreadable("only ℝ, ℤ, an interval or a list of values can follow ∈", sign.at)
    above: Op = "≥" if atom.text[0] == "[" else ">"
    below: Op = "≤" if atom.text in ("[", "(]") else "<"
    ends = [(above, items[0], "-∞"), (below, items[1], "∞")]
    finite = [(op, end) for op, end, endless in ends if label(end).lstrip("+") != endless]
    return [Relation(value, op, reader.term(end, atom.at)) for op, end in finite]


def is_named(side: Row) -> bool:
    """Whether it is a set of which nothing is known, such as `Θ` or `N_k(x)`."""
    return bool(side) and (side[0].kind == "name" or side[0].sign == "¬")


def member(reader: Reader, values: tuple[Term, ...], where: Row) -> Term:
    """The event that the values are in a set of which nothing is known.

    The set may vary with each index in its name, and with the names in its brackets.
    """
    if where[1:] and where[0].sign == "¬":  # of ∉
        return Call("=", member(reader, values, where[1:]).children)
    if not where or where[0].kind not in ("name", "set"):
        raise Unreadable("give this set a name", where[0].at if where else 0)
    reader.scope.choices.doubt("set", label(where))
    indices = sorted(free_letters(where, reader.scope, as_values=False))
    inside = (name for atom in where[1:] for name in names_in((atom,)) if atom.is_bracket)
    others = [*map(Sym, indices), *(reader.term((replace(n, above=()),)) for n in inside)]
    shown = "".join(c for c in label(where)[len(where[0].text) :] if c not in (*indices, *"(),"))
    name = Sym(where[0].text, shown, sup="in")
    return call("≠", Apply(name, (*values, *others)), ZERO)


def size_of(reader: Reader, where: Row) -> Term | None:
    """`|C|`, where a sum runs over the rows in C."""
    if f"∈{label(where)}" not in reader.scope.habits:
        return None
    index = fresh(set(map(Sym, reader.bound | reader.free | free_letters(where, reader.scope))))
    return Sum(Range(index, ONE, reader.scope.count()), member(reader, (index,), where))


def _in_space(reader: Reader, value: Term, space: Atom) -> Said:
    sizes = tuple(reader.term(size, space.at) for size in split(space.above, (*TIMES, ","))[0])
    signs = label(space.below)
    symmetric = space.text == "𝕊" and len(sizes) == 1 and signs in ("", "+", "++")
    if not isinstance(value, Sym | Entry) or len(sizes) > 2 or not (symmetric or not signs):
        raise Unreadable("write a shape as A \\in \\mathbb{R}^{m \\times n}", space.at)
    if space.text == "ℝ":
        return [Declaration(value, sizes)]
    said = Relation(call("definiteness", value, ZERO), "≥" if signs == "+" else ">", ZERO)
    return [
        Declaration(value, sizes * 2),
        said if signs else Relation(call("transpose", value), "=", value),
    ]


def _whole(reader: Reader, value: Term, atom: Atom, script: str) -> Said:
    scope = reader.scope
    positive = script in (">0", "+", "*", "≥1", "++", "1")
    if value in (scope.count(), *scope.counts) and (positive or atom.text + script == "ℕ"):
        # The kernel knows counts as the limits of sums.
        counted = Sum(Range(fresh(value.free), ONE, value), ONE)
        return [] if value in scope.counts else [Relation(counted, "=", value)]
    if not positive and script not in ("", "0", "≥0"):
        raise Unreadable("write \\mathbb{Z}, and the bounds apart", atom.at)
    said: Said = [Relation(call("whole", value), "=", ONE)]
    if atom.text + script == "ℕ" and scope.choices.second("naturals", value, at=atom.at):
        positive = True
    return said + [Relation(value, "≥", ONE if positive else ZERO)] * (atom.text + script != "ℤ")


def _counted(reader: Reader, value: Term, items: list[Row], atom: Atom) -> Said:
    """`{0, 1, 2, …}` or `{1, …, n}`."""
    texts = list(map(label, items))
    first, last = texts[: texts.index("…")] if "…" in texts else [], texts[-1]
    steady = first[:1] and first[0].isdecimal()
    if not steady or first != [str(int(first[0]) + k) for k in range(len(first))]:
        raise Unreadable("these values do not count up by one", atom.at)
    said: Said = [
        Relation(call("whole", value), "=", ONE),
        Relation(value, "≥", reader.term(items[0])),
    ]
    if last not in ("…", "∞"):
        said.append(Relation(value, "≤", reader.term(items[-1], atom.at)))
    return said
