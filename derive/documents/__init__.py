"""Verifying whole documents.

A document goes through `scanning`, `prose` and `walking`, which hands each of its claims to
`derive.verifying`.
"""

from derive.documents.checking import verify_files
from derive.documents.findings import Finding, Role
from derive.documents.report import Report

__all__ = ["Finding", "Report", "Role", "verify_files"]
