"""Points that meet a context, kept so that the search need not try to prove what they refute."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from math import prod

from derive.kernel.evaluation import Evaluator, Rows, Signs, Undefined, signs
from derive.kernel.limits import spend
from derive.kernel.ring import Form
from derive.terms import Range, Term

MAX_SAMPLES = 12


class Samples:
    def __init__(self, points: Iterable[tuple[Evaluator, Rows]] = ()) -> None:
        self.points = list(islice(points, MAX_SAMPLES))

    def where(self, term: Term, allowed: Signs) -> Samples:
        kept = []
        for evaluator, rows in self.points:
            with suppress(Undefined):
                if signs(evaluator.value(term, rows)) <= allowed:
                    kept.append((evaluator, rows))
        return Samples(kept)

    def over(self, row: Range) -> Samples:
        """The same points, at their first two rows."""
        found = []
        for evaluator, rows in self.points:
            with suppress(Undefined):
                found += [(evaluator, inner) for inner in islice(evaluator.each((row,), rows), 2)]
        return Samples(found)

    def signs(self, form: Form) -> set[int]:
        """The signs that the form is seen to take, beyond what rounding could explain."""
        seen = set()
        for evaluator, rows in self.points:
            with suppress(Undefined, OverflowError):
                values = {atom: float(evaluator.value(atom.term, rows)) for atom in form.atoms}
                sign = 1
                for poly in (form.numerator, form.denominator):
                    spend(2 * len(poly))
                    terms = [
                        c * prod(values[a] ** k for a, k in m.items()) for c, m in poly.monomials
                    ]
                    total, noise = sum(terms), 1e-9 * sum(map(abs, terms)) + 1e-40
                    sign *= (total > noise) - (total < -noise)
                seen.add(sign)
        return seen
