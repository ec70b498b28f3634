"""What independence does to a moment: it factors, and is the same for subjects that are alike."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from derive.kernel.givens import Groups
from derive.kernel.ring import Form
from derive.kernel.variables import Rows, Variables, in_range, place, replaced
from derive.terms import substitute

if TYPE_CHECKING:
    from derive.kernel.moments import Moment, Moments


class Group(NamedTuple):
    """A subject, in one row of each range. None stands for several rows."""

    subject: Hashable
    rows: tuple[Form | None, ...] = ()


class Independence:
    """Each of the `groupings` puts variables into groups that are mutually independent."""

    def __init__(self, moments: Moments, givens: Iterable[Groups]) -> None:
        self.moments, self.algebra, self.givens = moments, moments.algebra, list(givens)
        self.groupings: list[Callable[[Variables], Group | None]] = [
            partial(self._group, groups) for groups in self.givens
        ]

    def _group(self, groups: Groups, one: Variables) -> Group | None:
        for k, families in enumerate(groups.subjects):
            for family in families:
                if (rows := place(self.algebra, family, one)) is not None:
                    return Group(k, one.forms(self.algebra, groups.rows, rows))
        return None

    def factored(self, moment: Moment) -> Form | None:
        """E[UV | G, H] = E[U | G] E[V | H], where U and G are independent of V and H."""
        items = [*((p**k).term for p, k in moment.powers), *moment.given]
        for grouping in self.groupings if len(items) > 1 else ():
            reads = (self.moments.reads(item, beside=moment.term.free) for item in items)
            found = [[grouping(one) if one else None for one in ones] for ones in reads]
            if any(None in groups for groups in found):
                continue
            tied = {0}
            for _, k in product(items, range(len(items))):
                pairs = product(filter(None, found[k]), (g for j in tied for g in found[j] if g))
                tied |= {k} if any(self._overlap(a, b, moment) for a, b in pairs) else set()
            if others := set(range(len(items))) - tied:
                return self._part(moment, tied) * self._part(moment, others)
        return None

    def _overlap(self, mine: Group, theirs: Group, moment: Moment) -> bool:
        pairs = zip(mine.rows, theirs.rows, strict=False)
        gaps = (a - b for a, b in pairs if a is not None and b is not None)
        return mine.subject == theirs.subject and not any(
            self.moments.differ(gap, moment) for gap in gaps
        )

    def _part(self, moment: Moment, chosen: set[int]) -> Form:
        powers = [p**k for j, (p, k) in enumerate(moment.powers) if j in chosen]
        given = tuple(g for j, g in enumerate(moment.given, len(moment.powers)) if j in chosen)
        return self.moments.of(prod(powers, start=moment.body**0), given)

    def alike(self, moment: Moment) -> Form | None:
        """A moment of one of several subjects with the same law is that of the first."""
        ones = self.moments.reads(moment.body.term)
        for groups in self.givens if not moment.given else ():
            found = {self._group(groups, one) if one else None for one in ones}
            if groups.identical and len(found) == 1 and (group := found.pop()):
                moved = self._in_the_first(moment.body, groups, group)
                if moved is not None and moved != moment.body:
                    return self.moments.of(moved, ())
        return None

    def _in_the_first(self, body: Form, groups: Groups, group: Group) -> Form | None:
        assert isinstance(group.subject, int)
        first, own = groups.subjects[0], groups.subjects[group.subject]
        start: Rows = {over.index: over.lower for over in groups.rows}
        pairs = zip(groups.rows, group.rows, strict=True)
        here = {over.index: row.term for over, row in pairs if row is not None}
        if len(first) != len(own) or any(family.rows != groups.rows for family in first + own):
            return None
        if here.keys() != start.keys() or not in_range(self.algebra, groups.rows, start):
            return None
        values = {
            self.algebra.inner(substitute(a.term, here)).term: substitute(b.term, start)
            for a, b in zip(own, first, strict=True)
        }
        return replaced(self.algebra, body.term, values)

    def separates(self, ones: Iterable[Variables]) -> bool:
        """Whether one given has each of these as the first variable of a group."""

        def is_first(groups: Groups, one: Variables) -> bool:
            firsts = (family for subject in groups.subjects for family in subject[:1])
            whole = (family for family in firsts if family.rows == groups.rows)
            return any(place(self.algebra, family, one) is not None for family in whole)

        return any(all(is_first(groups, one) for one in ones) for groups in self.givens)
