"""Whole commands: a usual job beside the mere import of SymPy, and a large job beside that one.

No other program does these jobs whole, and a script that used SymPy could not beat its import.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.claims import long_identity
from benchmarks.documents import chapter
from benchmarks.forms import on_a_background
from benchmarks.timing import Row, process_time

CLAIM = r"\sum (u_k - \bar u)(v_k - \bar v) = \sum u_k v_k - n \bar u \bar v"
PROOFS = Path(__file__).parent.parent / "proofs"


class Job(NamedTuple):
    """`imports` is the multiple of SymPy's import that it may take. `large` is its large twin."""

    name: str
    words: Sequence[object]
    imports: float | None = None
    large: "Job | None" = None


def _polynomial(parameters: int) -> str:
    return rf"y = \sum_{{k=1}}^{{{parameters}}} a_k x^k"


def _uptake(path: Path, count: int) -> Path:
    """Rows near a Langmuir isotherm."""
    xs = (10 * k / count for k in range(1, count + 1))
    rows = (f"{x:.6g},{4 * x / (1 + x) + (k % 7 - 3) / 1000:.6g}\n" for k, x in enumerate(xs))
    path.write_text("c,Gamma\n" + "".join(rows))
    return path


def jobs(folder: Path) -> list[Job]:
    def to(suffix: str) -> list[object]:
        return ["-o", folder / f"a.{suffix}"]

    def notes(equations: int) -> list[object]:
        return ["verify", chapter(folder / f"{equations}.tex", equations, 2, "-")]

    def background(terms: int) -> list[object]:
        latex, known = on_a_background(terms)
        return ["linearise", latex.replace("#", "0"), *(f"--known={name}" for name in known)]

    identity = " = ".join(long_identity(80)[0])
    few, many = (_uptake(folder / f"{count}.csv", count) for count in (20, 200_000))
    variants = ["worksheet", "line", *to("tex"), "--variants"]
    return [
        Job("--help", ["--help"], 0.5),
        Job("models", ["models"]),
        Job("verify --claim", ["verify", "--claim", CLAIM], 3,
            Job("80 terms a side", ["verify", "--claim", identity])),
        Job("verify notes.tex", notes(20), large=Job("200 equations, not 20", notes(200))),
        Job("linearise langmuir", ["linearise", "langmuir"]),
        Job("linearise MODEL", background(3), large=Job("30 terms, not 3", background(30))),
        Job("worksheet line -o a.tex", ["worksheet", "line", *to("tex")], 3,
            Job("20 parameters", ["worksheet", _polynomial(20), *to("tex")])),
        Job("worksheet langmuir -o a.pdf", ["worksheet", "langmuir", *to("pdf")], 5),
        Job("worksheet langmuir --data", ["worksheet", "langmuir", "--data", few, *to("html")]),
        Job("worksheet line --variants 10", [*variants, 10], large=Job("100", [*variants, 100])),
        Job("fit langmuir", ["fit", "langmuir", few],
            large=Job("200,000 rows, not 20", ["fit", "langmuir", many])),
        Job("codegen cubic -o a.c", ["codegen", "cubic", *to("c")],
            large=Job("40 parameters", ["codegen", _polynomial(40), *to("c")])),
        Job("codegen langmuir -o a.py", ["codegen", "langmuir", *to("py")]),
        Job("build LESSON", ["build", PROOFS / "calculus_exercise.py", "-o", folder],
            large=Job("every lesson", ["build", PROOFS, "-o", folder])),
    ]  # fmt: skip


def rows() -> Iterator[Row]:
    derive = [sys.executable, "-m", "derive"]
    with TemporaryDirectory() as folder:
        for name, words, imports, large in jobs(Path(folder)):
            ours = process_time([*derive, *words], repeat=3)
            peer = process_time([sys.executable, "-c", "import sympy"], repeat=3)
            yield Row(f"`derive {name}`", ours, peer, "`import sympy`", imports and 1 / imports)
            if large:
                longer = process_time([*derive, *large.words], repeat=1)
                yield Row(f"the same with {large.name}", longer, ours, "the row above")
