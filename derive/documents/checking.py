"""Verifying whole files and folders."""

import gc
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from derive.documents.books import chapters, files_in, opened
from derive.documents.findings import Cause, Finding, Role
from derive.documents.judging import findings
from derive.documents.reporting.report import Report
from derive.documents.scanning import Document, scan
from derive.documents.scanning.items import Chain, Item, Place
from derive.documents.settings import Settings, settings_for
from derive.errors import DeriveError
from derive.files import as_path
from derive.formulas import as_latex
from derive.reading import Unreadable, read_term
from derive.verifying import Status, Verdict

FEW_LINKS = 100  # which take less time than starting another process


class _Job(NamedTuple):
    items: list[Item]
    given: list[str]
    log_base: str | None
    part: Path | None  # of a folder, whose other files are reported even if this one fails

    @property
    def links(self) -> int:
        return sum(len(item.sides) - 1 for item in self.items if isinstance(item, Chain))


def verify_files(
    paths: Iterable[str | PathLike[str]] | str | PathLike[str],
    given: Iterable[str] = (),
    log_base: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    *,
    encoding: str | None = None,
    jobs: int | None = 1,
) -> Report:
    """Judge every claim in files and folders, each file with the givens and its own.

    `jobs` is the number of processes, and `None` is one for each core. `progress` is called with
    the number of links that are done, and their total.
    """
    names, givens = (
        list(map(as_path, _listed(paths))),
        [as_latex(g, "a given") for g in _listed(given)],
    )
    base = None if log_base is None else as_latex(log_base, "the base of the logarithm")
    if not callable(progress):
        raise DeriveError(f"progress has to be a function, not {type(progress).__name__}")
    if not isinstance(encoding, str | None):
        raise DeriveError(f"encoding has to be a name, not {type(encoding).__name__}")
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise DeriveError(f"jobs has to be a whole number from 1, not {jobs!r}")
    # A file that cannot be scanned stops the run before any time is spent on the others.
    found = [entry for name in names for entry in _documents(name, encoding)]
    work = [
        [
            _Job(items, [*settings.given, *givens], base or settings.log_base, part)
            for items in (chapters(document.items) if part else [document.items])
        ]
        for document, settings, part in found
    ]
    results = iter(_run([job for parts in work for job in parts], jobs or _cores(), progress))
    report = Report(documents=[document for document, _, _ in found])
    for document, parts in zip(report.documents, work, strict=True):
        report.entries += (finding for _ in parts for finding in next(results))
        report.entries += (_unchecked(*omitted, Cause.NOT_OPENED) for omitted in document.omissions)
    return report


def _unchecked(place: Place, name: str, reason: str, cause: Cause) -> Finding:
    return Finding(place, name, Role.CLAIM, Verdict(Status.UNREADABLE, reason=reason), cause=cause)


def _listed(things: Any) -> list[Any]:
    several = isinstance(things, Iterable) and not isinstance(things, str | bytes)
    return list(things) if several else [things]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _documents(
    path: Path, encoding: str | None
) -> Iterator[tuple[Document, Settings, Path | None]]:
    """In a folder, a file that another includes is checked there, and not again on its own."""

    def settings(folder: Path) -> Settings:
        found = settings_for(folder)
        return replace(found, encoding=encoding or found.encoding)

    if not os.path.isdir(path):
        yield scan(path, settings(path.parent)), settings(path.parent), None
        return
    documents, included = [], set()
    for file in files_in(path, settings(path)):
        if os.path.realpath(file) not in included:
            documents.append(opened(file, settings(file.parent)))
            included |= set(map(os.path.realpath, documents[-1].included))
    if not documents:
        raise DeriveError(f"{path}: this folder has no document to verify")
    for document in documents:
        if os.path.realpath(document.path) not in included:
            yield document, settings(document.path.parent), document.path


def _run(
    jobs: list[_Job], processes: int, progress: Callable[[int, int], object]
) -> list[list[Finding]]:
    sizes, done = [job.links for job in jobs], 0

    def advance(links: int = 1) -> None:
        nonlocal done
        done += links
        progress(min(done, sum(sizes)), sum(sizes))

    if processes == 1 or sum(sizes) - max(sizes, default=0) < FEW_LINKS:
        return [_judged(job, advance) for job in jobs]

    from concurrent.futures import ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(min(processes, len(jobs)), get_context("spawn"), _start_worker)
    try:
        longest_first = sorted(range(len(jobs)), key=lambda k: -sizes[k])
        futures = {pool.submit(_judged, jobs[k]): k for k in longest_first}
        results = {}
        for future in as_completed(futures):
            results[futures[future]] = future.result()
            advance(sizes[futures[future]])
        return [results[k] for k in range(len(jobs))]
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """It ends at once on Ctrl-C, and when its parent does."""
    from multiprocessing import parent_process

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(2)

    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=follow, daemon=True).start()


def _judged(job: _Job, tick: Callable[[], object] = lambda: None) -> list[Finding]:
    try:
        read_term(job.log_base or "2")
    except Unreadable as error:
        raise DeriveError(f"cannot read the base of the logarithm: {error}") from None
    try:
        return list(findings(job.items, job.given, job.log_base, tick))
    except Exception as error:
        if not job.part:
            raise
        reason = str(error) if isinstance(error, DeriveError) else f"a fault in derive: {error!r}"
        return [_unchecked(Place(job.part), job.part.name, reason, Cause.FAILED)]
