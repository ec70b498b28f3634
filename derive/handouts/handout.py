"""An edition of a document, or one for each student, ready to print, save or display."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import Detail, Document
from derive.handouts.editions import for_students
from derive.handouts.formats.renderer import Paper, Renderer
from derive.handouts.saving import write_all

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


def require_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise DeriveError(f"{path}: a handout's name ends in one of {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


@dataclass(frozen=True, repr=False)
class Handout:
    """`inputs` are the files that it was made from, which saving never replaces.

    `notes` tell the teacher how the data were read.
    """

    document: Document
    student: bool = False
    detail: Level = "normal"
    paper: Paper = "a4"
    inputs: Sequence[Path] = ()
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, choices in (("detail", get_args(Level)), ("paper", get_args(Paper))):
            if getattr(self, name) not in choices:
                raise DeriveError(f"{name} is one of {', '.join(choices)}")

    def render(self, suffix: str) -> str | bytes:
        """The contents of a file with this suffix, such as `.tex`."""
        name = require_format(Path("handout" + suffix))
        renderer: type[Renderer] = resolve_name(f"derive.handouts.formats.{name}")
        document = for_students(self.document) if self.student else self.document
        edition = "Name: " + "_" * 24 if self.student else "Solutions"
        return renderer(document, Detail[self.detail.upper()], self.paper, edition).render()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the format that the suffix names."""
        path = files.as_path(path)
        files.write(path, self.render(path.suffix), self.inputs)

    def __str__(self) -> str:
        return str(self.render(".txt"))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return str(self.render(".md"))


@dataclass(frozen=True, repr=False)
class ClassSet:
    """A handout for each student, and the teacher's key."""

    students: Sequence[Handout]
    key: Handout

    def named(self, path: Path) -> dict[Path, Handout]:
        """For `quiz.pdf`: `quiz-01.pdf`, `quiz-02.pdf`… and `quiz-key.pdf`."""
        width = max(2, len(str(len(self.students))))
        named = {f"{k:0{width}}": handout for k, handout in enumerate(self.students, 1)}
        named["key"] = self.key
        return {path.with_stem(f"{path.stem}-{name}"): sheet for name, sheet in named.items()}

    def save(self, path: str | PathLike[str]) -> None:
        """The whole set or none of it. It replaces every sheet of an earlier set of that name."""
        sheets = self.named(path := files.as_path(path))
        *_, key = sheets
        stale = [sheet for sheet in _earlier_set(path) if sheet not in sheets]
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
