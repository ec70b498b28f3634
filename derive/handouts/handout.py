"""One edition of a document, ready to print, save or display."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

from derive import files
from derive.errors import DeriveError
from derive.handouts.document import Detail, Document
from derive.handouts.editions import for_students
from derive.handouts.formats.renderer import Paper, Renderer

Level = Literal["key", "normal", "full"]

# The module of each format in `formats`. Its renderer has the same name, with a capital.
FORMATS = {
    ".pdf": "pdf", ".tex": "tex", ".html": "web", ".md": "markdown", ".docx": "word",
    ".txt": "terminal",
}  # fmt: skip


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
        module = import_module(f"derive.handouts.formats.{name}")
        renderer: type[Renderer] = getattr(module, name.title())
        document = for_students(self.document) if self.student else self.document
        edition = "" if self.student else "Solutions"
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
