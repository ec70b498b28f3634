"""Proving or refuting claims, alone or where they stand in a document.

A document goes through these passes:

    tokens, macros, markdown   TeX's tokens with their places, whatever the format
    scanning                   words, formulas, tables and breaks
    tidying, chains            a formula's chains of relations
    sentences, cues            each chain with the words that lead to it
    descriptions, listings     assumptions in words, and data in tables
    walking, links, roles      definition, assumption or claim
    premises, optimum          what has been given so far
    threads, judging, claims   a verdict, under the givens that bear on the claim
"""

from derive.verifying.claims import verify
from derive.verifying.documents import verify_files
from derive.verifying.report import Finding, Report, Role
from derive.verifying.verdicts import Status, Verdict

__all__ = ["Finding", "Report", "Role", "Status", "Verdict", "verify", "verify_files"]
