"""The walk through a document: each given taken in, and each chain followed link by link."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from derive.documents.findings import Cause, Finding, Role
from derive.documents.judging.budgets import Budgets
from derive.documents.judging.claims import Claim
from derive.documents.judging.givens import Givens
from derive.documents.judging.ledger import Ledger
from derive.documents.judging.lines import EQUALS, Kind, Line
from derive.documents.judging.neighbours import odd_side
from derive.documents.judging.order import in_judging_order
from derive.documents.judging.outcomes import Outcome, undecided
from derive.documents.judging.roles import cast
from derive.documents.judging.verifier import Verifier
from derive.documents.prose.cues import RELATION, Cues, cues
from derive.documents.prose.scopes import Extent, enclosing
from derive.documents.prose.sentences import sentences
from derive.documents.scanning.items import Chain, Directive, Item, Place
from derive.errors import DeriveError
from derive.kernel import Exhausted
from derive.verifying import Status

AROUND = 20  # lines
_ROLES = {Kind.CLAIM: Role.CLAIM, Kind.DEFINITION: Role.DEFINITION, Kind.VALUE: Role.DEFINITION,
          Kind.MENTION: Role.MENTION}  # fmt: skip
_UNTIED = (Cause.UNDEFINED_NAME, Cause.TOO_HARD)


def findings(
    items: Iterable[Item],
    givens: Iterable[str],
    log_base: str | None,
    tick: Callable[[], object] = lambda: None,
    table: Cues | None = None,
) -> list[Finding]:
    """A finding for each link, and for each given said in words, in the order of the text."""
    table, items = table or cues(), list(items)
    start = next((item.sides[0].place for item in items if isinstance(item, Chain)), Place(Path()))
    said = [Directive("given", latex, start) for latex in givens]
    units = list(cast([*said, *sentences(items, start, table)], table))
    lines = [unit for unit in units if isinstance(unit, Line)]
    walk = _Walk(lines, table, log_base or _base_of_logarithms(lines))
    for unit in in_judging_order(units):
        if isinstance(unit, Directive):
            walk.ledger.forget(everything=unit.latex == "all")
        else:
            walk.take(unit)
            tick()
    return [finding for line in lines for finding in walk.found.get(line, ())]


def _base_of_logarithms(lines: Sequence[Line]) -> str | None:
    """A text with exponentials or derivatives, and no other logarithm, means the natural one."""
    text = " ".join(line.latex for line in lines)
    is_natural = re.search(r"\\exp|\be ?\^", text) or any(line.differentiates for line in lines)
    return "e" if is_natural and not re.search(r"\\ln\b|\\log ?_|\b10 ?\^", text) else None


def _surroundings(lines: Sequence[Line]) -> dict[Line, tuple[str, ...]]:
    """The formulas near each line, which show what its names stand for."""
    found: dict[Line, tuple[str, ...]] = {}
    for start in range(0, len(lines), AROUND):
        near = lines[max(start - AROUND, 0) : start + AROUND + AROUND // 2]
        shown = (n for n in near if n.kind is not Kind.MENTION and not n.declares_a_number)
        formulas = tuple(dict.fromkeys(line.latex for line in shown))
        found |= dict.fromkeys(lines[start : start + AROUND], formulas)
    return found


class _Walk:
    def __init__(self, lines: Sequence[Line], table: Cues, log_base: str | None) -> None:
        self.cues, self.ledger = table, Ledger(lines)
        self.log_base, self.around, self.budgets = log_base, _surroundings(lines), Budgets(lines)
        self.near: tuple[str, ...] = ()  # the formulas round the line that is being judged
        self.found: dict[Line, list[Finding]] = {}
        self.implied: set[str] = set()  # givens that no line states, once they are reported
        self.outcomes: dict[Line, Outcome] = {}
        self.sound: dict[Line, str] = {}  # by link, the last side known to equal the first
        self.fault = cache(self._fault)

    def take(self, line: Line) -> None:
        self.near = self.around[line]
        outcome = self._claimed(line) if line.kind is Kind.CLAIM else self._supposed(line)
        finding = Finding(line.place, line.latex, _ROLES.get(line.kind, Role.ASSUMPTION))
        finding.in_words, finding.skipped = line.in_words, line.directive == "skip"
        finding.marked_false, finding.is_asserted = line.directive == "false", line.is_asserted
        if line.before:
            finding.shown = f"… {replace(line, left='').latex}"
        if outcome:
            self.outcomes[line], finding.role = outcome, Role.CLAIM
            finding.verdict, finding.cause = outcome.verdict, outcome.cause
            line.is_unproved = outcome.verdict.status is Status.UNDECIDED
            if not line.is_continued:
                self._conclude(line)
        elif line.kind is not Kind.MENTION:
            finding.unread = self.fault(line)
            self._assume(line)
        if line.directive == "given" and finding.unread:
            raise DeriveError(f"{line.place}: cannot read the given {line.latex}: {finding.unread}")
        if line.directive != "given" and not (line.in_words and finding.unread):
            self.found[line] = [*self._implied(line, outcome.givens if outcome else ()), finding]

    def _implied(self, line: Line, givens: Iterable[Line]) -> Iterator[Finding]:
        """What a proof took from the words alone, or from what letters usually mean."""
        for given in givens:
            if (
                given.in_words
                and (given.is_usual or given.kind is not Kind.DEFINITION)
                and not given.latex.endswith("random}")
                and given not in self.ledger.order
                and given.latex not in self.implied
            ):
                self.implied.add(given.latex)
                finding = Finding(line.place, given.latex, Role.ASSUMPTION, in_words=True)
                yield replace(finding, is_usual=given.is_usual)

    def _claim(self, line: Line) -> Claim:
        givens = Givens(self.ledger, line, lambda given: not self.fault(given))
        return Claim(givens, self._verifier(line), self.budgets, self.cues)

    def _verifier(self, line: Line) -> Verifier:
        return Verifier(line, self.log_base, self.near)

    def _supposed(self, line: Line) -> Outcome | None:
        """The outcome of a given that turns out to be a claim."""
        is_tried = line.kind in (Kind.SUPPOSITION, Kind.STATIONARY) or line.redefines
        if not is_tried or line.directive or line.in_words:
            return None
        with self.budgets.next_claim(line):
            return self._claim(line).as_given()

    def _claimed(self, line: Line) -> Outcome | None:
        """The outcome of a claim, unless it turns out to be a law that brings in a new name."""
        with self.budgets.next_claim(line):
            outcome = self._link(line)
        if line.before and self._blames(line.before, line, outcome):
            with self.budgets.next_claim(line):
                outcome = self._link(line)
        self.budgets.fund(line).close(outcome.verdict.status is Status.PROVED)
        if line.introduces and outcome.cause in _UNTIED and not line.directive:
            line.kind, line.home = Kind.SUPPOSITION, ()
            return None
        return outcome

    def _link(self, line: Line) -> Outcome:
        """A side is also right if it follows from the last sound one. So one slip is one link."""
        outcome = self._as_before(line, self._claim(line).outcome())
        sound = self.sound.get(line.before, line.left) if line.before else line.left
        is_proved, is_refuted = (
            outcome.verdict.status is s for s in (Status.PROVED, Status.REFUTED)
        )
        after_slip = bool(line.before and self._has_slipped(line.before))
        if (
            sound != line.left
            and line.sign in EQUALS
            and not is_proved
            and after_slip >= is_refuted
        ):
            self.budgets.release()
            bridged = self._claim(line.with_sides(sound, "=", line.right)).outcome()
            if bridged.verdict.status is Status.PROVED:
                return bridged
            if line.before and is_refuted and bridged.verdict.status is not Status.REFUTED:
                reason = f"it goes on from the slip at {line.before.place}"
                outcome = undecided(Cause.CARRIED, reason, outcome.verdict)
        if line.sign in EQUALS and not (is_proved and sound == line.left):
            self.sound[line] = sound
        return outcome

    def _blames(self, before: Line, line: Line, outcome: Outcome) -> bool:
        """Refute the link before after all, if this one shows that their common side is wrong."""
        earlier, below = self.outcomes.get(before), outcome.verdict
        if not (earlier and earlier.verdict.statements and below.statements):
            return False
        is_open = before.is_unproved and earlier.cause is not Cause.CARRIED
        if (
            not is_open
            or below.status is Status.PROVED
            or not {before.sign, line.sign} <= {*EQUALS}
        ):
            return False

        def follows(side: str) -> bool:
            mended = self._claim(before.with_sides(before.left, "=", side))
            return mended.outcome().verdict.status is Status.PROVED

        with self.budgets.again(before), suppress(Exhausted):
            words = next(odd_side(earlier.verdict.statements[0], below, follows), None)
            if words and (slip := self._claim(before).refuted(words)):
                self.outcomes[before], finding = slip, self.found[before][-1]
                finding.verdict, finding.cause, before.is_unproved = slip.verdict, None, False
                return True
        return False

    def _as_before(self, line: Line, outcome: Outcome) -> Outcome:
        """A side has to mean the same in both of its links."""
        earlier = self.outcomes.get(line.before) if line.before else None
        verdicts = [each.verdict for each in (earlier, outcome) if each]
        if not (verdicts[1:] and all(v.status is Status.PROVED for v in verdicts)):
            return outcome
        there, here = str(verdicts[0].statements[-1].right), str(verdicts[1].statements[0].left)
        if there == here or not any(v.read and v.read.words for v in verdicts):
            return outcome
        reason = f"it needs the side above to be {here}, which was proved as {there}"
        return undecided(Cause.DOES_NOT_FOLLOW, reason, outcome.verdict)

    def _fault(self, line: Line) -> str:
        """Why a given cannot be read, alone or after the definitions that it needs."""
        verifier = self._verifier(line)
        if fault := verifier.fault_in([line]):
            needed = Givens(self.ledger, line, lambda other: other.kind is Kind.DEFINITION)
            if definitions := needed.unfolded(line.names, without=[line.head]):
                return verifier.fault_in([*definitions, line]) and fault
        return fault

    def _assume(self, line: Line) -> None:
        """After a slip in its formula, it is still the derivative itself that is set to zero."""
        if line.kind is Kind.STATIONARY and self._has_slipped(line):
            line = line.with_sides(line.first.left, "=", line.right)
        self.ledger.add(line)

    def _has_slipped(self, line: Line) -> bool:
        outcomes = (self.outcomes[link] for link in _links(line) if link in self.outcomes)
        return any(o.verdict.status is Status.REFUTED or o.cause is Cause.CARRIED for o in outcomes)

    def _conclude(self, line: Line) -> None:
        """Keep what a chain came to, for as long as the givens last that it rests on."""
        links = list(_links(line))
        outcomes = [self.outcomes[link] for link in links if link in self.outcomes]
        if all(link.sign in EQUALS for link in links):
            result = line.with_sides(line.first.left, "=", line.right)
        else:
            result = replace(line)
        checked = all(outcome.verdict.status is Status.PROVED for outcome in outcomes)
        rests = [given for outcome in outcomes for given in outcome.givens]
        rests = [given for given in rests if given.kind is not Kind.DECLARATION]
        if (
            line.either
            or line.fault
            or line.sign == "≈"
            or (checked and not (rests or result.head))
        ):
            return
        if not checked:
            rests += self._claim(line).givens.supposed
        homes = [given.home for given in rests]
        if result.sides[1].names:
            values = (given for given in rests if given.kind is Kind.VALUE)
            homes += (enclosing(value.sentence.scope, Extent.CASE) for value in values)
        else:
            is_case = self.cues.has_a_condition(line.sentence.text.partition(RELATION)[0])
            extent = Extent.PARAGRAPH if is_case else Extent.BLOCK
            homes.append(enclosing(line.sentence.scope, extent))
        result.kind, result.home = Kind.RESULT, max(homes, key=len, default=())
        if self._has_slipped(line):
            self.ledger.slips.append(result)
        else:
            self.ledger.add(result)
            self.ledger.checked.update([result] if checked else [])
            has_failed = any(outcome.cause is Cause.DOES_NOT_FOLLOW for outcome in outcomes)
            self.ledger.doubted.update([result] if has_failed else [])


def _links(line: Line | None) -> Iterator[Line]:
    """The link, and those before it in its chain."""
    while line:
        yield line
        line = line.before
