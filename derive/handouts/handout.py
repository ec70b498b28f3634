"""An edition of a document, or one for each student, ready to print, save or display."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import takewhile
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, get_args

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import Detail, Document, Recorded
from derive.handouts.editions import for_students, with_marks, without_hints
from derive.handouts.formats.renderer import Paper, Renderer
from derive.handouts.saving import write_all
from derive.kernel import Theorem

if TYPE_CHECKING:
    from derive.handouts.example import Example

Level = Literal["key", "normal", "full"]

# Each suffix's renderer in `formats`, which is imported only when it is needed.
FORMATS = {
    ".pdf": "pdf:Pdf",
    ".tex": "tex:Tex",
    ".html": "web:Web",
    ".md": "markdown:Markdown",
    ".docx": "word:Word",
    ".txt": "terminal:Terminal",
}
QUIZZES = {".xml": "moodle", ".zip": "qti", ".csv": "table"}  # each with its method of `Quiz`

MOST_ROOM = 25  # lines
_NAME = "Name:\N{NO-BREAK SPACE}" + "_" * 24


def require_format(path: Path, quizzes: bool = False) -> None:
    known = [*FORMATS, *QUIZZES] if quizzes else [*FORMATS]
    if path.suffix.lower() not in known:
        raise DeriveError(f"{path}: a handout's name ends in one of {', '.join(known)}")


@dataclass(frozen=True, repr=False)
class Handout:
    """`inputs` are the files that it was made from, which saving never replaces.

    `notes` tell the teacher how the data were read. `room` is lines to work in, if not by the
    length of each solution. `examples` are what a quiz system would ask.
    """

    document: Document
    student: bool = False
    detail: Level = "normal"
    paper: Paper = "a4"
    inputs: Sequence[Path] = ()
    notes: Sequence[str] = ()
    hints: bool = True
    room: int | None = None
    slides: bool = False
    examples: "Sequence[Example]" = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for name, choices in (("detail", get_args(Level)), ("paper", get_args(Paper))):
            if getattr(self, name) not in choices:
                raise DeriveError(f"{name} is one of {', '.join(choices)}")
        if self.room is not None and self.room not in range(MOST_ROOM + 1):
            raise DeriveError(f"the room to work is a number of lines from 0 to {MOST_ROOM}")

    def render(self, suffix: str) -> str | bytes:
        """The contents of a file with this suffix, such as `.tex`."""
        require_format(Path(f"handout{suffix}"), quizzes=True)
        if (suffix := suffix.lower()) in QUIZZES:
            return self._quiz(QUIZZES[suffix])
        name = "slides:Slides" if self.slides and suffix == ".pdf" else FORMATS[suffix]
        renderer: type[Renderer] = resolve_name(f"derive.handouts.formats.{name}")
        document = self.document if self.slides else with_marks(self.document)
        document = document if self.hints else without_hints(document)
        document = for_students(document, self.room) if self.student else document
        edition = "" if self.slides else _NAME if self.student else "Solutions"
        return renderer(document, Detail[self.detail.upper()], self.paper, edition).render()

    def _quiz(self, kind: str) -> bytes:
        from derive.handouts.quizzes import Quiz

        if not self.examples:
            raise DeriveError("a quiz needs numbers to ask about: add --variants, or --data")
        questions = [example.as_question(self.hints) for example in self.examples]
        quiz = Quiz(self.document.title, questions, self.document.decimal_comma)
        return bytes(getattr(quiz, kind)())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the format that the suffix names."""
        require_format(path := files.as_path(path), quizzes=True)
        files.write(path, self.render(path.suffix), self.inputs)

    def __str__(self) -> str:
        return str(self.render(".txt"))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return str(self.render(".md"))

    def __getstate__(self) -> bytes:
        _Recorder(file := BytesIO()).dump(vars(self))
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


class _Recorder(pickle.Pickler):
    """Only the kernel makes theorems, so a copy of a handout keeps what each says."""

    def reducer_override(self, item: Any) -> Any:
        if type(item) is not Theorem:
            return NotImplemented
        return Recorded, (item.statement, Recorded.givens_of(item))


@dataclass(frozen=True, repr=False)
class ClassSet:
    """A handout for each student, and the teacher's key."""

    students: Sequence[Handout]
    key: Handout

    def named(self, path: Path) -> dict[Path, Handout]:
        """For `quiz.pdf`: `quiz-01.pdf`, `quiz-02.pdf`… and `quiz-key.pdf`. A quiz is one file."""
        if path.suffix.lower() in QUIZZES:
            return {path: self.key}
        width = max(2, len(str(len(self.students))))
        named = {f"{k:0{width}}": handout for k, handout in enumerate(self.students, 1)}
        named["key"] = self.key
        return {path.with_stem(f"{path.stem}-{name}"): sheet for name, sheet in named.items()}

    def save(self, path: str | PathLike[str]) -> None:
        """The whole set or none of it. It replaces every sheet of an earlier set of that name."""
        require_format(path := files.as_path(path), quizzes=True)
        *_, key = sheets = self.named(path)
        stale = [sheet for sheet in _earlier_set(path) if sheet not in sheets and key != path]
        if stale and not key.exists():
            raise DeriveError(f"{stale[0]} would stand beside another set's key: move it away")
        contents = {target: sheet.render(target.suffix) for target, sheet in sheets.items()}
        write_all(contents, self.key.inputs, stale)

    @property
    def notes(self) -> Sequence[str]:
        return self.key.notes

    def __repr__(self) -> str:
        return str(self.key)

    def _repr_markdown_(self) -> str:
        return self.key._repr_markdown_()


def _earlier_set(path: Path) -> Iterator[Path]:
    """The sheets that are there already, numbered from 1 without a gap."""
    for width in (2, 3, 4):
        sheets = (path.with_stem(f"{path.stem}-{k:0{width}}") for k in range(1, 10**width))
        yield from takewhile(Path.is_file, sheets)
