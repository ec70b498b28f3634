"""A project: the folder that its files have to lie in, and what its `derive.toml` says."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from derive.errors import DeriveError
from derive.files import read_text

FILE = "derive.toml"
MAX_BYTES = 10**6

_LISTS = ("macros", "given", "files", "exclude")
_TEXTS = ("log-base", "encoding")


@dataclass(frozen=True)
class Settings:
    """Names and patterns are relative to `root`."""

    root: Path
    macros: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    log_base: str | None = None
    encoding: str | None = None

    def holds(self, path: Path) -> bool:
        """Whether the file lies in the project once links are resolved, and is not git's own."""
        if "\0" in str(path):
            return False
        real, root = Path(os.path.realpath(path)), self.root.resolve()
        return real.is_relative_to(root) and ".git" not in real.relative_to(root).parts

    def folders(self, path: Path) -> list[Path]:
        """Those from the file's own up to the root."""
        return [folder for folder in _upwards(path.parent) if self.holds(folder)]


def settings_for(folder: Path) -> Settings:
    """The project is the nearest `derive.toml`'s folder, the repository, or the working folder."""
    above = _upwards(folder)
    if root := next((f for f in above if os.path.isfile(f / FILE)), None):
        return _read(root / FILE)
    repositories = (f for f in above if os.path.exists(f / ".git"))
    return Settings(next(repositories, Path() if Settings(Path()).holds(folder) else folder))


def _upwards(folder: Path) -> list[Path]:
    """The folder and those above it, spelt as relative paths if it is one."""
    whole = Path(os.path.abspath(folder))
    return [
        f if folder.is_absolute() else Path(os.path.relpath(f)) for f in (whole, *whole.parents)
    ]


def _read(path: Path) -> Settings:
    try:
        table = tomllib.loads(re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put LaTeX in single quotes" if re.search("[Ee]scape|hex", str(error)) else ""
        raise DeriveError(f"{path}: {error}{hint}") from None
    lists, texts = {}, {}
    for key, value in table.items():
        if key not in _LISTS + _TEXTS:
            raise DeriveError(f"{path}: unknown key {key!r}; use {', '.join(_LISTS + _TEXTS)}")
        if key == "log-base" and type(value) in (int, float):
            value = str(value)
        items = value if isinstance(value, list) and key in _LISTS else [value]
        if not all(isinstance(item, str) and item for item in items):
            kind = "a list of strings that are" if key in _LISTS else "a string that is"
            raise DeriveError(f"{path}: {key} has to be {kind} not empty")
        if any(escape in item for item in items for escape in "\b\t\f\r"):  # as "\beta" gives
            raise DeriveError(f"{path}: {key} has a control character; put LaTeX in single quotes")
        if key in _LISTS:
            lists[key] = tuple(items)
        else:
            texts[key] = value
    return Settings(
        path.parent, **lists, log_base=texts.get("log-base"), encoding=texts.get("encoding")
    )
