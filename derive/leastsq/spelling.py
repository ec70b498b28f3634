"""What a user types for a model: its equation, its constants, and the names in options."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from derive.errors import DeriveError
from derive.kernel.evaluation import exact
from derive.reading import Scope, read_relation, read_term
from derive.terms import (
    ONE,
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
_NOISE = ("varepsilon", "epsilon", "e", "u")  # in `… + e_i`, the residual itself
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


def read_sides(latex: str, declared: Collection[str]) -> tuple[Term, Term]:
    """Both sides with bare columns, and with sums of a fixed length written out.

    A `declared` letter is a quantity: `g` before a bracket is no function, and `e` is a charge.
    """
    letters = (Sym(name) for name in declared if len(name) == 1)
    relation = read_relation(latex, Scope().after(*letters))
    charge = "e" in declared
    if relation.op != "=":
        raise DeriveError(f"{relation}: a model is an equation")
    # `y_i = …` is about row i, but elsewhere a subscript i is part of a name, as in K_i.
    free = [row.index for row in relation.rows]
    rows = [i for i in free if i in relation.left.free and i in relation.right.free]

    def plain(term: Term) -> Term:
        match term:
            case Entry(name, (row,)) if row in rows:
                return name
            case Entry(name, args) if all(isinstance(a, Num) or a in free for a in args):
                return plain(replace(name, sub=name.sub + "".join(map(text, args))))
            case Sym(_, "i" | "j" | "k"):
                return replace(term, upright=True)  # so that on a worksheet it is no row
            case Pow(base, Num(value, 0)) if value < 2:
                return power(base, int(value))
            case Pow(Sym("e", ""), exponent) if charge:
                return Pow(E, exponent)
            case Mul(args) if ONE in args[1:]:
                return mul(*args)
            case Sum(over) if not over.lower.free | over.upper.free:
                return add(*(rewrite(at_row(term, number(k)), plain) for k in _counted(term)))
            case Derivative():
                raise DeriveError(f"{term}: give the measured rate a letter of its own")
        return Sym("e") if charge and term == E else term

    *parts, last = summands(relation.right)
    noise = parts and isinstance(last, Entry) and last.name.name in _NOISE and last.args[0] in rows
    right = add(*parts) if noise else relation.right
    return rewrite(relation.left, plain), rewrite(right, plain)


def _counted(total: Sum) -> range:
    """The values of the index, in a sum that is short enough to write out."""
    lower, upper = exact(total.over.lower), exact(total.over.upper)
    if lower is None or upper is None or lower % 1 or upper % 1 or lower > upper:
        raise DeriveError(f"{total}: the limits have to be whole numbers, the lower one first")
    require_few(count := int(upper - lower) + 1)
    if count * len(list(total.body.walk())) > MAX_PARTS:
        raise DeriveError(f"written out, a sum has more than the limit of {MAX_PARTS} parts")
    return range(int(lower), int(upper) + 1)


def read_settings(known: Known) -> dict[str, Term | None]:
    if isinstance(known, Mapping):
        pairs = [(name, None if value is None else str(value)) for name, value in known.items()]
    else:
        parts = (item.partition("=") for item in ([known] if isinstance(known, str) else known))
        pairs = [(name, value if sign else None) for name, sign, value in parts]
    return {name.strip(): value if value is None else _value(name, value) for name, value in pairs}


def _value(name: str, written: str) -> Term:
    """A number as a program or as LaTeX writes it."""
    try:
        value = Decimal(written)
    except InvalidOperation:
        with suppress(DeriveError):
            if not (term := read_term(written)).free:
                return term
        value = Decimal("NaN")
    if not value.is_finite() or abs(value.adjusted()) > 300:
        raise DeriveError(
            f"--known {name}: {written!r} is not a finite number. Write one such as 8.314 or "
            "1.38e-23, with no unit, and repeat --known for each constant"
        )
    shift = value.adjusted() if value and abs(value.adjusted()) > 5 else 0
    places = max(0, shift - int(value.as_tuple().exponent))
    digits: Term = Num(abs(Fraction(value)) / Fraction(10) ** shift, places)
    size = Mul((digits, Pow(number(10), number(shift)))) if shift else digits
    return neg(size) if value < 0 else size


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
