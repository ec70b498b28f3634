"""An edition of a document, or one for each student, ready to print, save or display."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import Detail, Document
from derive.handouts.editions import for_students
from derive.handouts.formats.renderer import Paper, Renderer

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
        path = Path(path)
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
        """Nothing is written until every handout has been drawn."""
        sheets = self.named(Path(path))
        contents = {target: sheet.render(target.suffix) for target, sheet in sheets.items()}
        for target, content in contents.items():
            files.write(target, content, self.key.inputs)

    @property
    def notes(self) -> Sequence[str]:
        return self.key.notes

    def __repr__(self) -> str:
        return str(self.key)

    def _repr_markdown_(self) -> str:
        return self.key._repr_markdown_()
