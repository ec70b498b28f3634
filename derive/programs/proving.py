"""What a program takes from the kernel: proved formulas, and where they are defined."""

from collections.abc import Collection, Iterable, Iterator

from derive.errors import DeriveError
from derive.kernel import Context
from derive.leastsq.model import Model
from derive.programs.symmetries import locations
from derive.search import follows, prove
from derive.steps.arithmetic import Arithmetic, Monomial, like_terms, monomials
from derive.steps.calculus import derivative
from derive.terms import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    E,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Term,
    add,
    constant,
    number,
)

_BREAKS = {"abs": "corner", "max": "corner", "min": "corner", "sgn": "jump", "cases": "jump"}


def proved(left: Term, right: Term) -> Term:
    """The right side of the theorem that the two are equal."""
    return prove(Relation(left, "=", right)).statement.right


def slope(term: Term, variable: Sym) -> Term:
    """The derivative, over one denominator where that cancels something."""
    if variable not in term.free:
        return number(0)
    found = derivative(term, variable, Context())
    tidy = min(found, _factored(found), key=lambda t: sum(len(part.children) for part in t.walk()))
    return proved(Derivative(term, (variable,)), tidy)


def residual(model: Model) -> Term:
    """The left side less the right, formed from the columns of the linear parameters."""
    pairs = zip(model.linear, model.basis, strict=True)
    scaled = (name if basis == ONE else Mul((name, basis)) for name, basis in pairs)
    return Add((model.response, Neg(proved(model.formula, add(model.offset, *scaled)))))


def _functions(term: Term, names: Collection[Sym]) -> list[Term]:
    """The parts with these symbols in them that are more than arithmetic."""
    return [
        part
        for part in term.walk()
        if not part.free.isdisjoint(names)
        and (isinstance(part, Call) or (isinstance(part, Pow) and not _is_whole(part.children[1])))
    ]


def _is_whole(term: Term) -> bool:
    return (value := constant(term)) is not None and value.denominator == 1


def is_rational(term: Term, names: Collection[Sym]) -> bool:
    return not _functions(term, names)


def is_rugged(model: Model) -> bool:
    """Whether the residual sum may have valleys that a scan of one parameter would miss."""
    parts = _functions(model.formula, model.nonlinear)
    return len(model.nonlinear) > 1 or not all(map(_is_monotone, parts)) or bool(locations(model))


def _is_monotone(part: Term) -> bool:
    return isinstance(part, Pow) or part.label in ("exp", "ln", "log", "sqrt", "tanh")


def breaks(model: Model) -> set[str]:
    """Whether the curve has a `corner` as a parameter moves, or may have a `jump`."""
    return {
        _BREAKS[p.label] for p in _functions(model.formula, model.nonlinear) if p.label in _BREAKS
    }


def needs_limits(model: Model) -> bool:
    """Whether a derivative can lack a value in a row where the model has one."""
    parts = _functions(model.formula, model.nonlinear)
    arguments = [part.children[-1] for part in parts]
    divisors = [part.children[1] for part in model.formula.walk() if isinstance(part, Div)]
    entire = (p.label in ("exp", "sin", "cos") or p.children[0] == E for p in parts)
    return bool(parts) and not (
        all(entire)
        and all(is_rational(argument, model.symbols) for argument in arguments)
        and all(divisor.free.isdisjoint(model.predictors) for divisor in divisors)
    )


def _factored(term: Term) -> Term:
    """The sum with the lowest whole power of each base taken out, and the rest multiplied out."""
    arithmetic, parts = Arithmetic(Context()), monomials(term)
    powers = [{base: constant(exponent) or 0 for base, exponent in part.powers} for part in parts]
    bases: Iterable[Term] = dict.fromkeys(base for each in powers for base in each)
    lowest = ((base, min(each.get(base, 0) for each in powers)) for base in bases)
    common = Monomial(powers=tuple((base, number(k)) for base, k in lowest if k))
    opened = (arithmetic.multiply_out(arithmetic.written(part / common)) for part in parts)
    rest = like_terms(summand for part in opened for summand in monomials(part))
    if not rest:
        return term
    shared = Monomial(powers=tuple(p for p in rest[0].powers if all(p in r.powers for r in rest)))
    total = Monomial.of(arithmetic.total(part / shared for part in rest))
    return arithmetic.written(common * shared * total)


def require_defined(model: Model) -> None:
    """Refuse a model that the values of its constants leave undefined for any data."""
    for condition in Context().conditions_of(model.equation):
        if condition.free <= model.known.keys():
            left, right = map(model.valued, (condition.left, condition.right))
            if not follows(Relation(left, condition.op, right)):
                raise DeriveError(f"{model} is defined only if {condition}")


def row_conditions(model: Model, *terms: Term) -> tuple[Relation, ...]:
    """The conditions on each row under which the terms are defined, less those always met."""
    found = dict.fromkeys(c for term in terms for c in Context().conditions_of(term))
    own = (c for c in found if not c.free.isdisjoint(model.columns))
    fixed = (c for c in own if c.free.isdisjoint(model.parameters))
    # The kernel defines sgn u as u / (|u| + δ), with a δ that keeps the denominator from zero.
    plain = (c for c in fixed if not any(part.label == "delta" for part in c.left.walk()))
    return tuple(c for c in plain if not follows(c))


def data_factors(model: Model) -> list[Term]:
    """Factors such as the ln x of a ln x, which no parameters can make up for where they fail."""
    parts = (
        summand.split(lambda part: part.free.isdisjoint(model.parameters))[1]
        for summand in monomials(model.formula)
    )
    factors = dict.fromkeys(map(Arithmetic(Context()).written, parts))
    return [factor for factor in factors if row_conditions(model, factor)]


def denominators(model: Model) -> list[Term]:
    """The factors that may not vanish, and whose zeros move with the parameters."""
    conditions = Context().conditions_of(model.formula)
    # What has to be positive, like the base of a power, can touch zero inside |u| or u².
    strict = (c for c in conditions if c.op in "≠>")
    bases = (base for c in strict for base in _bases(c.left) if c.op == "≠" or base != c.left)
    moving = (base for base in bases if not base.free.isdisjoint(model.parameters))
    return list(
        dict.fromkeys(b for b in moving if b.free & {*model.predictors} and not _is_positive(b))
    )


def _is_positive(term: Term) -> bool:
    """Whether it is a sum of parts that are never negative, as 1 + (x/c)^h is."""
    return isinstance(term, Add) and all(map(_keeps_its_sign, term.args))


def _keeps_its_sign(term: Term) -> bool:
    match term:
        case Pow(_, exponent):  # to a power that is fitted, a negative base has no value
            return constant(exponent) is None or constant(exponent) % 2 == 0  # type: ignore[operator]
        case Mul() | Div() | Add():
            return all(map(_keeps_its_sign, term.children))
    return isinstance(term, Num) or term.label in ("exp", "cosh")


def _bases(term: Term) -> Iterator[Term]:
    """Terms that change sign, as a rule, where this one is zero."""
    for base, _ in Monomial.of(term).powers:
        yield from _bases(base.children[0]) if base.label in ("abs", "sqrt") else [base]
