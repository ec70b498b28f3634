"""`derive.verify_files` on chapters of growing length.

No other tool checks a document. The yardstick is the same work on a chapter a tenth as long.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import derive
from benchmarks.timing import Row, best_time

# Ten equations. Each section has its own names and numbers, and all share the data.
SECTION = r"""
\section{Fit @}
Assume $c_{@} > 0$ and minimise
\[ Q_{@}(a_{@}, b_{@}) = \sum_{i=1}^n (y_i - a_{@} - @ b_{@} x_i)^2 + c_{@} b_{@}^2. \]
Let $T_{@} = @ \sum_{i=1}^n (x_i - \bar x)^2$, so that $T_{@} + c_{@} > 0$. Differentiating,
\begin{align}
\frac{\partial Q_{@}}{\partial a_{@}} &= -2 \sum_{i=1}^n (y_i - a_{@} - @ b_{@} x_i) \\
  &= -2 n (\bar y - a_{@} - @ b_{@} \bar x) \\
\frac{\partial Q_{@}}{\partial b_{@}}
  &= 2 c_{@} b_{@} - 2 \cdot @ \sum_{i=1}^n x_i (y_i - a_{@} - @ b_{@} x_i).
\end{align}
Setting both to zero gives $a_{@} = \bar y - @ b_{@} \bar x$ and
\begin{align}
b_{@} (@ T_{@} + c_{@}) &= @ \sum_{i=1}^n x_i (y_i - \bar y) \\
  &= @ \sum_{i=1}^n x_i y_i SIGN @ n \bar x \bar y.
\end{align}
"""


def chapter(path: Path, equations: int, first: int, sign: str) -> Path:
    sections = (SECTION.replace("@", str(first + k)) for k in range(equations // 10))
    path.write_text("".join(sections).replace("SIGN", sign), encoding="utf-8")
    return path


def check(path: Path, status: int) -> None:
    report = derive.verify_files(path)
    assert report.exit_status == status, report.summary()


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path, first = Path(folder) / "chapter.tex", 2
        for kind, sign, status in (("sound", "-", 0), ("a slip in each section", "+", 1)):
            times = []
            for equations in (10, 50, 500):  # the first pays for the imports
                job = partial(check, chapter(path, equations, first, sign), status)
                times.append(best_time(job, repeat=1))
                first += equations  # so that no cache has met these formulas
            yield Row(f"500 equations, {kind}", times[2], times[1], "50 equations", 1 / 12)
