"""A document's findings, one letter each."""

from derive.documents.judging import findings
from derive.documents.scanning import scan

LETTERS = {"definition": "D", "assumption": "A", "mention": "M", "skipped": "", "proved": "+",
           "refuted": "-", "undecided": "?", "unreadable": "!", "false on purpose": "F",
           "marked false, but proved": "T", "definition not read": "d",
           "assumption not read": "a"}  # fmt: skip


def found_in(text, folder, name="note.tex", given=(), log_base=None, table=None):
    (folder / name).write_text(text, encoding="utf-8")
    return findings(scan(folder / name).items, given, log_base, table=table)


def outcomes(text, folder, **options):
    links = (found for found in found_in(text, folder, **options) if not found.in_words)
    return "".join(LETTERS[link.outcome] for link in links)
