"""What a user types for a model: its equation, its constants, and the names in options."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from derive.errors import DeriveError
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
    constant,
    neg,
    number,
    power,
    rewrite,
    summands,
    text,
)

MAX_PARAMETERS = 200
_NOISE = ("varepsilon", "epsilon", "e", "u")  # in `… + e_i`, the residual itself

Known = Iterable[str] | Mapping[str, object]


def read_sides(latex: str, declared: Collection[str]) -> tuple[Term, Term]:
    """Both sides with bare columns, and with sums of a fixed length written out.

    A `declared` letter is a quantity: `g` before a bracket is no function, and `e` is a charge.
    """
    # In `f(x) = …` the bracket only lists the predictors.
    argument = r"\s*(?:\\left)?\([\w\s,{}\\]+\)\s*="
    latex = re.sub(rf"^\s*([a-zA-Z](?:_\w|_{{\w+}})?){argument}", r"\1 =", latex)
    relation = read_relation(
        latex, Scope().after(*(Sym(name) for name in declared if len(name) == 1))
    )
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
                return args[0] if len(args) == 2 else term
            case Sum(over) if not over.lower.free | over.upper.free:
                lower, upper = (int(constant(end) or 0) for end in (over.lower, over.upper))
                require_few(upper - lower + 1)
                return add(
                    *(rewrite(at_row(term, number(k)), plain) for k in range(lower, upper + 1))
                )
            case Derivative():
                raise DeriveError(f"{term}: give the measured rate a letter of its own")
        return Sym("e") if charge and term == E else term

    *parts, last = summands(relation.right)
    noise = parts and isinstance(last, Entry) and last.name.name in _NOISE and last.args[0] in rows
    right = add(*parts) if noise else relation.right
    return rewrite(relation.left, plain), rewrite(right, plain)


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
        if written.strip() and not (term := read_term(written)).free:
            return term
        value = Decimal("NaN")
    if not value.is_finite() or abs(value.adjusted()) > 300:
        raise DeriveError(f"--known {name}: {written!r} is not a finite number")
    shift = value.adjusted() if value and abs(value.adjusted()) > 5 else 0
    places = max(0, shift - int(value.as_tuple().exponent))
    digits: Term = Num(abs(Fraction(value)) / Fraction(10) ** shift, places)
    size = Mul((digits, Pow(number(10), number(shift)))) if shift else digits
    return neg(size) if value < 0 else size


def named(name: str, names: Mapping[str, Sym], option: str) -> Sym:
    """The symbol with this plain name, or written so in LaTeX."""
    found = names.get(name) or (read_term(name) if not re.fullmatch(r"\w*", name, re.A) else None)
    if not (isinstance(found, Sym) and found in names.values()):
        raise DeriveError(f"{option} {name}: the model has no such symbol, only {', '.join(names)}")
    return found


def require_few(count: int) -> None:
    if count > MAX_PARAMETERS:
        raise DeriveError(f"the model has more than the limit of {MAX_PARAMETERS} parameters")
