"""The data, the fitted curves and the residuals, as a figure."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from derive.errors import DeriveError
from derive.files import write
from derive.fitting.fits import Fit
from derive.fitting.sample import Series

FORMATS = ("png", "svg", "pdf")
POINTS = 20000  # more than this only make the file large


def draw(fit: Fit) -> Figure:
    """With several predictors there is no curve, so the fitted value is the horizontal axis."""
    model, sample = fit.model, fit.sample
    figure = Figure((6.4, 5.6), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    single = len(sample.predictors) == 1
    across = sample.x[0] if single else fit.predict(*sample.x)
    shown = np.random.default_rng(0).permutation(len(across))[:POINTS]
    dots = {"color": "black", "markersize": 4 if len(shown) < 200 else 1.5}
    top.plot(across[shown], fit.observed[shown], "o", label="data", **dots)
    if sample.weights is not None and len(shown) < 200:
        top.errorbar(across, fit.observed, sample.weights**-0.5, fmt="none", color="grey", lw=0.8)
    # The limits take in the curve only at the rows, or a pole would flatten the data.
    top.update_datalim(np.column_stack([across, fit.observed - fit.residuals])[shown])
    limits = top.get_ylim()
    grid = np.linspace(across.min(), across.max(), 1000)
    name = fit.form.title or f"form {fit.form.name}" if fit.form else "least squares"
    top.plot(grid, fit.predict(grid) if single else grid, linewidth=1.8, label=name, zorder=3)
    for form in fit.forms if single else ():
        if not form.problem:
            top.plot(grid, form.predict(grid), "--", linewidth=1, label=form.title)
    top.set_ylim(limits)
    top.legend(frameon=False)
    bottom.axhline(0, linewidth=1)
    bottom.plot(across[shown], fit.residuals[shown], "o", **dots)

    doubt = "\nNot a good fit: see the warnings in the report" * bool(fit.warnings)
    raw = model.response == model.measured
    top.set_title(f"{model}{doubt}", parse_math=False, wrap=True)
    top.set_ylabel(_label(sample.response) if raw else str(model.response), parse_math=False)
    bottom.set_xlabel(_label(sample.predictors[0]) if single else "fitted value", parse_math=False)
    bottom.set_ylabel("residual")
    return figure


def save_plot(fit: Fit, path: Path, inputs: Iterable[Path] = ()) -> None:
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise DeriveError(f"{path}: a plot's name ends in .png, .svg or .pdf")
    picture = BytesIO()
    draw(fit).savefig(picture, format=kind, dpi=150)
    write(path, picture.getvalue(), inputs)


def _label(series: Series) -> str:
    """The header, if there is one that the font can draw."""
    drawn = get_font(findfont(FontProperties())).get_charmap()
    legible = series.name and all(ord(character) in drawn for character in series.header)
    return series.header if legible else series.symbol
