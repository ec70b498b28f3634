"""Whole commands, beside the time that it takes just to import SymPy."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, process_time

CLAIM = r"\sum (u_k - \bar u)(v_k - \bar v) = \sum u_k v_k - n \bar u \bar v"


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        commands = [  # each with the multiple of the import that it may take
            (["--help"], 0.5),
            (["verify", "--claim", CLAIM], 3),
            (["worksheet", "line", "-o", Path(folder, "a.tex")], 3),
            (["worksheet", "langmuir", "-o", Path(folder, "a.pdf")], 5),
            (["linearise", "langmuir"], None),
            (["codegen", "cubic", "-o", Path(folder, "a.c")], None),
            (["codegen", "langmuir", "-o", Path(folder, "a.py")], None),
        ]
        for words, multiple in commands:
            ours = process_time([sys.executable, "-m", "derive", *words])
            peer = process_time([sys.executable, "-c", "import sympy"])
            shown = " ".join(getattr(word, "name", word) for word in words if word != CLAIM)
            yield Row(f"`derive {shown}`", ours, peer, "`import sympy`", multiple and 1 / multiple)
