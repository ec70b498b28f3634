"""Proving or refuting one claim, under its givens."""

from derive.verifying.claims import verify
from derive.verifying.verdicts import Status, Verdict

__all__ = ["Status", "Verdict", "verify"]
