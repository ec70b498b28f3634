"""Freeing a parameter from the power or the function that binds it to the data."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from derive.leastsq.forms.products import (
    HALF,
    MAX_DEGREE,
    UNIT,
    Parts,
    Products,
    Test,
    is_fraction,
    is_positive,
    logarithm,
    mentions,
    minus,
    size,
)
from derive.leastsq.forms.working import SIDE, Line, Working
from derive.steps.arithmetic import Monomial, replaced, shape, whole
from derive.terms import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Mul,
    Pow,
    Relation,
    Term,
    add,
    call,
    constant,
    div,
    power,
    sub,
    summands,
)

_RAISING = {
    Fraction(2): "square both sides",
    Fraction(3): "cube both sides",
    Fraction(-1): "take reciprocals",
    Fraction(1, 2): "take square roots",
    Fraction(1, 3): "take cube roots",
}

# How to undo each function, given its value and any further arguments: on its principal branch.
# SymPy's `solve` gives complex logarithms for sec and csc, and ln √(−(w + 1)/(w − 1)) for tanh.
INVERSES: dict[str, Callable[..., Term]] = {
    "ln": lambda w: Pow(E, w),
    "log": lambda w, base: Pow(base, w),
    "arcsin": lambda w: call("sin", w),
    "arccos": lambda w: call("cos", w),
    "arctan": lambda w: call("tan", w),
    "sin": lambda w: call("arcsin", w),
    "cos": lambda w: call("arccos", w),
    "tan": lambda w: call("arctan", w),
    "csc": lambda w: call("arcsin", _reciprocal(w)),
    "sec": lambda w: call("arccos", _reciprocal(w)),
    "cot": lambda w: call("arctan", _reciprocal(w)),
    "tanh": lambda w: Mul((HALF, call("ln", Div(add(ONE, w), sub(ONE, w))))),
    "sinh": lambda w: call("ln", add(w, call("sqrt", add(Pow(w, TWO), ONE)))),
    "cosh": lambda w: call("ln", add(w, call("sqrt", sub(Pow(w, TWO), ONE)))),
}


def _reciprocal(term: Term) -> Term:
    return div(term.bottom, term.top) if isinstance(term, Div) else Div(ONE, term)


class Binomial(NamedTuple):
    """An equation `power · Σ weight = Σ rest`, with the chosen powers in `power` and nowhere else.

    `other` are chosen powers that the rest has in common: `power` is already divided by them.
    """

    power: Monomial
    other: Monomial
    weight: Parts
    rest: Parts


def binomial(products: Products, parts: Parts, chosen: Test) -> Binomial | None:
    """`Σ parts = 0` as a binomial, if the chosen powers come in just two combinations."""
    groups: dict[object, tuple[Monomial, Parts]] = {}
    for plain, special in (part.split(chosen) for part in parts):
        groups.setdefault(special.kind, (special, []))[1].append(plain)
    if len(groups) != 2:
        return None
    (other, rest), (power, weight) = sorted(
        groups.values(), key=lambda group: size(products.written(group[0]))
    )
    return Binomial(products.over(power, other), other, weight, minus(rest))


def undone(work: Working, ready: Working, parts: Parts) -> Working | None:
    """Put the mixed powers on one side, and undo them.

    `ready` is `work` multiplied out, and `parts` are its left side less its right.
    """
    if not (found := binomial(work.products, parts, work.is_mixed)):
        return None
    (base, exponent), *others = powers = found.power.powers
    value = work.products.over(*map(work.products.factorised, (found.rest, found.weight)))
    if any(work.is_fitted(k) or work.is_data(k) for _, k in powers):
        return None if work.has_mixed([value]) else _by_logarithms(work, ready, found, value)
    if isinstance(base, Call) and not others and constant(exponent) in (1, -1):
        return _by_inverse(work, ready, found, value)
    if (clearing := _clearing(work, [k for _, k in powers])) == ONE:
        return None
    return raised(_as_two_products(work, ready, found), clearing)


def _as_two_products(work: Working, ready: Working, found: Binomial) -> Working:
    """With one product on each side, and no minus before the mixed powers, ready for a root."""
    products, (left, right) = work.products, work.sides()
    if len(left) == len(right) == 1:
        _, mixed = (left[0] * right[0]).split(work.is_mixed)
        if dict(mixed.powers).keys() == dict(found.power.powers).keys():
            if right[0].coefficient > 0:
                return work
            sides = (products.written(negated(work, side)) for side in left + right)
            return work.scaled(-UNIT, *sides)
    rest, weight = (
        oriented(work, products.factorised(side) * found.other)
        for side in (found.rest, found.weight)
    )
    sign = UNIT if weight.coefficient > 0 else -UNIT
    if _unsigned(work, sign * rest).coefficient < 0 < _unsigned(work, -sign * weight).coefficient:
        sign = -sign  # only the other side has a bracket to take the minus in
    rest, weight = _unsigned(work, sign * rest), _unsigned(work, sign * weight)
    return _apart(ready, found, rest, weight * found.power)


def _by_logarithms(work: Working, ready: Working, found: Binomial, value: Monomial) -> Working:
    constants, data = oriented(work, value).split(work.is_data)
    if constants.coefficient < 0:
        constants, data = -constants, negated(work, data)
    if mentions(constants, work.model.parameters):
        # A known factor of unknown sign stays with the data, whose sign it then shares.
        constants, known = constants.split(lambda p: not (work.is_fitted(p) or is_positive(p)))
    else:
        constants, known = UNIT, constants
    bases = {base for base, _ in found.power.powers}
    base = bases.pop() if {*map(constant, bases)} == {10} else E
    return logged(_isolated(work, ready, found, data * known, constants), base)


def _by_inverse(work: Working, ready: Working, found: Binomial, value: Monomial) -> Working | None:
    ((function, exponent),) = found.power.powers
    assert isinstance(function, Call)
    parts, is_log = work.products.spread([value]), function.name in ("ln", "log")
    # An exponential turns a sum into factors, so it alone can leave a parameter apart from data.
    stuck = work.has_mixed(parts) if is_log else mentions(value, work.model.parameters)
    if stuck or function.name not in INVERSES:
        return None
    work = _isolated(work, ready, found, _unsigned(work, value), UNIT)
    work = work if exponent == ONE else raised(work, exponent)
    inner, *more = function.args
    undo = INVERSES[function.name]
    left = work.products.tidied(undo(work.left, *more))
    reason = "take exponentials" if is_log else f"undo the {function.name}"
    line = Line(Relation(left, "=", inner), reason, operation=undo(SIDE, *more))
    return work.added(_with_assumptions(work, line, function.name, inner))


def _with_assumptions(work: Working, line: Line, function: str, inner: Term) -> Line:
    """With what has to be assumed for the inverse to give the function's argument back."""
    match function:
        case "sin" | "csc":
            return line._replace(fact=("arcsine", inner))
        case "cos" | "sec":
            return line._replace(fact=("arcsine", sub(inner, Div(PI, TWO))))
        case "tan" | "cot":
            defined = Relation(call("cos", inner), "≠", ZERO)
            return line._replace(fact=("arctangent", inner), needs=(defined,))
        case "cosh":
            return line._replace(needs=(Relation(call("sinh", inner), "≥", ZERO),))
        case "ln" | "log":
            # The kernel takes the logarithm of a quotient apart, and so needs the divisor's sign.
            below = work.products.denominator(map(work.products.of, summands(inner)))
            positive = (base for base, _ in below.powers if is_positive(base))
            return line._replace(needs=tuple(Relation(base, ">", ZERO) for base in positive))
    return line


def _clearing(work: Working, exponents: list[Term]) -> Term:
    """The power that makes the exponents whole numbers with no common factor."""
    products = work.products
    ratios = [products.of(Div(k, exponents[0])) for k in exponents]
    if any(ratio.powers for ratio in ratios):
        return ONE
    tops, bottoms = zip(*(ratio.coefficient.as_integer_ratio() for ratio in ratios), strict=True)
    inverse = products.over(
        Monomial(Fraction(lcm(*bottoms), gcd(*tops))), products.of(exponents[0])
    )
    return products.written(inverse if inverse.coefficient > 0 else -inverse)


def _apart(ready: Working, found: Binomial, left: Monomial, right: Monomial) -> Working:
    """`left = right`, which are the binomial's two terms in factors, both with the same sign."""
    products = ready.products
    wanted = [found.other * part for part in found.rest]
    ratio = products.lowest(products.over(left, products.factorised(wanted)))
    work = ready.alone(minus(wanted), swap=ratio.coefficient > 0)
    return work.then(products.written(left), products.written(right), "factorise")


def _isolated(
    work: Working, ready: Working, found: Binomial, data: Monomial, constants: Monomial
) -> Working:
    """`data = power / constants`."""
    products = work.products
    rest = products.over(found.power, constants)
    left, right = products.written(data), products.written(rest)
    if (near := work.directly(left)) and len(near.sides()[1]) == 1:
        same = products.of(near.right).kind == rest.kind
        return near if same else near.then(left, right, "combine the factors")
    divisor = products.lowest(products.over(products.factorised(found.rest) * found.other, data))
    divisor = oriented(work, divisor)
    divisor = divisor if divisor.coefficient > 0 else -divisor
    near = _apart(ready, found, data * divisor, rest * divisor)
    return near.scaled(products.inverse(divisor), left, right)


def negated(work: Working, monomial: Monomial, chosen: Test | None = None) -> Monomial:
    """Minus the product, with the sign taken into a chosen bracket, or the measurement's."""
    for base, exponent in monomial.powers:
        wanted = chosen(base) if chosen else work.model.measured in base.free
        if wanted and isinstance(base, Add) and whole(exponent) % 2:
            powers = ((_turned(work, b) if b == base else b, k) for b, k in monomial.powers)
            return Monomial(monomial.coefficient, tuple(powers))
    return -monomial


def _unsigned(work: Working, monomial: Monomial) -> Monomial:
    """The same product, with a minus in front taken into the measurement's bracket."""
    return negated(work, -monomial) if monomial.coefficient < 0 else monomial


def _turned(work: Working, bracket: Term) -> Term:
    return work.products.total(minus(map(work.products.of, summands(bracket))))


def oriented(work: Working, value: Monomial) -> Monomial:
    """The same product, with each difference the way round in which it is likely positive.

    That is the user's way, or else with the known constant first, as a ceiling.
    """
    written = {shape(t) for t in work.model.formula.walk() if isinstance(t, Add)}
    for base, _ in value.powers:
        if isinstance(base, Add) and shape(base) not in written and not is_positive(base):
            turned = _turned(work, base)
            first = summands(turned)[0].free
            if shape(turned) in written or first <= work.model.known.keys():
                value = -negated(work, value, base.__eq__)
    return value


def raised(work: Working, exponent: Term) -> Working:
    """Both sides to a power."""
    products, value = work.products, constant(exponent)
    sides = [products.raised(products.of(side), exponent) for side in (work.left, work.right)]
    left, right = map(products.written, sides)
    reason, items = "raise both sides to the power {}", (exponent,)
    line = Line(Relation(left, "=", right), reason, items, operation=Pow(SIDE, exponent))
    if value in _RAISING:
        line = line._replace(reason=_RAISING[value], items=())
    if whole(exponent):
        roots = (b for b, k in products.of(work.right).powers if is_fraction(k))
        if any(len(products.lowest(products.of(base)).powers) > 1 for base in roots):
            # The root of such a sum has factors of unknown sign, which a second square removes.
            line = line._replace(
                operation=power(line.operation, 2),
                multiplier=Div(ONE, Add((left, right))),
                needs=(Relation(right, ">", ZERO),),
            )
        return work.added(line)
    # √(u²) is u only if u is not negative.
    bases = [[base for base, _ in side.powers if base.free] for side in sides]
    bracketed = any(isinstance(base, Add | Call) for base in bases[1])
    if value and value.numerator == 1 and value.denominator <= MAX_DEGREE and bracketed:
        # Multiplying out may hide the bracket from the root. Use aᵏ − bᵏ = (a − b)(aᵏ⁻¹ + …).
        k = value.denominator
        rest = add(*(Mul((power(left, j), power(right, k - 1 - j))) for j in range(k)))
        line = line._replace(multiplier=Div(ONE, rest), operation=SIDE)
    needs = [Relation(base, "≥", ZERO) for base in bases[0]]
    needs += [Relation(base, "≥" if line.multiplier == ONE else ">", ZERO) for base in bases[1]]
    return work.added(line._replace(needs=tuple(needs)))


def logged(work: Working, base: Term = E, both: bool = False) -> Working:
    """The logarithm of both sides, with the right one taken apart, or else `both`."""
    left, right = work.left, work.right
    line = Relation(logarithm(left, base), "=", logarithm(right, base))
    work = work.added(Line(line, "take logarithms", operation=logarithm(SIDE, base)))
    left = _log_of(work, left, base) if both else line.left
    return work.then(left, _log_of(work, right, base), "laws of logarithms")


def log_laws(work: Working) -> Working:
    """With each logarithm that holds both data and parameters taken apart."""

    def change(term: Term) -> Term | None:
        if isinstance(term, Call) and term.name in ("ln", "log") and work.is_mixed(term):
            return _log_of(work, *term.args)
        return None

    return work.then(
        replaced(work.left, change), replaced(work.right, change), "laws of logarithms"
    )


def _log_of(work: Working, term: Term, base: Term = E) -> Term:
    """The logarithm of the constant factors, and a term for each other power."""
    products = work.products
    product = products.of(term)
    if product.coefficient < 0:
        return logarithm(term, base)
    fixed, rest = product.split(lambda power: work.is_data(power) or bool(power.children[1].free))
    if len(fixed.powers) == 1 == fixed.coefficient:
        fixed, rest = UNIT, fixed * rest
    logs = [] if fixed == UNIT else [logarithm(products.written(fixed), base)]
    for inner, exponent in rest.powers:
        times_log = products.of(exponent) * products.of(logarithm(inner, base))
        logs.append(exponent if inner == base else products.written(times_log))
    return add(*logs)
