"""What a user types for a model: its equation, its constants, and the names in options."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import NamedTuple

from derive.errors import DeriveError
from derive.formulas import as_latex
from derive.kernel import exact
from derive.leastsq.kinds import SAME, Kind
from derive.reading import Scope, read_relation, read_term
from derive.terms import (
    ONE,
    Apply,
    Call,
    Const,
    Derivative,
    E,
    Entry,
    Mul,
    Num,
    Pow,
    Sum,
    Sym,
    Term,
    add,
    at_row,
    mul,
    neg,
    number,
    power,
    rewrite,
    summands,
    text,
)

MAX_PARAMETERS = 200
MAX_PARTS = 20_000  # in a sum that is written out
_LETTER_E = Sym("e")  # Euler's number only as the base of a power or a logarithm
_MEASURED = re.compile(
    r"\s*(?P<number>[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?)"
    r"(\s+|(?=°))(?![x×*]\s*10|e\b)(?P<unit>([^\W\d]|[°%]|1/)[^\\]*?)\s*"
)
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3,}(?![A-Za-z(])")
_CALL = re.compile(
    r"(\s*(\$+|\\[\[(]))?(?P<name>[^()=]{1,40}?)"
    r"(?P<bracket>(\\left)?\((?P<arguments>[^()=]+?)(\\right)?\))\s*="
)

Known = Iterable[str] | Mapping[str, object]


def without_arguments(latex: str) -> tuple[str, list[Sym]]:
    """`v(S) = …` as `v = …`, with the symbols in its bracket. `y (K + x) = …` is a product."""
    if not (call := _CALL.match(latex)):
        return latex, []
    try:
        name, *arguments = map(read_term, [call["name"], *re.split("[,;]", call["arguments"])])
    except DeriveError:
        return latex, []  # such as \ln(y)
    if not all(isinstance(term, Sym | Entry) for term in (name, *arguments)):
        return latex, []
    # Spaces keep the places that a message about the right side names.
    blanked = latex[: call.start("bracket")].ljust(call.end("bracket"))
    names = (term.name if isinstance(term, Entry) else term for term in arguments)
    return blanked + latex[call.end("bracket") :], [s for s in names if isinstance(s, Sym)]


class Sides(NamedTuple):
    """A model's equation. `by_row` are the names that it writes with the index of a row."""

    left: Term
    right: Term
    noise: Sym | None
    by_row: set[Sym]


def read_sides(latex: str, declared: Collection[str], tabled: Collection[str] = ()) -> Sides:
    """Both sides with bare columns, and with sums of a fixed length written out.

    A `declared` letter is a quantity: `g` before a bracket is no function, and `u` is no error.
    A word that is declared, or that heads a column of the table, is one name.
    """
    letters = (Sym(name) for name in declared if len(name) == 1)
    words = {*declared, *tabled}.intersection(_WORD.findall(latex))
    relation = read_relation(latex, Scope().after(*letters).naming(*words))
    if relation.op != "=":
        raise DeriveError(f"{relation}: a model is an equation")
    # `y_i = …` is about row i, but elsewhere a subscript i is part of a name, as in K_i.
    free = [row.index for row in relation.rows]
    rows = [i for i in free if i in relation.left.free and i in relation.right.free]
    by_row = set()

    def plain(term: Term) -> Term:
        match term:
            case Entry(name, (row,)) if row in rows:
                by_row.add(name)
                return name
            case Entry(name, args) if all(isinstance(a, Num) or a in free for a in args):
                return plain(replace(name, sub=name.sub + "".join(map(text, args))))
            case Sym(_, sub) if re.search(r"[(\[][ij][)\]]", sub):  # V_{g(i)}
                by_row.add(term)
            case Sym(_, "i" | "j" | "k"):
                return replace(term, upright=True)  # so that on a worksheet it is no row
            case Const("e"):
                return _LETTER_E
            case Pow(base, exponent) if base == _LETTER_E:
                return Pow(E, exponent)
            case Call("log", (arg, base)) if base == _LETTER_E:
                return Call("log", (arg, E))
            case Pow(base, Num(value, 0)) if value < 2:
                return power(base, int(value))
            case Mul(args) if ONE in args[1:]:
                return mul(*args)
            case Sum(over) if not over.lower.free | over.upper.free:
                return add(*(rewrite(at_row(term, number(k)), plain) for k in _counted(term)))
            case Derivative():
                raise DeriveError(f"{term}: give the measured rate a letter of its own")
            case Apply(name):
                raise DeriveError(
                    rf"{term}: {name} is no known function. For a product, write {name} \cdot (…)"
                )
        return term

    left, right = rewrite(relation.left, plain), rewrite(relation.right, plain)
    if isinstance(left, Call) and left.name == "E":
        left = left.args[0]  # a model gives the mean of the measurement anyway
    *parts, last = summands(right)
    if parts and isinstance(last, Sym) and last not in add(left, *parts).free:
        spoken_for = {name.lstrip("\\") for name in (*declared, *tabled)}
        if last.name not in spoken_for and _is_noise(last, parts, last in by_row):
            return Sides(left, add(*parts), last, by_row)
    return Sides(left, right, None, by_row)


def read_formula(latex: str) -> tuple[str, Term]:
    """The name and the right side of `name = formula`, read as in a model. A name is optional."""
    written, _, formula = latex.strip("$ ").rpartition("=")
    term = read_sides(f"0 = {formula}", ["u", "e", "epsilon", "varepsilon"]).right
    name = written.strip() or str(term)
    with suppress(DeriveError):
        if isinstance(symbol := read_term(name), Sym):
            name = symbol.name
    return name, term


def _is_noise(last: Sym, others: list[Term], by_row: bool) -> bool:
    """A last e is the error in `a + b x + e`, but the constant term in `… + d x + e`."""
    if last.name in ("e", "e_i"):
        return by_row or any(isinstance(term, Sym) for term in others)
    return last.name.removesuffix("_i") in ("varepsilon", "epsilon", "u")


def _counted(total: Sum) -> range:
    """The values of the index, in a sum that is short enough to write out."""
    lower, upper = exact(total.over.lower), exact(total.over.upper)
    if lower is None or upper is None or lower % 1 or upper % 1 or lower > upper:
        raise DeriveError(f"{total}: the limits have to be whole numbers, the lower one first")
    require_few(count := int(upper - lower) + 1)
    if count * len(list(total.body.walk())) > MAX_PARTS:
        raise DeriveError(f"written out, a sum has more than the limit of {MAX_PARTS} parts")
    return range(int(lower), int(upper) + 1)


def read_settings(known: Known) -> dict[str, str | None]:
    """Each constant's value as it was typed, if it has one."""
    if isinstance(known, Mapping):
        values = ((name, None if v is None else str(v)) for name, v in known.items())
        return {str(name).strip(): value for name, value in values}
    parts = (item.partition("=") for item in texts(known, "known"))
    return {name.strip(): value if sign else None for name, sign, value in parts}


def texts(items: object, option: str) -> list[str]:
    """One formula or several, as a list of LaTeX."""
    if items is None or (type(items) is tuple and not items):
        return []
    if (
        isinstance(items, Iterable)
        and not isinstance(items, str | bytes)
        and getattr(items, "ndim", True)
    ):
        return [as_latex(item, option) for item in items]
    return [as_latex(items, option)]


def read_constant(name: str, written: str, kind: Kind | None) -> tuple[Term, str]:
    """A number as a program or as LaTeX writes it, and its unit, on the scale that a law needs."""
    value, unit = Decimal("NaN"), ""
    try:
        value = Decimal(written)
    except InvalidOperation:
        if measured := _MEASURED.fullmatch(written):
            value, unit = Decimal(measured["number"]), measured["unit"]
        else:
            with suppress(DeriveError):
                if not (term := read_term(written)).free:
                    return term, ""
    if not value.is_finite() or abs(value.adjusted()) > 300:
        raise DeriveError(
            f"--known {name}: {written!r} is not a finite number. Write one such as 8.314, "
            "1.38e-23 or '298 K', and repeat --known for each constant"
        )
    if kind:
        if not (way := kind.conversion(unit)):
            raise DeriveError(f"--known {name}: {written} is not {kind.title}")
        if way != SAME:
            value = Decimal(f"{float(Fraction(value) * way[0] + way[1]):.12g}")
        unit = kind.unit or unit
    shift = value.adjusted() if value and abs(value.adjusted()) > 5 else 0
    places = max(0, shift - int(value.as_tuple().exponent))
    digits: Term = Num(abs(Fraction(value)) / Fraction(10) ** shift, places)
    size = Mul((digits, Pow(number(10), number(shift)))) if shift else digits
    return neg(size) if value < 0 else size, unit


def named(name: str, names: Mapping[str, Sym], option: str) -> Sym:
    """The symbol with this plain name, or written so in LaTeX."""
    if name in names:
        return names[name]
    with suppress(DeriveError):
        if isinstance(found := read_term(name), Sym) and found in names.values():
            return found
    hint = f". Repeat {option} for each symbol" * (len(name.replace(",", " ").split()) > 1)
    raise DeriveError(
        f"{option} {name}: the model has no such symbol, only {', '.join(names)}{hint}"
    )


def require_few(count: int) -> None:
    if count > MAX_PARAMETERS:
        raise DeriveError(f"the model has more than the limit of {MAX_PARAMETERS} parameters")
