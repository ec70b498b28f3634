"""Writing several files so that either all of them change or none does."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from derive import files
from derive.errors import DeriveError


def write_all(
    contents: Mapping[Path, str | bytes], inputs: Sequence[Path] = (), stale: Iterable[Path] = ()
) -> None:
    """Each is drafted first, and a failure puts the old files back. The `stale` ones go."""
    changes = {**dict.fromkeys(stale), **contents}
    if len(changes) == 1:
        return files.write(*next(iter(contents.items())), inputs)
    for path in changes:
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise DeriveError(f"{path}: this is also an input; choose another name for the output")
        if path.exists() and not path.is_file():
            raise DeriveError(f"{path}: cannot write: it is not a file")
    with ExitStack() as cleaning, ExitStack() as undoing:
        try:
            swaps = []
            for path, content in changes.items():
                target = path if content is None else Path(os.path.realpath(path))
                target.parent.mkdir(parents=True, exist_ok=True)
                desk = Path(
                    cleaning.enter_context(TemporaryDirectory("", ".derive", target.parent))
                )
                if content is not None:
                    raw = content.encode() if isinstance(content, str) else content
                    (desk / "new").write_bytes(raw)
                    if target.exists():
                        shutil.copymode(target, desk / "new")
                swaps.append((target, desk / "old", desk / "new"))
            for path, old, new in swaps:
                if path.exists():
                    undoing.callback(path.replace(old).replace, path)
                if new.exists():
                    undoing.callback(new.replace(path).unlink)
        except OSError as error:
            raise DeriveError(f"{path}: cannot write: {error.strerror}") from error
        undoing.pop_all()
