"""The trials of one claim: each set of givens briefly, and then the likeliest at more length."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.documents.judging.bearing import MATRICES
from derive.documents.judging.budgets import QUICK
from derive.documents.judging.givens import Givens
from derive.documents.judging.lines import COUNT, EQUALS, Line, one_sided
from derive.documents.judging.verifier import Trial, Verifier
from derive.kernel import Exhausted, budget
from derive.reading import outline
from derive.terms import Definition, Given, Num, Term, latex, subterms
from derive.verifying import Cause, Status, Verdict

GROWTH, SUSPECTS = 3, 4  # givens that are added, and left out, one by one
EARLY = 4  # trials
ALONE = "0 = 0"  # as all that is around a line, it leaves the line in a text


class Trials:
    def __init__(self, givens: Givens, verifier: Verifier) -> None:
        self.line, self.givens, self.verifier = givens.claim, givens, verifier
        self.latex = _statement(self.line)
        self.made: list[Trial] = []
        self._spoilers: set[Line] = set()  # the givens that cannot be read beside the rest
        self._has_grown = False

    @property
    def read(self) -> list[Trial]:
        return [trial for trial in self.made if trial.verdict.status is not Status.UNREADABLE]

    @property
    def full(self) -> list[Trial]:
        """Those under all that is surely in force."""
        return [t for t in self.made if t.givens in (self.givens.sure, *self.givens.optimal)]

    def proof(self, sets: Iterable[list[Line]]) -> Trial | None:
        """The trial under the first of these sets that gives a proof."""
        start = len(self.made)
        for givens in sets:
            givens = [given for given in givens if given not in self._spoilers]
            if not self._is_hopeless(givens):
                self.made.append(trial := self._finished(self._readably(givens)))
                if trial.verdict.cause is Cause.UNWITNESSED:
                    trial = self._with_fewer(trial)
                elif trial.was_cut_short and self._may_grow():
                    trial = self._grown(trial)
                if trial.proved and not (trial.is_usual and self._has_more(trial)):
                    return trial
            if len(self.made) > 2 and not self.read:
                break
        return next((trial for trial in self.made[start:] if trial.proved), None)

    def thorough_proof(self) -> Trial | None:
        """More work for the first trials that ran out of it, those that seem true before others."""
        is_brief = self.line.is_a_step and not self.line.directive  # a step needs few givens
        made = self.made[:EARLY] if is_brief else self.made
        short = [k for k, trial in enumerate(made) if trial.was_cut_short]
        promising = [k for k in short if self.made[k].is_promising]
        full = [k for k in short if self.made[k] in self.full and self.line.directive]
        for k in dict.fromkeys(full[:1] + (promising[: 1 if is_brief else 2] or short[:1])):
            self.made[k] = self.thorough(self.made[k])
            if self.made[k].proved:
                return self.made[k]
        return None

    def thorough(self, trial: Trial) -> Trial:
        """The same trial, with more work."""
        return self._finished(self.verifier(self.latex, trial.givens, self.verifier.most))

    def settled(self, trial: Trial) -> Trial:
        """The same trial, of all the claim's readings."""
        return self.verifier.settle(self.latex, trial.givens)

    def explained(self, trial: Trial) -> Verdict:
        """A failure with plain numbers, or the reading that clears it, if that is soon found."""
        with suppress(Exhausted), budget(QUICK):
            if trial.failure and (settled := self.settled(trial)).verdict.cause is not Cause.BUDGET:
                return settled.verdict
        return trial.failure or trial.verdict

    def _has_more(self, trial: Trial) -> bool:
        """Whether the text's own givens, which are yet to be tried, may do without the usual."""
        return not self.full and {*self.givens.sure} > {*trial.givens}

    def _with_fewer(self, trial: Trial) -> Trial:
        """A proof may not need the given that makes values so hard to find."""
        for given in [g for g in reversed(trial.givens) if not g.is_a_sort]:
            rest = [other for other in trial.givens if other is not given]
            fewer = self._finished(self.verifier(self.latex, rest))
            if fewer.proved or fewer.verdict.cause is Cause.UNWITNESSED:
                self.made.append(trial := fewer)
            if fewer.proved:
                break
        return trial

    def _may_grow(self) -> bool:
        """Once, for one of a step's first sets. The later ones hold little that it needs."""
        return self.line.is_a_step and not self._has_grown and len(self.made) <= EARLY

    def _grown(self, hard: Trial) -> Trial:
        """From the last set that was easy, add those givens of a hard one that keep it easy."""
        easy = [t for t in self.made if t.failure and {*t.givens} <= {*hard.givens}]
        kept = [*easy[-1].givens] if easy else [given for given in hard.givens if given.is_a_sort]
        lone, others = one_sided(self.line, kept), [g for g in hard.givens if g not in kept]
        others.sort(
            key=lambda g: (-round(g.likeness(self.line), 1), not g.names & lone, len(g.latex))
        )
        for given in others[:GROWTH] if others[1:] else ():
            self._has_grown = True
            trial = self._finished(self.verifier(self.latex, [*kept, given]))
            if trial.proved or trial.failure:
                self.made.append(trial)
                kept.append(given)
            if trial.proved:
                return trial
        return hard

    def _is_hopeless(self, givens: Sequence[Line]) -> bool:
        """Whether the claim has failed under these and more, or fewer were already too hard."""
        these, hard = {*map(str, givens)}, 0
        is_sure = givens == self.givens.sure
        is_weaker = not (is_sure or self.line.differentiates)  # there a formula says what varies
        for trial in self.made:
            those = {*map(str, trial.givens)}
            if these == those or (trial.failure and these < those and is_weaker):
                return True
            hard += trial.was_cut_short and those < these
        if self.line.directive or not self.made:
            return False
        return (hard > 1 + self.line.is_a_step and not is_sure) or self.lacks_a_name(givens)

    def lacks_a_name(self, givens: Sequence[Line]) -> bool:
        """A name on one side alone hardly cancels, unless the other side is 0.

        A step may drop a name, or add and subtract one, but does not just bring one in.
        """
        line, (left, right) = self.line, self.line.sides
        lone = right.once - left.names if line.before else left.names ^ right.names
        lone -= COUNT | MATRICES | _defined(self.made[0].verdict)
        lone = lone.difference(*(given.names for given in givens))
        return bool(lone) and line.sign in EQUALS and "0" not in line.key

    def _readably(self, givens: Sequence[Line]) -> Trial:
        """The trial, if need be without the one given that cannot be read beside the rest."""
        trial = self.verifier(self.latex, givens)
        if not (trial.has_meaning or self.made):
            # A neighbour may use its letters otherwise.
            plain = replace(self.verifier, around=[ALONE])
            if (other := plain(self.latex, givens)).has_meaning:
                self.verifier, trial = plain, other
        if not trial.has_meaning and (not self.made or any(t.has_meaning for t in self.made)):
            new = [g for g in givens if not any(t.has_meaning and g in t.givens for t in self.made)]
            sorts = [given for given in givens if given.is_a_sort and not given.directive]
            for suspect in dict.fromkeys([*sorts[-SUSPECTS:], *new[-SUSPECTS:]]):
                rest = [given for given in givens if given is not suspect]
                if not self.verifier.fault_in(rest, self.latex):
                    if suspect.is_a_sort or trial.verdict.status is Status.UNREADABLE:
                        self._spoilers.add(suspect)  # any other may only lack a further formula
                    return trial if self._is_hopeless(rest) else self.verifier(self.latex, rest)
        return trial

    def _finished(self, trial: Trial) -> Trial:
        return self._rounded(self._as_defined(trial))

    def _as_defined(self, trial: Trial) -> Trial:
        """A name has its customary formula, or is a constant, only if the text allows."""
        supplied = _defined(trial.verdict) - {given.head for given in trial.givens}
        own = [line for line in self.givens.definitions if line.head in supplied]
        heads = {given.head for given in trial.givens} - {None}
        ties = self.givens.ties if trial.proved else []
        own += (tie for tie in ties if tie not in trial.givens and tie.head not in heads)
        tied = self.verifier(self.latex, [*own, *trial.givens]) if own else trial
        return trial if not tied.has_meaning and all(map(self.givens.is_reshaped, own)) else tied

    def _rounded(self, trial: Trial) -> Trial:
        """A decimal is right if it agrees to the digits shown, as is 123 among decimals."""
        line, verdict = self.line, trial.verdict
        if not (trial.failure and line.sign in EQUALS and verdict.statements):
            return trial
        step = verdict.statements[0]
        is_long = re.match(r"[- ]*\d{3}", line.right) and _has_decimals(step, *verdict.givens)
        if is_long or _has_decimals(step.right):
            rounded = self.verifier(replace(line, sign="≈").latex, trial.givens)
            if rounded.proved:
                return Trial(trial.givens, replace(rounded.verdict, reason="when rounded"))
        return trial


def _has_decimals(*terms: Term | Given) -> bool:
    return any(numeral.places for numeral in subterms(Num, *terms))


def _defined(verdict: Verdict) -> set[str | None]:
    """The names that have a formula in its reading."""
    return {outline(latex(g.head)).head for g in verdict.givens if isinstance(g, Definition)}


def _statement(line: Line) -> str:
    """`x = 2 or x = 3` says that (x − 2)(x − 3) = 0."""
    if line.either and all(other.sign in EQUALS for other in line.either):
        return "".join(rf"\left({o.left} - ({o.right})\right)" for o in line.either) + " = 0"
    return line.latex + line.ranges
