"""Making handouts: each format, a PDF beside pdflatex, and growth with the size of the job."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import derive
from benchmarks.timing import Row, best_time, process_time
from derive.handouts.handout import FORMATS


def _data(count: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, count).round(2)
    return {"x": x, "y": (3 * x + 1 + random.normal(size=count)).round(2)}


def rows() -> Iterator[Row]:
    sheet = derive.worksheet("line", _data(8))
    for suffix in FORMATS:
        yield Row(f"line with an example, as {suffix}", best_time(partial(sheet.render, suffix), 3))
    if shutil.which("pdflatex"):
        with TemporaryDirectory() as folder:
            sheet.save(source := Path(folder, "sheet.tex"))
            once = process_time(["pdflatex", "-output-directory", folder, source], 3)
        ours = best_time(partial(sheet.render, ".pdf"), 3)
        yield Row("the same handout as PDF", ours, 2 * once, "pdflatex, twice for references", 2)
    for count in (1000, 10_000):
        job = partial(derive.worksheet, "line", _data(count))
        yield Row(f"worked example, {count} rows", best_time(job, 2))
    for count in (2, 20):
        model = "y = b_0" + "".join(f" + b_{{{k}}} x_{{{k}}}" for k in range(1, count + 1))
        yield Row(f"worksheet, {count} predictors", best_time(partial(derive.worksheet, model), 1))
    for count in (30, 300):
        job = partial(derive.worksheet, "line", variants=count)
        yield Row(f"{count} variants and their key, not yet drawn", best_time(job, 2))
