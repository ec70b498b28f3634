"""Reading users' files, and writing ours so that a failed run loses nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from derive.errors import DeriveError


def read_text(path: Path, limit: int) -> str:
    """The file's text, whatever its encoding, refused when it is past `limit` bytes."""
    from charset_normalizer import from_bytes

    try:
        if path.stat().st_size > limit:
            raise DeriveError(f"{path}: larger than the limit of {limit // 10**6} MB")
        text = from_bytes(path.read_bytes()).best()
    except OSError as error:
        raise DeriveError(f"{path}: {error.strerror}") from error
    if text is None:
        raise DeriveError(f"{path}: not a text file")
    return str(text)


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
