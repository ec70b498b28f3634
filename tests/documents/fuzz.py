"""Fuzz the scanner: `python tests/documents/fuzz.py -max_total_time=60 -timeout=10`, with atheris.

An input is a stretch of one of the notes, with pieces of markup put into it. Any exception but
`DeriveError` is a fault. One input in sixteen goes on to be verified, which is far slower.
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

NOTES = [note.read_text(encoding="utf-8") for note in sorted(Path(__file__).parent.glob("notes/*"))]
PIECES = r"""
    $ $$ \( \) \[ \] { } [ ] ( ) & \\ % # #1 ## _ ^ ~ ` ``` | |-| > * - : := =: = < , . ; \quad
    \begin \end {align} {array} {cases} {tabular} {proof} {theorem} {verbatim} {document} \item
    \newcommand \def \let \newenvironment \DeclareMathOperator \NewDocumentCommand \a \b [1] \input
    \text \intertext \overset \boxed \left \right \label \section \verb \iffalse \fi \SI \implies
    <!-- --> derive: assume false skip given forget ::: {{< >}} (1,2) let where if zero i=1,\dots,n
""".split()  # noqa: SIM905
PIECES += [" ", "\n", "\n\n", "\r", "\0", "    "]


def scan(data, folder):
    from derive import DeriveError, verify_files
    from derive.documents import scanning

    kind, note, start, *edits = data.ljust(3, b"\0")
    text = NOTES[note % len(NOTES)][4 * start :][:400]
    for at, piece in zip(edits[::2], edits[1::2], strict=False):
        cut = at * len(text) // 255
        text = text[:cut] + PIECES[piece % len(PIECES)] + text[cut + (piece >= 128) :]
    path = folder / ("note.md" if kind % 2 else "note.tex")
    path.write_text(text, encoding="utf-8")
    with suppress(DeriveError):
        if kind < 16:
            verify_files(path).text(steps=True)
        else:
            scanning.scan(path)


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["derive.documents"]):
        import derive.documents.scanning  # noqa: F401

    with TemporaryDirectory() as folder:
        # Left to itself, libFuzzer takes minutes to make inputs long enough to hold an edit.
        options = [*sys.argv, "-len_control=0", "-max_len=40"]
        atheris.Setup(options, lambda data: scan(data, Path(folder)))
        atheris.Fuzz()
