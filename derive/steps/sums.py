"""Rules about sums and means."""

from collections.abc import Callable

from derive import terms
from derive.errors import DeriveError
from derive.search import prove
from derive.steps.arithmetic import Monomial, inside, monomials, replaced
from derive.steps.chains import Line, Move, Setting
from derive.steps.lines import each_side, everywhere, sides
from derive.terms import (
    ONE,
    Add,
    Entry,
    Mean,
    Relation,
    Sum,
    Term,
    mul,
)


def pull_constants(line: Line, setting: Setting) -> Move:
    """Take the factors that are the same in every row out of each sum."""

    def change(term: Term) -> Term:
        if isinstance(term, Sum) and not isinstance(term.body, Add):
            fixed, _ = Monomial.of(term.body).split(lambda power: term.over.index in power.free)
            return term if fixed == Monomial() else setting.arithmetic.summed(term.over, term.body)
        return _within(term, change, setting)

    sums = [part for side in sides(line) for part in side.walk() if isinstance(part, Sum)]
    alike = all(total.over.index not in total.body.free for total in sums)
    reason = "the terms are all alike" if alike else "take the constant factors outside"
    return Move(each_side(line, change), reason)


def split_sums(line: Line, setting: Setting) -> Move:
    """Write a sum of several terms as several sums, each with its constant factors in front."""
    constants: dict[Term, None] = {}

    def change(term: Term) -> Term:
        if not (isinstance(term, Sum) and isinstance(term.body, Add)):
            return inside(term, change)
        for part in monomials(term.body):
            fixed, _ = part.split(lambda power: term.over.index in power.free)
            constants.update((base, None) for base, _ in fixed.powers if base.free)
        return terms.add(*(setting.arithmetic.summed(term.over, part) for part in term.body.args))

    new = each_side(line, change)
    if not 0 < len(constants) < 4:
        return Move(new, "split the sum")
    ending = "is a constant" if len(constants) == 1 else "are constants"
    return Move(new, f"split the sum; {{}} {ending}", [list(constants)])


def swap_sums(line: Line, setting: Setting) -> Move:
    """Change the order of each double sum."""

    def change(term: Term) -> Term | None:
        if isinstance(term, Sum):
            rest, sums = Monomial.of(term.body).split(lambda p: isinstance(p.children[0], Sum))
            match sums.powers:
                case [(Sum(over, body), exponent)] if exponent == ONE:
                    if term.over.index in over.lower.free | over.upper.free:
                        raise DeriveError(
                            f"the inner limits of {term} depend on {term.over.index}: "
                            "write the swapped sum with `rules.to`"
                        )
                    if over.index in term.free | {term.over.index}:
                        raise DeriveError(f"{over.index} has two meanings in {term}: rename one")
                    inner = setting.arithmetic.written(Monomial.of(body) * rest)
                    return Sum(over, setting.arithmetic.summed(term.over, inner))
        return None

    new, using = everywhere(line, change), []
    if isinstance(line, Term) and isinstance(new, Term) and new != line:
        # The order is free whatever the names stand for, and is quicker to prove without knowing.
        named = line.free & setting.context.meaning.definitions.keys()
        using = [prove(Relation(line, "=", new))] if named else []
    return Move(new, "change the order of summation", using=using)


def use_means(line: Line, setting: Setting) -> Move:
    """Write the sum of a column as n times its mean."""

    def change(term: Term) -> Term:
        if isinstance(term, Sum) and isinstance(term.body, Entry) and term.over.lower == ONE:
            return mul(term.over.upper, Mean(term.over, term.body))
        return _within(term, change, setting)

    return Move(each_side(line, change), "a total is the count times the mean")


def sum_of_squares(line: Line, setting: Setting) -> Move:
    """Write a determinant such as n Σx² − (Σx)² as a sum of squares."""
    from derive.steps import proposals

    def opened(term: Term) -> Term | None:
        longer = setting.context.meaning.expansion(term)
        return None if longer is None else replaced(longer, opened)

    def change(side: Term) -> Term:
        return proposals.sum_of_squares(replaced(side, opened), setting.arithmetic) or side

    return Move(each_side(line, change), "complete the square", key=True)


def write_out_means(line: Line, setting: Setting) -> Move:
    """Write each mean as a total over the count."""
    longer = setting.context.meaning.expansion
    new = everywhere(line, lambda term: longer(term) if isinstance(term, Mean) else None)
    return Move(new, "a mean is the total over the count")


def _within(term: Term, change: Callable[[Term], Term], setting: Setting) -> Term:
    """Change the term's parts, and sort the factors that this brings into a product."""
    new = inside(term, change)
    return new if new == term or isinstance(new, Add) else setting.arithmetic.times(new)
