"""A fit as text, as HTML for a notebook, and as JSON."""

from __future__ import annotations

from html import escape
from math import floor, isfinite, log10
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.fitting.fits import Fit

Cells = list[list[str]]


def as_text(fit: Fit) -> str:
    heading = ": ".join(filter(None, [fit.model.title, str(fit.model)]))
    parts = [[heading, *_data(fit)], _warnings(fit), _aligned(_estimates(fit)), _quality(fit)]
    if fit.forms:
        parts += [_aligned(_comparison(fit)), _form_notes(fit)]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def as_markdown(fit: Fit) -> str:
    """The model as mathematics, above HTML in which every header stays text."""

    def paragraph(lines: list[str], tag: str = "span") -> str:
        return f"<p><{tag}>{'<br>'.join(map(_inert, lines))}</{tag}></p>" if lines else ""

    def table(rows: Cells) -> str:
        tags = ["th"] + ["td"] * len(rows)
        lines = (
            "".join(f"<{tag}>{_inert(cell)}</{tag}>" for cell in row)
            for tag, row in zip(tags, rows, strict=False)
        )
        return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"

    parts = [fit.model._repr_latex_(), paragraph(_data(fit)), paragraph(_warnings(fit), "strong")]
    parts += [table(_estimates(fit)), paragraph(_quality(fit))]
    if fit.forms:
        parts += [table(_comparison(fit)), paragraph(_form_notes(fit))]
    return "\n\n".join(filter(None, parts))


def as_json(fit: Fit) -> dict[str, Any]:
    """What is undefined is null."""
    sample = fit.sample
    series = (*sample.predictors, sample.response)
    forms = [
        {
            "name": form.form.name,
            "x": str(form.form.x),
            "y": str(form.form.y),
            "slope": form.slope,
            "intercept": form.intercept,
            "parameters": None if form.problem else form.parameters,
            "rss": form.rss,
            "problem": form.outcome.reason or None,
        }
        for form in fit.forms
    ]
    report = {
        "model": str(fit.model),
        "form": fit.form.name if fit.form else None,
        "source": sample.source,
        "columns": {s.symbol: {"header": s.header, "unit": s.unit} for s in series},
        "rows": len(sample.rows),
        "weighted": sample.weights is not None,
        "parameters": fit.parameters,
        "standard_errors": fit.standard_errors,
        "covariance": fit.covariance.tolist(),
        "rss": fit.rss,
        "r_squared": fit.r_squared,
        "centred": fit.centred,
        "forms": forms,
        "notes": fit.notes,
        "warnings": fit.warnings,
    }
    return {key: _nulled(value) for key, value in report.items()}


def _data(fit: Fit) -> list[str]:
    sample = fit.sample
    series = (*sample.predictors, sample.response)
    renamed = ", ".join(
        f'{s.symbol} is "{s.header}"' if s.name else f"{s.symbol} is {s.header}"
        for s in series
        if s.header != s.symbol
    )
    extent = f"{len(sample.rows)} rows ({sample.rows[0]}-{sample.rows[-1]}) of {sample.source}"
    return [": ".join(filter(None, [extent, renamed])), *fit.notes]


def _warnings(fit: Fit) -> list[str]:
    return [f"Warning: {warning}" for warning in fit.warnings]


def _estimates(fit: Fit) -> Cells:
    rows = [["parameter", "estimate", "standard error"]]
    for name, value in fit.parameters.items():
        error = fit.standard_errors[name]
        # Enough digits to reach those of the error.
        ratio = abs(value / error) if error > 0 else 1e7
        rows.append(
            [name, _number(value, 3 + floor(log10(min(max(ratio, 1e3), 1e12)))), _number(error, 4)]
        )
    return rows


def _quality(fit: Fit) -> list[str]:
    kind = "Residual" if fit.sample.weights is None else "Weighted residual"
    freedom = len(fit.sample.rows) - len(fit.parameters)
    shortfall = 1 - fit.r_squared
    digits = min(2 - floor(log10(shortfall)), 12) if 0 < shortfall < 1e-4 else 6
    return [
        f"{kind} sum of squares {_number(fit.rss)}, "
        f"on {freedom} degree{'s' * (freedom != 1)} of freedom",
        f"R² {_number(fit.r_squared, digits)} ({'centred' if fit.centred else 'not centred'})",
    ]


def _comparison(fit: Fit) -> Cells:
    rows = [["method", *fit.parameters, "residual sum"]]
    rows.append(["least squares", *map(_number, (*fit.parameters.values(), fit.rss))])
    for each in (each for each in fit.forms if not each.problem):
        numbers = map(_number, (*each.parameters.values(), each.rss))
        rows.append([f"{each.title}: {each.form.y} against {each.form.x}", *numbers])
    return rows if len(rows) > 2 else []


def _form_notes(fit: Fit) -> list[str]:
    notes = [
        f"{each.title}{' cannot be used' * bool(each.problem)}: {each.outcome.reason}."
        for each in fit.forms
        if each.outcome.reason
    ]
    if not all(each.problem for each in fit.forms):
        notes.insert(0, f"Each residual sum is that of {fit.model.response}, in its own units.")
    return notes


def _aligned(rows: Cells) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def _number(value: float, digits: int = 6) -> str:
    return f"{value + 0:.{digits}g}" if value == value else "undefined"


def _inert(text: str) -> str:
    """A notebook reads mathematics even inside HTML."""
    return escape(text).replace("\\", "<span>&#92;</span>").replace("$", "<span>&#36;</span>")


def _nulled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nulled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_nulled(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value
