"""Reading users' files, and writing ours so that a failed run loses nothing."""

import os
import shutil
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from derive.errors import DeriveError

STDIN = Path("-")

# A short file cannot tell one legacy code page from another, so only the Western one is here.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def as_path(name: object) -> Path:
    """The path that a caller gave, which has to be a string or a path object."""
    if not isinstance(name, str | os.PathLike):
        raise DeriveError(f"expected the name of a file, not {type(name).__name__}")
    if "\0" in (text := os.fsdecode(name)):
        raise DeriveError(f"{text!r}: a file's name cannot hold a null character")
    return Path(text)


def read_bytes(path: Path, limit: int) -> bytes:
    """The file, or standard input for `-`, refused when it is past `limit` bytes."""
    try:
        if path != STDIN:
            with path.open("rb") as file:
                raw: bytes | bytearray = file.read(limit + 1)
        elif stream := getattr(sys.stdin, "buffer", None):
            raw = _piped(stream)
            raw += stream.read(max(0, limit + 1 - len(raw)))
        else:
            raise DeriveError("-: there is no standard input")
    except OSError as error:
        raise DeriveError(f"{path}: {error.strerror}") from error
    if len(raw) > limit:
        raise DeriveError(f"{path}: larger than the limit of {limit // 10**6} MB")
    return bytes(raw)


@lru_cache(maxsize=1)
def _piped(stream: BinaryIO) -> bytearray:
    """What has been read from the stream so far, since a pipe cannot be read twice."""
    return bytearray()


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """The file's text. Without an `encoding`, it is one of `ENCODINGS`."""
    import chardet

    raw = read_bytes(path, limit)
    found = (
        encoding or chardet.detect(raw, max_bytes=limit, include_encodings=ENCODINGS)["encoding"]
    )
    if found is None:
        raise DeriveError(f"{path}: not a text file")
    try:
        return raw.decode(found, "strict" if encoding else "replace").removeprefix("\ufeff")
    except LookupError:
        raise DeriveError(f"unknown encoding {found!r}; try one such as cp1250") from None
    except UnicodeError as error:
        raise DeriveError(f"{path}: not {found} text: {error}") from None


def write(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    """Replace the file in one step and keep its mode, unless it is one of the run's `inputs`."""
    raw = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise DeriveError(f"{path}: this is also an input; choose another name for the output")
        if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
            path.write_bytes(raw)
        else:
            _replace(Path(os.path.realpath(path)), raw)
    except OSError as error:
        raise DeriveError(f"{path}: cannot write: {error.strerror}") from error


def _replace(target: Path, raw: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".derive-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(raw)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
