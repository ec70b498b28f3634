"""Proving or refuting one claim, under its givens."""

from derive.search import Cause
from derive.verifying.claims import glance, judge, verify, weigh
from derive.verifying.contexts import context_for
from derive.verifying.repairs import TELLING, Edit
from derive.verifying.verdicts import Status, Verdict

__all__ = [
    "TELLING",
    "Cause",
    "Edit",
    "Status",
    "Verdict",
    "context_for",
    "glance",
    "judge",
    "verify",
    "weigh",
]
