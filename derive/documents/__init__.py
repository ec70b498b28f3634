"""Verifying whole documents.

A document goes through `scanning`, `prose` and `judging`, which hands each of its claims to
`derive.verifying`, and then to `reporting`. `checking` runs them, on the files that `books` finds
and under a project's `settings`.
"""

from derive.documents.checking import verify_files
from derive.documents.findings import Finding, Role
from derive.documents.reporting.report import Report

__all__ = ["Finding", "Report", "Role", "verify_files"]
