"""The files of one document, which all lie inside its project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from derive.documents.scanning.items import Place
from derive.documents.settings import Settings
from derive.errors import DeriveError
from derive.files import read_text

MAX_BYTES = 5 * 10**6  # of a document's text, with what it brings in
MAX_FILES = 1000
MAX_DEPTH = 15  # TeX's own limit

_TEXS_OWN = re.compile(
    r"(glyphtounicode[-\w]*|epsf|psfig|xy(pic)?|(pre|post)?pictex|amssym|tikz|pgf|random|insbox)"
    r"(\.tex)?|.*\.(sty|def|cfg|clo|fd)"
)


class Omission(NamedTuple):
    """A part of the document that could not be looked at."""

    place: Place
    name: str
    reason: str


class Sources:
    """Reads them within the limits, and without going round in circles."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.settings = settings
        self.folders = [path.parent]  # where names are looked up, the last first
        self.open = [path]
        self.read: list[Path] = []
        self.parts: list[Path] = []  # those that were included
        self.omissions: list[Omission] = []
        self.size = 0

    def text(self, path: Path) -> str:
        text = re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES, self.settings.encoding))
        self.read.append(path)
        self.size += len(text)
        if self.size > MAX_BYTES or len(self.read) > MAX_FILES:
            limit = f"{MAX_BYTES // 10**6} MB or {MAX_FILES} files"
            raise DeriveError(f"{self.open[0]}: with what it includes, past the limit of {limit}")
        return text

    def find(self, name: str, suffix: str, place: Place) -> Path | None:
        """The project's file of that name, beside the main file or the one that names it."""
        for path in self._meanings(name, suffix, place):
            try:
                if self.settings.holds(path) and path.is_file():
                    return path
            except (OSError, ValueError):
                pass
        return None

    def _meanings(self, name: str, suffix: str, place: Place) -> list[Path]:
        folders = *reversed(self.folders), place.file.parent
        paths = [folder / (name + end) for folder in folders for end in (suffix, "")]
        return [*paths, self.settings.root / (name.lstrip("/") + suffix)]

    @contextmanager
    def included(self, name: str, suffix: str, place: Place) -> Iterator[Path | None]:
        """The file to put in at the place. One that cannot be had is noted as an omission."""
        path = self.find(name, suffix, place)
        if path is None:
            if not _TEXS_OWN.fullmatch(name):
                inside = self.settings.holds(self._meanings(name, "", place)[0])
                reason = "cannot be found" if inside else "is outside the project"
                self.omissions.append(Omission(place, name, f"the included file {reason}"))
            yield None
            return
        if any(path.resolve() == outer.resolve() for outer in self.open):
            raise DeriveError(f"{place}: {name} includes itself")
        if len(self.open) > MAX_DEPTH:
            raise DeriveError(f"{place}: files are included more than {MAX_DEPTH} deep")
        self.open.append(path)
        self.parts.append(path)
        try:
            yield path
        finally:
            self.open.pop()
