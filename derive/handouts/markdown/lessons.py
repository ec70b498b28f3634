"""A Markdown file as a lesson. `derive verify` judges its formulas, and a slip stops it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from derive import files
from derive.documents import verify_files
from derive.documents.findings import NOT_FALSE, Finding
from derive.documents.scanning.items import Place
from derive.documents.scanning.macros import Macros
from derive.documents.scanning.preambles import of_project, of_yaml
from derive.documents.scanning.sources import Sources
from derive.documents.scanning.tokens import lex, spell
from derive.documents.scanning.typography import plain
from derive.documents.settings import settings_for
from derive.errors import DeriveError
from derive.handouts.document import (
    Block,
    Heading,
    Inline,
    Paragraph,
    Part,
    Prose,
    Ref,
    Styled,
    Tag,
    inlines,
)
from derive.handouts.lesson import Lesson, Sheet
from derive.handouts.markdown.chemistry import reaction
from derive.handouts.markdown.dialects import NOTE, QUANTITY, REACTION
from derive.handouts.markdown.divisions import Division, Run, divisions, front_matter
from derive.handouts.markdown.insertions import KEYS, Insertion
from derive.handouts.markdown.text import Text
from derive.handouts.markdown.trust import unchecked
from derive.handouts.written import Written
from derive.verifying import Status

MAX_BYTES = 2 * 10**6

_MARKS = re.compile(r"""(?:#\S+ *)?(?:\w+=)?["'(\[]?(\d{0,3})(?: marks?| points?| pts)?["')\]]?""")
_REMARKS = (
    "definition", "theorem", "lemma", "proposition", "corollary", "proof", "remark", "note", "tip",
    "warning", "important", "caution", "attention",
)  # fmt: skip
_LAYOUTS = ("columns", "column", "incremental", "nonincremental")  # of Quarto's slides
_NAMES = ("question", "hint", "solution", "steps", *KEYS)


def read_lesson(path: Path) -> tuple[Lesson, list[Path], list[str]]:
    """The lesson, the other files that it reads, and notes for the teacher on its data and fits."""
    reader = _Reader(path)
    return reader.lesson(), reader.inputs, reader.notes


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.inputs, self.notes = path, list[Path](), list[str]()
        self.settings = settings_for(path.parent)
        self.lines = re.split(r"\r\n?|\n", files.read_text(path, MAX_BYTES, self.settings.encoding))
        footnotes = dict(NOTE.findall("\n".join(self.lines)))
        self.text = Text(path, self._find, self._inline, self._display, footnotes)
        self.labels: dict[str, str] = {}  # a display has one number, however many labels it has
        self.macros = Macros(Sources(path, self.settings))
        self.findings: Sequence[Finding] = ()
        self.worked: set[int] = set()  # the lines of solutions, proofs and steps
        self.top = 6

    def lesson(self) -> Lesson:
        matter, skipped = front_matter(self.lines)
        pieces = divisions(self.path, self.lines, skipped)
        report = verify_files([self.path])
        self.findings = report.findings
        for finding in self.findings:
            if finding.outcome in (Status.REFUTED, NOT_FALSE) and finding.verdict:
                details = "\n  ".join([f"  {finding.latex}", *finding.verdict.details()])
                raise DeriveError(f"{finding.place}: {finding.outcome}\n  {details}")
        of_project(self.path, self.macros, is_latex=False)
        of_yaml("\n".join(self.lines[1:skipped][:-1]), Place(self.path), self.macros)
        title, pieces = self._title(matter, pieces)
        course, author = (
            " · ".join(filter(None, map(matter.get, keys)))
            for keys in (("course", "subtitle"), ("author", "date"))
        )
        lesson = Sheet(title, course, author, transpose=self._transpose())
        for piece in self._gathered(pieces):
            if isinstance(piece, Run):
                lesson.add(*self._levelled(self.text.blocks(piece)))
            elif piece.name == "question":
                lesson.add(self._part(piece))
            elif piece.name in KEYS and not _is_remark(piece):
                with self._blamed(piece):
                    self._insertion(piece).write(lesson, self._words)
            else:
                lesson.add(*self._blocks([piece]))
        lesson.note(*unchecked(report, self.worked))
        return lesson

    def _transpose(self) -> str:
        """The steps that are filled in write a prime, if the author does."""
        typed = " ".join(finding.latex for finding in self.findings)
        return "′" if "'" in typed and not re.search(r"\\top|\^\{?T", typed) else "⊤"

    def _title(
        self, matter: dict[str, str], pieces: list[Run | Division]
    ) -> tuple[Prose, list[Run | Division]]:
        """From the front matter, or a first heading of the top level, or the file's name."""
        if "title" in matter:
            return self._words(matter["title"]), pieces
        first = pieces[0] if pieces else None
        for k, line in enumerate(first.lines if isinstance(first, Run) else ()):
            if line.startswith("# ") and isinstance(first, Run):
                return self._words(line[2:]), [
                    Run(first.line + k + 1, first.lines[k + 1 :]),
                    *pieces[1:],
                ]
            if line.strip():
                break
        return self.path.stem, pieces

    def _gathered(self, pieces: Sequence[Run | Division]) -> list[Run | Division]:
        """With each hint and solution inside the question that it follows."""
        kept: list[Run | Division] = []
        for piece in pieces:
            last = kept[-1] if kept else None
            if isinstance(piece, Run) and not re.sub(
                r"(?s)<!--.*?-->|\s", "", "".join(piece.lines)
            ):
                continue
            answers = isinstance(piece, Division) and piece.name in ("hint", "solution")
            if answers and isinstance(last, Division) and last.name == "question":
                last.inside.append(piece)
            else:
                kept.append(piece)
        return kept

    def _part(self, question: Division) -> Part:
        def inside(name: str) -> list[Run | Division]:
            named = (d for d in question.inside if isinstance(d, Division) and d.name == name)
            return [piece for division in named for piece in division.inside]

        marks = _MARKS.fullmatch(question.argument)
        if not marks:
            raise self._error(question, "only its marks can follow, as in ::: question 3 marks")
        asked = [
            p for p in question.inside if isinstance(p, Run) or p.name not in ("hint", "solution")
        ]
        details = self._blocks(asked)
        words = details.pop(0) if details and isinstance(details[0], Paragraph) else Paragraph("")
        assert isinstance(words, Paragraph)
        hint: list[Inline] = []
        for block in self._blocks(inside("hint")):
            if not isinstance(block, Paragraph | Written):
                raise self._error(question, "a hint is sentences and formulas alone")
            hint += [" ", *(inlines(block.words) if isinstance(block, Paragraph) else [block])]
        solution = self._blocks(inside("solution"), filling=True)
        return Part(
            words.words, solution, tuple(hint[1:]), marks=int(marks[1] or 0), details=details
        )

    def _blocks(self, pieces: Sequence[Run | Division], filling: bool = False) -> list[Block]:
        blocks: list[Block] = []
        for piece in pieces:
            if isinstance(piece, Run):
                self.worked.update(range(piece.line, piece.line + len(piece.lines) * filling))
                blocks += self._levelled(self.text.blocks(piece))
            elif piece.name in ("steps", *_LAYOUTS):
                blocks += self._blocks(piece.inside, filling or piece.name == "steps")
            elif _is_remark(piece):
                blocks += _headed(
                    piece, self._blocks(piece.inside, filling or piece.name == "proof")
                )
            elif piece.name == "figure":
                with self._blamed(piece):
                    blocks.append(self._insertion(piece).figure(self._words))
            elif piece.name in ("hint", "solution"):
                raise self._error(piece, "it has to stand in a ::: question, or straight after one")
            elif piece.name in _NAMES:
                raise self._error(piece, "it cannot stand inside another block: close that first")
            else:  # or a misspelt solution would reach the students
                close = get_close_matches(piece.name, _NAMES + _REMARKS, n=1) or _NAMES
                raise self._error(piece, f"no such block. Did you mean {' or '.join(close)}?")
        return blocks

    def _levelled(self, blocks: Sequence[Block]) -> Iterator[Block]:
        """Headings have two levels, counted from the first that the file uses."""
        for block in blocks:
            if isinstance(block, Heading):
                self.top = min(self.top, block.level)
                block = replace(block, level=1 + (block.level > self.top))
            yield block

    def _display(self, latex: str, first: int, last: int) -> Sequence[Block]:
        """As it is written, or with the steps filled in between the two ends of a proved claim."""
        here = [f for f in self.findings if first <= f.place.line <= last]
        verdict = here[0].verdict if len(here) == 1 else None
        latex, label = self._labelled(re.sub(r"\n\s*\n", "\n", latex))
        formula, proved = self._formula(latex, label), verdict.theorems if verdict else ()
        if first in self.worked and len(proved) == 1 and (steps := Sheet.filling(proved[0])):
            return [replace(steps, label=label, boxed=r"\boxed" in formula.latex)]
        return [formula] * bool(formula.latex)

    def _labelled(self, latex: str) -> tuple[str, str]:
        """The display without its one tag, and what gives it its number."""
        tags = re.findall(r"\\tag\{([^}]*)\}", latex)
        names = [f"own {name}" for name in re.findall(r"\\label\{([^}]*)\}", latex)]
        label = names[0] if names and not tags else ""
        if len(tags) == 1 and re.fullmatch(r"[A-Za-z0-9.]{1,8}", tags[0]):
            latex, label = latex.replace(rf"\tag{{{tags[0]}}}", ""), Tag(tags[0])
        self.labels |= dict.fromkeys(names, label)
        return latex, label

    def _inline(self, latex: str) -> Written | Ref:
        if cited := re.fullmatch(r"\\(?:eq)?ref\{([^}]*)\}", latex):
            return Ref(self.labels.get(name := f"own {cited[1]}", name))
        return self._formula(latex)

    def _formula(self, latex: str, label: str = "") -> Written:
        """With the author's macros, quantities and reactions written out."""
        place = Place(self.path)
        latex = spell(self.macros.expand(lex(latex, place)))

        def quantity(found: re.Match[str]) -> str:
            """A space between two units is kept, as siunitx does for a dot."""
            spelt = spell(plain([*lex(found[0], place)]))
            return re.sub(
                r"(\\[a-zA-Z]+ )|(?<=[\w}]) (?=[\w\\])", lambda gap: gap[1] or r"\,", spelt
            )

        latex = re.sub(QUANTITY, quantity, latex)
        return Written(re.sub(REACTION, lambda found: reaction(found[1][1:-1]), latex), label)

    def _words(self, text: str) -> Prose:
        blocks = self.text.blocks(Run(self.text.line or 1, [text]))
        return next((block.words for block in blocks if isinstance(block, Paragraph)), text)

    def _insertion(self, division: Division) -> Insertion:
        if any(isinstance(piece, Division) for piece in division.inside):
            raise DeriveError("close it with ::: before the next block")
        lines = [line for run in division.inside if isinstance(run, Run) for line in run.lines]

        def warn(note: str) -> None:
            self.notes.append(f"{self.path}:{division.line}: note: {note}")

        return Insertion(division.name, division.argument, lines, self._find, warn)

    def _find(self, name: str) -> Path:
        if "://" in name or not self.settings.holds(path := self.path.parent / name):
            raise DeriveError(f"{name}: a lesson reads only files in its own project's folder")
        self.inputs.append(path)
        return path

    @contextmanager
    def _blamed(self, division: Division) -> Iterator[None]:
        try:
            yield
        except DeriveError as error:
            raise self._error(division, str(error)) from None

    def _error(self, division: Division, cause: str) -> DeriveError:
        return DeriveError(f"{self.path}:{division.line}: ::: {division.name}: {cause}")


def _is_remark(division: Division) -> bool:
    """An example is the author's own unless it has a model or data."""
    lines = [line for run in division.inside if isinstance(run, Run) for line in run.lines]
    own = not (division.argument or any(line.startswith(("model:", "data:")) for line in lines))
    return division.name in _REMARKS or (division.name == "example" and own)


def _headed(remark: Division, blocks: list[Block]) -> list[Block]:
    title = re.sub(r"""^(?:title|name)=["']?|["']$|#\S+""", "", remark.argument).strip()
    head = Styled("strong", remark.name.title() + f" ({title})" * bool(title) + ".")
    match blocks:
        case [Paragraph(words), *rest]:
            return [Paragraph((head, " ", *inlines(words))), *rest]
    return [Paragraph((head,)), *blocks]
