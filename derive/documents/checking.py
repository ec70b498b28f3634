"""Verifying whole files."""

from collections.abc import Callable, Iterable
from itertools import count
from os import PathLike
from pathlib import Path

from derive.documents.report import Report
from derive.errors import DeriveError
from derive.reading import Unreadable, read_term


def verify_files(
    paths: Iterable[str | PathLike[str]] | str | PathLike[str],
    given: Iterable[str] = (),
    log_base: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Judge every claim in LaTeX, Markdown and notebook files, each with the givens and its own."""
    # Imported here, so that a single claim does not wait for the scanners.
    from derive.documents.judging import findings
    from derive.documents.scanning import scan
    from derive.documents.scanning.items import Chain

    files = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    givens = [given] if isinstance(given, str) else list(given)
    try:
        read_term("2" if log_base is None else log_base)
    except Unreadable as error:
        raise DeriveError(f"cannot read the base of the logarithm: {error}") from None
    # A file that cannot be scanned stops the run before any time is spent on the others.
    documents = [scan(file).items for file in files]
    if empty := [file for file in files if not file.stat().st_size]:
        raise DeriveError(f"{empty[0]}: the file is empty")
    chains = (item for items in documents for item in items if isinstance(item, Chain))
    total, done = sum(len(chain.sides) - 1 for chain in chains), count(1)
    report = Report()
    for items in documents:
        tick = lambda: progress(min(next(done), total), total)  # noqa: E731
        report.entries += findings(items, givens, log_base, tick)
    return report
