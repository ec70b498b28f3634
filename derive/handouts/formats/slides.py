"""A PDF for the lecture: wide pages, on which each line of a derivation appears in its turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.handouts.document import (
    Block,
    Chain,
    Deduction,
    Figure,
    Heading,
    Paragraph,
    Part,
    Room,
    Table,
    inlines,
    plain,
)
from derive.handouts.editions import Number
from derive.handouts.formats.pdf import PREAMBLE, Pdf
from derive.handouts.formats.plots import size_of
from derive.handouts.written import Written

_LINES = 22  # on a slide

_SLIDES = """
#set page(width: 19.2cm, height: 10.8cm, margin: (x: 1.6cm, y: 0.8cm))
#let slide(number, clicks, body) = for now in range(clicks + 1) {
  page(footer: align(right, text(7pt, luma(90), str(number))), layout(room => {
    let whole = block(width: room.width, body(now))
    let share = calc.min(1, room.height / calc.max(1pt, measure(whole).height))
    align(center, scale(share * 100%, reflow: true, align(left, whole)))
  }))
}
#let at(now, click, body) = if now < click { hide(body) } else { body }
"""


class Slides(Pdf):
    """Nothing is linked, since a line stands on several pages. A full slide is scaled to fit."""

    kept_rows = 1000
    _clicks = _slide = 0
    _stepping = False

    def render(self) -> bytes:
        return self.typeset(self.source())

    def source(self) -> str:
        title, byline = self.words(self.document.title), r" \ ".join(map(self.words, self.byline))
        opening = (
            f'#page(align(center + horizon)[#text(20pt, weight: "bold")[{title}]\n\n{byline}])'
        )
        slides = [slide for run in _runs(self.document.blocks) for slide in self._slides(run)]
        return self.joined([self.metadata, PREAMBLE + _SLIDES, opening, *slides])

    def _slides(self, run: Sequence[Block]) -> Iterator[str]:
        """A question stands at the top of each slide of its solution."""
        part = run[0] if isinstance(run[0], Part) else None
        top = ""
        if part and (number := self.numbering.take(part)):
            short = [block for block in part.details if isinstance(block, Written | Paragraph)]
            top = self.joined(
                [self.question(self.sentence(part.question), number), self.blocks(short)]
            )
            hint = [Paragraph(("Hint: ", *inlines(part.hint)))] * bool(part.hint)
            run = [
                *(b for b in part.details if b not in short),
                *hint,
                *(b for b in part.solution if not isinstance(b, Room)),
            ]
        for k, blocks in enumerate(self._packed([*self._cut(run)], part) or [[]]):
            self._clicks, drawn = int(bool(part) and k == 0) - 1, [top]
            for before, block in zip([None, *blocks], blocks, strict=False):
                leads_in = isinstance(before, Heading) or (before and _leads_in(before))
                self._clicks += not leads_in
                click, self._stepping = self._clicks, isinstance(block, Chain | Deduction)
                self._clicks -= self._stepping
                drawn.append(f"#at(now, {click})[{self.block(block)}]")
            self._slide += 1
            yield f"#slide({self._slide}, {max(self._clicks, 0)}, now => [{self.joined(drawn)}])"
        for block in part.solution if part else ():
            if isinstance(block, Room):
                self.numbering.take(block)

    def _cut(self, blocks: Sequence[Block]) -> Iterator[Block]:
        """The pieces of a wide table may go on different slides."""
        for block in blocks:
            if isinstance(block, Table):
                block, *rest = self.slices(block)
                yield from (block, *(replace(piece, numbered=False, label="") for piece in rest))
            else:
                yield block

    def _packed(self, blocks: Sequence[Block], part: Part | None) -> list[list[Block]]:
        slides: list[list[Block]] = []
        room = -1.0
        for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
            needed = self._height(block) + (
                self._height(after) if after and _leads_in(block) else 0
            )
            goes_on = isinstance(block, Paragraph) and plain(block.words)[:1].islower()
            goes_on = goes_on and not _leads_in(block)  # or two long displays would share a slide
            if needed > room and not (before and (_leads_in(before) or goes_on)):
                slides.append([])
                room = _LINES - (self._height(Paragraph(part.question)) if part else 0)
            slides[-1].append(block)
            room -= self._height(block)
        return slides

    def _height(self, block: Block) -> float:
        match block:
            case Paragraph(words) | Heading(words):
                return 1.6 + self.measure(words) // self.width
            case Chain(steps) | Deduction(steps) if any(step.reason for step in steps):
                return 1 + 2 * len(steps)
            case Table(rows=rows):
                return 4 + 1.3 * len(rows)
            case Figure(plots):
                return 2.2 * size_of(block)[1] * ((len(plots) + 1) // 2)
        return 3.5

    def revealed(self, line: str, starts_a_step: bool) -> str:
        self._clicks += self._stepping and starts_a_step
        return f"#at(now, {self._clicks})[{line}]"

    def anchor(self, number: Number) -> str:
        return ""

    def reference(self, number: Number) -> str:
        return self.escaped(number.cited(number.mark))

    def heading(self, words: str, level: int) -> str:
        return f'#block(text(13pt, weight: "bold")[{words}])'


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each part alone, and the text between parts, which starts afresh at each heading."""
    run: list[Block] = []
    for block in blocks:
        if run and (isinstance(block, Part | Heading) or isinstance(run[0], Part)):
            yield run
            run = []
        run.append(block)
    yield from [run] * bool(run)


def _leads_in(block: Block) -> bool:
    return isinstance(block, Paragraph) and not plain(block.words).endswith((".", "?"))
