"""The findings that a project already knows of, kept by their formula and not by their line."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from derive import files
from derive.documents.findings import Finding
from derive.documents.reporting.groups import Level, level_of
from derive.errors import DeriveError

FORMAT, VERSION = "derive baseline", 1
MAX_BYTES = 50 * 10**6


class Entry(NamedTuple):
    file: str  # from the baseline's own folder
    latex: str
    level: Level


def known(path: Path, findings: list[Finding], sources: list[Path]) -> set[int]:
    """Which findings are no worse than an entry. Each entry answers for one of them.

    A formula may have moved to another file, if its old one is gone or was checked as well.
    """
    checked = {_name(source, path) for source in sources}
    waiting: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(_read(path), key=lambda entry: entry.level):
        if not _is_elsewhere(entry, checked, path):
            waiting["".join(entry.latex.split())].append(entry)
    found: set[int] = set()
    for moved in (False, True):
        for k, now in _entries(findings, path).items():
            alike = waiting["".join(now.latex.split())]
            fits = (
                old for old in alike if old.level >= now.level and (moved or old.file == now.file)
            )
            if k not in found and (old := next(fits, None)):
                alike.remove(old)
                found.add(k)
    return found


def write(path: Path, findings: list[Finding], sources: list[Path]) -> None:
    checked = {_name(source, path) for source in sources}
    before = _read(path) if os.path.isfile(path) and path.stat().st_size else []
    kept = [entry for entry in before if _is_elsewhere(entry, checked, path)]
    entries = sorted([*kept, *_entries(findings, path).values()])
    rows = [entry._asdict() | {"level": entry.level.name.lower()} for entry in entries]
    content = {"format": FORMAT, "version": VERSION, "findings": rows}
    files.write(path, json.dumps(content, indent=1) + "\n", sources)


def _name(file: Path, baseline: Path) -> str:
    return Path(os.path.relpath(file, baseline.parent)).as_posix()


def _is_elsewhere(entry: Entry, checked: set[str], path: Path) -> bool:
    return entry.file not in checked and os.path.exists(path.parent / entry.file)


def _entries(findings: list[Finding], path: Path) -> dict[int, Entry]:
    return {
        k: Entry(_name(finding.place.file, path), finding.latex, level)
        for k, finding in enumerate(findings)
        if (level := level_of(finding))
    }


def _read(path: Path) -> list[Entry]:
    try:
        content = json.loads(files.read_text(path, MAX_BYTES))
        if content["format"] != FORMAT:
            raise ValueError
        if content["version"] != VERSION:
            raise DeriveError(
                f"{path}: this baseline has format version {content['version']!r:.20}, and this "
                f"derive reads version {VERSION}; upgrade derive"
            )
        rows = content["findings"]
        return [Entry(str(r["file"]), str(r["latex"]), Level[r["level"].upper()]) for r in rows]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DeriveError(f"{path}: not a baseline, as --write-baseline makes them") from None
