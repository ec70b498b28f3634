"""The data, the fitted curves and the residuals, as a figure."""

from collections.abc import Callable, Iterable
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from derive.errors import DeriveError
from derive.files import write
from derive.fitting.fits import Fit
from derive.fitting.groups import Groups
from derive.fitting.sample import Series
from derive.tables import Floats

FORMATS = ("png", "svg", "pdf")
MOST_GROUPS = 10  # as many as there are colours
POINTS = 20000  # more than this only make the file large


def draw(fit: Fit | Groups) -> Figure:
    """With several predictors there is no curve, so the fitted value is the horizontal axis."""
    model, sample = fit.model, fit.sample
    figure = Figure((6.4, 5.6), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    single = len(sample.predictors) == 1
    fits = {"": fit} if isinstance(fit, Fit) else dict(islice(fit.items(), MOST_GROUPS))
    if single and sample.predictors[0].spans_decades:
        _logarithmic(top.set_xscale, sample.x[0])
    raw = model.response == model.measured
    least = min(np.min([f.observed, f.observed - f.residuals]) for f in fits.values())
    if raw and least > 0 and sample.response.spans_decades:
        top.set_yscale("log")
    colours = [f"C{k}" for k in range(len(fits))]
    for (label, each), colour in zip(fits.items(), colours, strict=True):
        _draw_rows(each, top, bottom, colour if label else "black", "" if label else "data")
    # The limits take in the curves only at the rows, or a pole would flatten the data.
    limits = top.get_ylim()
    for (label, each), colour in zip(fits.items(), colours, strict=True):
        _draw_curves(each, top, colour, label)
    top.set_ylim(limits)
    # Matplotlib would read a group's label as mathematics, and hide one that starts with `_`.
    for text in top.legend(frameon=False, fontsize="small").get_texts():
        text.set_parse_math(False)
    bottom.axhline(0, linewidth=1, color="grey")

    doubt = "\nSee the warnings in the report" * bool(fit.warnings)
    some = (
        f"\nThe first {len(fits)} groups"
        if isinstance(fit, Groups) and len(fit) > len(fits)
        else ""
    )
    top.set_title(f"{model}{some}{doubt}", parse_math=False, wrap=True)
    top.set_ylabel(_label(sample.response) if raw else str(model.response), parse_math=False)
    bottom.set_xlabel(_label(sample.predictors[0]) if single else "fitted value", parse_math=False)
    bottom.set_ylabel("residual")
    return figure


def _logarithmic(set_scale: Callable[..., None], values: Floats) -> None:
    """A dose of 0 keeps a place, on a short linear stretch."""
    if values.min() > 0:
        set_scale("log")
    else:
        set_scale(
            "symlog", linthresh=10 ** np.floor(np.log10(values[values > 0].min())), linscale=0.7
        )


def _across(fit: Fit) -> Floats:
    return fit.sample.x[0] if len(fit.sample.x) == 1 else fit.predict(*fit.sample.x)


def _draw_rows(fit: Fit, top: Axes, bottom: Axes, colour: str, label: str) -> None:
    sample, across = fit.sample, _across(fit)
    shown = np.random.default_rng(0).permutation(len(across))[:POINTS]
    dots: dict[str, Any] = {"color": colour, "markersize": 4 if len(shown) < 200 else 1.5}
    top.plot(across[shown], fit.observed[shown], "o", label=label, zorder=4, **dots)
    bottom.plot(across[shown], fit.residuals[shown], "o", **dots)
    if sample.weights is not None and len(shown) < 200:
        scale = 1 if fit.form else fit.minimum.deviation
        errors = (
            scale * sample.weights**-0.5,
            None if sample.sigma_x is None else scale * sample.sigma_x,
        )
        top.errorbar(across, fit.observed, *errors, fmt="none", color="grey", lw=0.8)
    top.update_datalim(np.column_stack([across, fit.observed - fit.residuals])[shown])
    marks: dict[str, Any] = {"color": "C3" if label else colour, "markersize": 4, "zorder": 5}
    for k, each in enumerate(fit.predictions if len(sample.x) == 1 else ()):
        reach = [[each.y - each.prediction[0]], [each.prediction[1] - each.y]]
        top.errorbar(
            each.x, each.y, reach, fmt="s", label="predicted" * bool(label and not k), **marks
        )
    if unknowns := [unknown.x for unknown in fit.inversions if not unknown.problem]:
        top.plot(unknowns, fit.predict(unknowns), "D", label="unknowns" * bool(label), **marks)


def _draw_curves(fit: Fit, top: Axes, colour: str, label: str) -> None:
    single = len(fit.sample.x) == 1
    asked = [p.x for p in fit.predictions] + [u.x for u in fit.inversions] if single else []
    scale, reach = top.xaxis.get_transform(), np.append(_across(fit), asked)
    low, high = scale.transform([np.nanmin(reach), np.nanmax(reach)])
    grid = scale.inverted().transform(np.linspace(low, high, 1000))
    name = fit.form.title or f"form {fit.form.name}" if fit.form else "least squares"
    curve = fit.predict(grid) if single else grid
    top.plot(grid, curve, color=colour, lw=1.8, label=f" {label}" if label else name, zorder=3)
    if single and not fit.form:
        bands, level = fit.prediction(grid), f"{100 * fit.asked.confidence:.10g}%"
        shade: dict[str, Any] = {"color": colour, "linewidth": 0}
        names = ["", ""] if label else [f"{level} for the curve", f"{level} for a new reading"]
        top.fill_between(grid, *bands.confidence, alpha=0.25, label=names[0], **shade)
        if not label:
            top.fill_between(grid, *bands.prediction, alpha=0.1, label=names[1], **shade)
    for k, form in enumerate(fit.forms if single and not label else (), 1):
        if not form.problem:
            top.plot(grid, form.predict(grid), "--", color=f"C{k}", lw=1, label=form.title)


def save_plot(fit: Fit | Groups, path: Path, inputs: Iterable[Path] = ()) -> None:
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise DeriveError(f"{path}: a plot's name ends in .png, .svg or .pdf")
    picture = BytesIO()
    draw(fit).savefig(picture, format=kind, dpi=150)
    write(path, picture.getvalue(), inputs)


def _label(series: Series) -> str:
    """The name and the unit that was fitted, if the font can draw them."""
    drawn = get_font(findfont(FontProperties())).get_charmap()
    legible = series.name and all(ord(character) in drawn for character in series.header)
    if not legible:
        return series.symbol
    return f"{series.name} ({series.unit})" if series.unit else series.name
