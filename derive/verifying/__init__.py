"""Proving or refuting one claim, under its givens."""

from derive.search import Cause
from derive.verifying.claims import judge, verify, weigh
from derive.verifying.verdicts import Status, Verdict

__all__ = ["Cause", "Status", "Verdict", "judge", "verify", "weigh"]
