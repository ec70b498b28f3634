"""Rules of algebra and calculus."""

from fractions import Fraction
from math import lcm

from derive import terms
from derive.steps.arithmetic import Monomial, divides, inside, monomials, whole
from derive.steps.calculus import chain_rule, is_composite
from derive.steps.chains import Line, Move, Rule, Setting
from derive.steps.lines import Source, each_side, everywhere, sides
from derive.steps.matrices import gradient, has_matrices, multiplied_out
from derive.terms import (
    ONE,
    TWO,
    Add,
    Call,
    Derivative,
    Div,
    E,
    Entry,
    Sum,
    Sym,
    Term,
    call,
    mul,
)


def differentiate(line: Line, setting: Setting) -> Move:
    """Carry out each derivative, by its first variable if it has several."""
    if has_matrices(line):
        return gradient(line, setting)
    bodies: list[Term] = []

    def change(term: Term) -> Term | None:
        if not isinstance(term, Derivative) or not isinstance(term.variables[0], Sym | Entry):
            return None
        bodies.extend(term.body.walk())
        once = chain_rule(term.body, term.variables[0], setting.context)
        return Derivative(once, term.variables[1:], term.partial) if term.variables[1:] else once

    new = everywhere(line, change)
    how = "chain rule" if any(map(is_composite, bodies)) else "differentiate"
    how += ", term by term" * any(isinstance(body, Sum) for body in bodies)
    return Move(new, how, key=True)


def multiply_out(line: Line, setting: Setting) -> Move:
    """Open the largest bracket of each product."""
    opened = multiplied_out if has_matrices(line) else setting.arithmetic.multiply_out
    return Move(each_side(line, opened), _opening(line))


def expand(line: Line, setting: Setting) -> Move:
    """Open every bracket and every whole power of one."""
    opened = multiplied_out if has_matrices(line) else setting.arithmetic.expand
    return Move(each_side(line, opened), _opening(line))


def _opening(line: Line) -> str:
    """Where every bracket is the top of a fraction, nothing is multiplied."""
    terms = [term for side in sides(line) for term in side.walk()]
    holders = {type(t) for t in terms if any(isinstance(child, Add) for child in t.children)}
    return "split the fraction" if holders == {Div} else "multiply out"


def expand_powers(line: Line, setting: Setting) -> Move:
    """Write out each whole power of a bracket, and leave the brackets inside it."""
    powers = [t.children[1] for side in sides(line) for t in side.walk() if is_composite(t)]
    what = ("square" if set(powers) == {TWO} else "power") + "s" * (len(powers) > 1)
    return Move(each_side(line, setting.arithmetic.expand_powers), f"expand the {what}")


def collect(line: Line, setting: Setting) -> Move:
    """Add up like terms, and cancel within each product."""
    new = each_side(line, setting.arithmetic.collect)
    before, after = (
        sum(len(t.args) - 1 for side in sides(one) for t in side.walk() if isinstance(t, Add))
        for one in (line, new)
    )
    if after < before:
        return Move(new, "collect like terms")
    # Putting factors in another order is not worth a line.
    return Move(line if sorted(str(new)) == sorted(str(line)) else new, "combine the factors")


def common_denominator(line: Line, setting: Setting) -> Move:
    """Write each sum that has fractions as one fraction."""

    def change(term: Term) -> Term:
        parts = monomials(term := inside(term, change))
        below: dict[Term, int] = {}
        for base, exponent in (power for part in parts for power in part.powers):
            below[base] = max(below.get(base, 0), -whole(exponent))
        size = Fraction(lcm(*(part.coefficient.denominator for part in parts)))
        common = Monomial(size, tuple((base, terms.number(k)) for base, k in below.items() if k))
        if len(parts) < 2 or common == Monomial():
            return term
        top = setting.arithmetic.total(part * common for part in parts)
        return terms.Div(top, setting.arithmetic.written(common))

    return Move(each_side(line, change), "use a common denominator")


def gather(*factors: Source) -> Rule:
    """Take each factor out of the terms that have it."""

    def rule(line: Line, setting: Setting) -> Move:
        arithmetic, found = setting.arithmetic, dict[Term, None]()

        def change(term: Term) -> Term:
            parts = monomials(term := inside(term, change))
            for factor in map(setting.term, factors):
                common = Monomial.of(factor)
                having = [k for k, part in enumerate(parts) if divides(common, part)]
                if len(having) > 1:
                    found[factor] = None
                    common = -common if parts[having[0]].coefficient < 0 else common
                    bracket = arithmetic.total(parts[k] / common for k in having)
                    parts[having[0]] = common * Monomial.of(bracket)
                    parts = [part for k, part in enumerate(parts) if k not in having[1:]]
                    term = arithmetic.total(parts)
            return term

        return Move(each_side(line, change), "factor out {}", [list(found)])

    return rule


def log_laws(line: Line, setting: Setting) -> Move:
    """The logarithm of a product is a sum of logarithms, and that of a power is a multiple."""

    def change(term: Term) -> Term | None:
        if not (isinstance(term, Call) and term.name == "ln"):
            return None
        whole = Monomial.of(term.args[0])
        logs = [mul(k, _logarithm(base)) for base, k in whole.powers]
        size = [call("ln", terms.number(whole.coefficient))] if whole.coefficient != 1 else []
        return terms.add(*size, *logs) if whole.coefficient > 0 else None

    return Move(everywhere(line, change), "laws of logarithms")


def _logarithm(base: Term) -> Term:
    match base:
        case Call("exp", (exponent,)):
            return exponent
        case Call("sqrt", (radicand,)):
            return mul(terms.Div(ONE, TWO), call("ln", radicand))
    return ONE if base == E else call("ln", base)
