"""Each name that a formula writes, with the sums that it stands under."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.reading.limits import check_depth, within
from derive.reading.names.indices import free_letters, letters_under, limits_of, summand_start
from derive.reading.names.operators import is_operand, may_be_mean
from derive.reading.names.scope import Scope
from derive.reading.names.subscripts import raised_row
from derive.reading.syntax.atoms import Atom, Row, names_in, products
from derive.reading.syntax.clauses import Formula


class Use(NamedTuple):
    """A name where it stands."""

    atom: Atom
    sums: Row  # the big signs that it is under, innermost last
    unindexed: bool  # whether the innermost is a wide bar, or a bare sum that shows no index
    called: bool  # whether a bracket follows, or it is an E before an operand


def uses_in(formula: Formula, scope: Scope) -> Iterator[Use]:
    with within(formula.latex):
        for side in formula.sides:
            yield from uses_of(side, scope)
        for big in formula.quantifiers:
            yield from uses_of(big.above, scope)
            for side in formula.sides:
                atoms = (atom for atom in names_in(side) if atom.below)
                yield from (Use(atom, (big,), False, False) for atom in atoms)


def uses_of(row: Row, scope: Scope, around: Row = (), unindexed: bool = False) -> Iterator[Use]:
    for product in products(row):
        sums, bare = around, unindexed
        if bigs := [atom for atom in product if atom.kind == "big"]:
            check_depth(len(around) + len(bigs), bigs[-1].at)
        for k, atom in enumerate(product):
            if atom.kind == "big":
                limits = limits_of(atom)
                yield from uses_of(limits.lower + limits.upper, scope, around)
                sums = (*sums, atom)
                summand = summand_start(product[k + 1 :])
                bare = not (letters_under(atom) or limits.values or free_letters(summand, scope))
                continue
            if atom.kind == "name":
                after = product[k + 1 : k + 2]
                is_e = may_be_mean(atom, scope)
                called = any(a.looks_bracketed or (is_e and is_operand(a)) for a in after)
                yield Use(atom, sums, bare, called)
            if atom.text == r"\bar":
                (inside,) = atom.parts
                yield from uses_of(inside, scope, (*sums, atom), not free_letters(inside, scope))
            else:
                for part in atom.parts:
                    yield from uses_of(part, scope, sums, bare)
            if atom.kind in ("command", "law"):
                yield from uses_of(atom.below, scope, sums, bare)
            if atom.above and not raised_row(atom, scope):
                yield from uses_of(atom.above, scope, sums, bare)
