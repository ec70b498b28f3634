"""A power with a real exponent needs a positive base, but (−2)³ has a value all the same."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.errors import DeriveError
from derive.kernel import Context, budget
from derive.search import describe
from derive.search.deciding import WORK
from derive.search.points import DEGENERATE, Points
from derive.search.subterms import subterms
from derive.terms import ZERO, Definition, Pow, Relation, Sym, number

EXPONENTS = (2, 2), (3, 3), (2, Fraction(1, 2))  # for the innermost name, and for the others


def other_bases(statement: Relation, context: Context) -> Iterator[str]:
    """Why a claim that is proved for positive bases is in doubt, if it fails for another."""
    cores = map(context.meaning.relation, (statement, *context.hypotheses))
    powers = [power for power in subterms(Pow, *cores) if power.base.free]
    scalars = subterms(Sym, *(power.exponent for power in reversed(powers)))
    names = [s for s in scalars if s in context.names | statement.free and s not in context.counts]
    bases = [p.base for p in powers if not p.exponent.free.isdisjoint(names)]
    for first, rest in EXPONENTS[: len(names) + 1] if names else ():
        values = [Definition(s, number(rest if k else first)) for k, s in enumerate(names)]
        with suppress(DeriveError), budget(WORK // 10):
            fixed = Context([*context.definitions, *context.data, *values, *context.hypotheses])
            fixed = fixed.about(statement)
            if all(Relation(fixed.unfold(base), ">", ZERO) in fixed.facts for base in bases):
                return
            if failure := Points(fixed, statement).counterexample(DEGENERATE):
                setting, sentence = ", ".join(map(str, values)), describe.sentence(failure)
                yield f"it needs a positive base: for {setting} it fails {sentence}"
                return
