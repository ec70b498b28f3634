"""The sets of givens under which a claim is tried, from none to all that could be in force.

A proof from few givens stands whatever else the text says. Small sets also keep one unreadable or
outdated given from spoiling every claim near it.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from derive.documents.judging import estimates
from derive.documents.judging.estimates import Objective, estimated
from derive.documents.judging.lines import COUNT, Kind, Line, worded
from derive.documents.judging.needs import Needs
from derive.documents.prose.cues import Mark

PASSAGE = 15  # sentences
OBJECTIVES = 3  # that one claim is tried at the optimum of


class Givens(Needs):
    @cached_property
    def sure(self) -> list[Line]:
        """All that is surely in force."""
        return self.completed([*self.supposed, *self.commented])

    @cached_property
    def optimal(self) -> list[list[Line]]:
        """What holds at each optimum that the text has turned to."""
        return list(self._optima(entered=True))

    def likeliest(self) -> Iterator[list[Line]]:
        """The sets that the claim seems to need, and then all that is surely in force."""
        yield from self.by_need()
        yield self.declared([])
        yield self.sure
        if independent := self._independence():
            yield self.declared([*self.closed_in([]), *independent], laws=True)
            yield self.completed([*self.closed_in([]), *independent])

    def others(self) -> Iterator[list[Line]]:
        """Sets with an optimum, the results that the text has stated, or its latest formulas."""
        every = [*self.supposed, *self.results]
        last = sorted(every, key=self.ledger.order.__getitem__)[-1:]
        is_sought = self.claim.is_a_step and not self.is_worked  # by the names that it changes
        yield from () if is_sought else [self.declared(last)]
        yield from self.optimal
        yield self.completed(every)
        if is_sought:
            return
        yield self.completed(last)
        for hypotheses in ([], last, every):
            yield self.completed(hypotheses, latest=True)

    def possible(self) -> Iterator[list[Line]]:
        """Sets with what may be in force: a supposition that has ended or is to come, an optimum.

        Nearly anything holds at t = 0, so a value is tried only for a worked number.
        """
        ended = (line for line in self.about(self.reach) if not self.is_in_force(line))
        for lines in (ended, self.to_come(self.reach)):
            own = [
                line
                for line in lines
                if line.kind not in (Kind.DEFINITION, Kind.RESULT)
                if line.names <= self.reach | COUNT and (self.is_worked or not line.is_numeric)
            ]
            for line in filter(self.usable, own[:2]):
                yield self.declared([line])
                yield self.completed([*self.supposed, line])
        if not self.claim.before:
            yield from self._optima(entered=False)

    def after_slips(self) -> Iterator[tuple[Line, list[Line]]]:
        """Each of the last two slips, in place of what it contradicts."""
        for slip in self.ledger.slips[:-3:-1]:
            if slip.names & self.reach - COUNT:
                yield slip, self.declared([slip])
                yield slip, self.completed([slip], without=[slip.head])

    def _independence(self) -> list[Line]:
        """Where the passage speaks of independence, that is of the claim's random names."""
        claim, sentence = self.claim, self.claim.sentence
        if sentence.number - sentence.heard.get(Mark.INDEPENDENT, -PASSAGE) >= PASSAGE:
            return []
        written, moment = claim.spellings, r"(ar|E)\}? ?(\\left)?[(\[] ?"
        rows = [n for n in sorted(claim.columns) if re.search(moment + re.escape(n), claim.latex)]
        pair = [n for n in sorted(claim.names - claim.columns) if re.fullmatch(r"[U-Z](_\d)?", n)]
        subjects = [f"{written[name]}_i" for name in rows if "_" not in name]
        if len(pair) == 2 and claim.has_moments:
            subjects.append(r" \text{ and } ".join(written[name] for name in pair))
        return [worded(rf"{s} \text{{ are independent}}", claim.place, sentence) for s in subjects]

    def _optima(self, entered: bool) -> Iterator[list[Line]]:
        """For each objective whose optimum the text has turned to, or else has not."""
        lines = [*self.definitions, self.claim]
        for goal in () if self.is_general else self._objectives:
            unknowns = goal.variables.keys()
            best = {name for name in self.reach - unknowns if estimated(name) & unknowns}
            compares = any(estimated(name) & g.names for g in lines for name in best & g.names)
            said = self.claim.sentence.heard.get(Mark.OPTIMUM, -1) >= goal.source.sentence.number
            if entered == bool(best or said) and not compares:
                written = {name: latex for g in lines for name, latex in g.spellings.items()}
                point = list(estimates.at_optimum(goal, written, best))
                data = [goal.source.head] if goal.term != goal.source.left else []
                fixed = self.unfolded(self.names_with(point), without=[*best, *data, *unknowns])
                fixed = [line for line in fixed if not line.error]
                bounds = [line for line in self.supposed if not line.names & unknowns]
                yield self.declared([*fixed, *bounds, *point])

    @cached_property
    def _objectives(self) -> list[Objective]:
        """The latest with a variable of the claim: as the text defines, or as its model implies."""
        names, heard = self.reach.union(*map(estimated, self.reach)), self.claim.sentence.heard
        users = {line.head for line in self.about(names) if line.head}
        lines = list(filter(self.is_in_force, self.about(names | users)))
        formulas = [line for line in lines if line.head and self.readable(line)][:20]
        goals = [
            *(estimates.stated(f, self.unfolded(f.needs), self.ledger.varied) for f in formulas),
            *(estimates.least_squares(f) for f in formulas if Mark.LEAST_SQUARES in heard),
            *(estimates.likelihood(f) for f in lines if f.is_law and Mark.LIKELIHOOD in heard),
        ]
        return [goal for goal in goals if goal and names & goal.variables.keys()][:OBJECTIVES]
