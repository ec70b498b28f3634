"""The documents in a folder, and the chapters of a book."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from derive.documents.scanning import SUFFIXES, Document, scan
from derive.documents.scanning.items import Begin, Directive, End, Heading, Item, Place
from derive.documents.scanning.sources import Omission
from derive.documents.settings import Settings
from derive.errors import DeriveError

_BUILT = {"_book", "_build", "_freeze", "_site", "node_modules", "renv", "site-packages"}


def files_in(folder: Path, settings: Settings) -> Iterator[Path]:
    """A folder's own files come before those of its folders, as a main file does."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(n for n in folders if n not in _BUILT and _is_kept(here / n, settings))
        for path in (here / name for name in sorted(names)):
            if path.suffix.lower() in SUFFIXES and _is_kept(path, settings):
                yield from [path] * _matches(path, settings.files or ("*",), settings)


def _is_kept(path: Path, settings: Settings) -> bool:
    return not path.name.startswith((".", "~$")) and not _matches(path, settings.exclude, settings)


def _matches(path: Path, patterns: tuple[str, ...], settings: Settings) -> bool:
    """Whether a pattern names the file, or a folder that it lies in."""
    name = Path(os.path.relpath(path, settings.root))
    globs = [Path(pattern.replace("**/", "*")).as_posix() for pattern in patterns]
    return any(fnmatch(part.as_posix(), glob) for part in (name, *name.parents) for glob in globs)


def opened(path: Path, settings: Settings) -> Document:
    """A file that cannot be read is an omission, so that the rest of its book is still checked."""
    try:
        if not (settings.holds(path) and path.is_file()):
            raise DeriveError("this link leads to no file of the project")
        return scan(path, settings) if path.stat().st_size else Document(path)
    except DeriveError as error:
        omission = Omission(Place(path), path.name, str(error).removeprefix(f"{path}: "))
        return Document(path, omissions=[omission], files=[path])


def chapters(items: list[Item]) -> list[list[Item]]:
    """Cut where a file of its own starts a chapter. What is given before the first holds in all."""
    parts: list[list[Item]] = [[]]
    common: list[Item] = []
    file, depth = None, 0
    for item in items:
        depth += isinstance(item, Begin) - isinstance(item, End)
        if isinstance(item, Heading) and item.level == 1 and item.place.file != file and not depth:
            if file:
                parts.append(list(common))
            else:
                common = [given for given in parts[0] if isinstance(given, Directive)]
            file = item.place.file
        parts[-1].append(item)
    return parts
