"""Findings for other programs: GitHub's workflow commands, and SARIF 2.1.0."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from derive.documents.findings import Finding
from derive.documents.reporting.groups import Kind, Level, grouped
from derive.documents.reporting.text import details, printable, quoted

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_COMMANDS = {Level.WRONG: "error", Level.DOUBTFUL: "warning", Level.UNCHECKED: "notice"}
_LEVELS = _COMMANDS | {Level.UNCHECKED: "note"}


def annotations(findings: list[Finding]) -> Iterator[str]:
    """GitHub shows only the first few of each level, so the worst come first."""
    for kind, group in grouped(findings):
        for finding in group:
            fields = {"file": _name(finding), "line": _line(finding), "title": kind.title}
            where = ",".join(f"{key}={_escaped(str(v), ':,')}" for key, v in fields.items() if v)
            yield f"::{_COMMANDS[kind.level]} {where}::{_escaped(_message(finding, kind))}"


def sarif(findings: list[Finding]) -> dict[str, Any]:
    from importlib.metadata import version

    groups, seen = grouped(findings), Counter[str]()
    results = [_result(finding, kind, seen) for kind, group in groups for finding in group]
    rules = [
        {
            "id": _rule(kind),
            "shortDescription": {"text": kind.title},
            "help": {"text": kind.remedy},
            "defaultConfiguration": {"level": _LEVELS[kind.level]},
        }
        for kind, _ in groups
    ]
    driver = {"name": "derive", "version": version("derive-least-squares"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, kind: Kind, seen: Counter[str]) -> dict[str, Any]:
    formula = sha256("".join([_name(finding), *finding.latex.split()]).encode(errors="replace"))
    seen[digest := formula.hexdigest()[:16]] += 1
    place = {"artifactLocation": {"uri": quote(os.fsencode(_name(finding)))}}
    region = {"region": {"startLine": _line(finding) or 1}}
    # A message's braces are placeholders and its square brackets links, unless they are escaped.
    message = re.sub(r"[{}]", r"\g<0>\g<0>", _message(finding, kind)).replace("](", "] (")
    return {
        "ruleId": _rule(kind),
        "level": _LEVELS[kind.level],
        "message": {"text": message},
        "locations": [{"physicalLocation": place | region}],
        "partialFingerprints": {"formula/v1": f"{digest}:{seen[digest]}"},
    }


def _rule(kind: Kind) -> str:
    return re.sub(r"\W+", "-", kind.name)


def _name(finding: Finding) -> str:
    """From the root of the repository, if there is one round the working folder."""
    folders = Path.cwd(), *Path.cwd().parents
    root = next((folder for folder in folders if os.path.exists(folder / ".git")), Path())
    return Path(os.path.relpath(finding.place.file, root)).as_posix()


def _line(finding: Finding) -> int | None:
    """A notebook's cell and a Word file's paragraph are no lines of the file."""
    place = finding.place
    return None if place.cell or place.file.suffix.lower() == ".docx" else place.line


def _message(finding: Finding, kind: Kind) -> str:
    where = [] if _line(finding) else [str(finding.place)]
    return printable("\n".join([*where, quoted(finding), *details(finding), kind.remedy]))


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)
