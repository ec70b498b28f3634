"""Verifying whole files."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from derive.documents.report import Report
from derive.errors import DeriveError
from derive.reading import Scope, Unreadable, read_term


def verify_files(
    paths: Iterable[str | PathLike[str]] | str | PathLike[str],
    given: Iterable[str] = (),
    log_base: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Judge every claim in LaTeX, Markdown and notebook files, each with the givens and its own."""
    # Imported here, so that a single claim does not wait for the scanners.
    from derive.documents.prose.sentences import Sentence, sentences
    from derive.documents.scanning import scan
    from derive.documents.scanning.items import Place
    from derive.documents.walking.walk import Walk

    files = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    givens = [given] if isinstance(given, str) else list(given)
    try:
        scope = Scope() if log_base is None else Scope(read_term(log_base))
    except Unreadable as error:
        raise DeriveError(f"cannot read the base of the logarithm: {error}") from None
    # A file that cannot be scanned stops the run before any time is spent on the others.
    documents = [list(sentences(scan(file).passages)) for file in files]
    if empty := [file for file in files if not file.stat().st_size]:
        raise DeriveError(f"{empty[0]}: the file is empty")
    statements = (
        s for units in documents for u in units if isinstance(u, Sentence) for s in u.statements
    )
    total = sum(len(statement.chain.sides) - 1 for statement in statements)
    done = iter(range(1, total + 1))
    report = Report()
    for file, units in zip(files, documents, strict=True):
        walk = Walk(Place(file), scope, report, lambda: progress(next(done), total))
        for latex in givens:
            walk.give(latex, Place(file))
        walk.through(units)
    return report
