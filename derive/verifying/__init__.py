"""Proving or refuting claims, alone or where they stand in a document.

`claims` judges one claim. A document goes through `scanning`, `prose` and `walking`, which hands
each of its claims to `claims`.
"""

from derive.verifying.claims import verify
from derive.verifying.documents import verify_files
from derive.verifying.report import Finding, Report, Role
from derive.verifying.verdicts import Status, Verdict

__all__ = ["Finding", "Report", "Role", "Status", "Verdict", "verify", "verify_files"]
