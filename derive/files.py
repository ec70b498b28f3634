"""Reading users' files, and writing ours so that a failed run loses nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from derive.errors import DeriveError

# Unicode, and what Windows saves in its commonest locales. More would misread short files.
ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp932", "gb18030",
)  # fmt: skip


def read_text(path: Path, limit: int) -> str:
    """The file's text, whatever its encoding, refused when it is past `limit` bytes."""
    import chardet

    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise DeriveError(f"{path}: {error.strerror}") from error
    if len(raw) > limit:
        raise DeriveError(f"{path}: larger than the limit of {limit // 10**6} MB")
    encoding = chardet.detect(raw, max_bytes=limit, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise DeriveError(f"{path}: not a text file")
    return raw.decode(encoding, errors="replace")


def write(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    """Replace the file in one step, unless it is one of the run's `inputs`."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise DeriveError(f"{path}: this is also an input; choose another name for the output")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DeriveError(f"{path}: cannot write: {error.strerror}") from error
