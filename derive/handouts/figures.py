"""Figures that lessons and worked examples share, as data."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derive.errors import DeriveError
from derive.fitting import Sample, load
from derive.fitting.arrays import evaluate
from derive.fitting.fits import fit_sample
from derive.formulas import as_latex
from derive.handouts.document import Figure, Inline, Plot, Point, Prose, Series
from derive.leastsq.model import Model
from derive.leastsq.units import in_print, unit_of
from derive.reading import read_term
from derive.terms import Sym, Term, symbol

Predict = Callable[..., Any]

MOST_POINTS = 400  # in one plot: more cannot be told apart on paper
_FEW = 60  # points, whose residuals can be drawn without hiding them
_CURVE = 81


def pairs(x: ArrayLike, y: ArrayLike) -> list[Point]:
    """The finite points, thinned evenly if there are too many."""
    points = np.column_stack(np.broadcast_arrays(x, y))
    points = points[np.isfinite(points).all(axis=1)]
    return [(a, b) for a, b in points[:: max(1, -(-len(points) // MOST_POINTS))].tolist()]


def curve(predict: Predict, across: ArrayLike, name: Prose = "") -> Series:
    """The graph over the range of some values."""
    grid = np.linspace(np.min(across), np.max(across), _CURVE)
    return Series("line", pairs(grid, predict(grid)), name)


def axis(term: Term, sample: Sample) -> Prose:
    """A term with its unit, and with the name of its column if it is one."""
    columns = {series.symbol: series for series in (*sample.predictors, sample.response)}
    units = {s: columns[s.name].unit for s in term.free if s.name in columns}
    name = meaning(term, columns[term.name].name) if isinstance(term, Sym) and units else ""
    return *(name, ", ") * bool(name), *with_unit(term, unit_of(term, dict(units.items())))


def meaning(symbol: Sym, header: str) -> str:
    """The header of a symbol's column, unless it only spells the symbol."""
    return "" if header.strip("[]") in (str(symbol).strip("[]"), symbol.name) else header


def with_unit(name: Inline, unit: str | None) -> tuple[Inline, ...]:
    return (name, f" ({in_print(unit)})") if unit else (name,)


def padded(*values: ArrayLike) -> tuple[float, float] | None:
    """A range that shows these values, so that a curve with a pole cannot flatten them."""
    low, high = (float(end(np.concatenate(values))) for end in (np.nanmin, np.nanmax))
    return (low - (high - low) / 10, high + (high - low) / 10) if low < high else None


def fit_plots(model: Model, sample: Sample, predict: Predict) -> list[Plot]:
    """The fit, and its residuals. With several predictors, both are against the fitted value."""
    measured, fitted = evaluate(model.valued(model.response), sample.columns), predict(*sample.x)
    single = len(sample.x) == 1
    across = sample.x[0] if single else fitted
    x_label = axis(model.predictors[0], sample) if single else "fitted value"
    points = pairs(across, measured)
    ends = [p for pair in zip(points, pairs(across, fitted), strict=False) for p in pair]
    line = curve(predict if single else np.asarray, across)
    residuals = measured - fitted
    residuals[abs(residuals) < 1e-13 * np.max(abs(measured))] = 0  # rounding is no residual
    zero = Series("contour", pairs([np.min(across), np.max(across)], 0.0))
    marks = [*[Series("segments", ends)] * (len(points) <= _FEW), line, Series("points", points)]
    unit = sample.response.unit if model.response == model.measured else ""
    return [
        Plot(x_label, axis(model.response, sample), marks, y_range=padded(measured, fitted)),
        Plot(
            x_label, with_unit("residual", unit), [zero, Series("points", pairs(across, residuals))]
        ),
    ]


def of_fit(model: Model, sample: Sample, kind: str, caption: Prose = "", label: str = "") -> Figure:
    """`residuals` as segments, the `fit` beside its residuals, or the error's `surface`."""
    if kind == "surface":
        return Figure([_contours(model, sample)], caption, label)
    plots = fit_plots(model, sample, fit_sample(model, sample).predict)
    return Figure(plots if kind == "fit" else plots[:1], caption, label)


def residual_figure(model: str | Model, data: Any, caption: Prose = "", label: str = "") -> Figure:
    """The data, the least-squares fit, and a segment for each residual."""
    return of_fit(*load(model, data), "residuals", caption, label)


def error_surface(model: str | Model, data: Any, caption: Prose = "", label: str = "") -> Figure:
    """Contours of the sum of squared residuals round its minimum, for two parameters."""
    return of_fit(*load(model, data), "surface", caption, label)


def _contours(model: Model, sample: Sample) -> Plot:
    from contourpy import contour_generator

    if len(model.parameters) != 2:
        raise DeriveError(f"{model}: an error surface needs exactly two parameters")
    fit = fit_sample(model, sample)
    best = list(fit.parameters.values())
    # Enough for the contour at five times the least error to close, where the bowl is quadratic.
    spread = np.sqrt(np.diag(fit.covariance) * 4.6 * (len(fit.observed) - 2))
    if not (spread > 0).all():
        raise DeriveError(f"{sample.source}: an error surface needs data that the fit misses")
    across, up = (centre + np.linspace(-s, s, 61) for centre, s in zip(best, spread, strict=True))
    trial = dict(zip(fit.parameters, (across[None, :, None], up[:, None, None]), strict=True))
    predicted = evaluate(model.valued(model.formula), sample.columns | trial)
    contours = contour_generator(across, up, ((fit.observed - predicted) ** 2).sum(axis=-1))
    lines: list[Any] = [c for k in range(1, 6) for c in contours.lines(fit.rss * (1 + 0.16 * k**2))]
    series = [Series("contour", pairs(*line.T)) for line in lines]
    minimum = Series("points", [(best[0], best[1])])
    return Plot(model.parameters[:1], model.parameters[1:], [*series, minimum])


def curves(
    formulas: Mapping[Prose, str | Term],
    variable: str,
    interval: tuple[float, float],
    y_range: tuple[float, float] | None = None,
    caption: Prose = "",
    label: str = "",
) -> Figure:
    """Graphs of formulas in one variable, each under its name."""
    series = []
    for name, formula in formulas.items():
        term = formula if isinstance(formula, Term) else read_term(as_latex(formula))
        if others := {s.name for s in term.free} - {variable}:
            raise DeriveError(f"{term}: only {variable} can vary in a graph, and not {min(others)}")
        series.append(curve(lambda x, term=term: evaluate(term, {variable: x}), interval, name))
    return Figure([Plot((symbol(variable),), "", series, y_range=y_range)], caption, label)
