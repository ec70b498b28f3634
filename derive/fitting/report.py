"""A fit as text, as HTML for a notebook, and as JSON."""

from __future__ import annotations

from dataclasses import asdict
from html import escape
from math import isfinite
from typing import TYPE_CHECKING, Any

from derive.fitting import sections
from derive.fitting.curves import curve_of
from derive.fitting.sections import Cells, Section

if TYPE_CHECKING:
    from derive.fitting.fits import Fit
    from derive.fitting.groups import Groups


def as_text(fit: Fit) -> str:
    return _text(
        [
            [sections.heading(fit.model), *sections.data(fit.sample), *fit.notes],
            *sections.results(fit),
        ]
    )


def groups_as_text(groups: Groups) -> str:
    sample = groups.sample
    shared = [f"The groups share {', '.join(groups.shared)}."] * bool(groups.shared)
    parts: list[Section] = [
        [sections.heading(groups.model), *sections.data(sample), *sample.notes, *shared]
    ]
    if groups.is_long:
        return _text([*parts, sections.warnings(groups.warnings), sections.overview(groups)])
    parts.append(sections.warnings(groups.warnings[: len(sample.warnings) + len(groups.problems)]))
    for label, fit in groups.items():
        parts += [
            [f"Group {label}: {len(fit.sample.rows)} rows", *fit.notes],
            *sections.results(fit),
        ]
    return _text(parts)


def _text(parts: list[Section]) -> str:
    lines = (_aligned(part) if isinstance(part, Cells) else part for part in parts if part)
    return "\n\n".join(map("\n".join, lines))


def _aligned(table: Cells) -> list[str]:
    first, *rest = (max(map(len, column)) for column in zip(*table.rows, strict=True))
    line = "   ".join([f"%-{first}s", *(f"%{width}s" for width in rest)])
    return [(line % tuple(row)).rstrip() for row in table.rows]


def as_markdown(fit: Fit) -> str:
    """The model as mathematics, above HTML in which every header stays text."""
    parts = [[*sections.data(fit.sample), *fit.notes], *sections.results(fit)]
    return "\n\n".join([fit.model._repr_latex_(), *(_html(part) for part in parts if part)])


def _html(part: Section) -> str:
    if not isinstance(part, Cells):
        tag = "strong" if part[0].startswith("Warning") else "span"
        return f"<p><{tag}>{'<br>'.join(map(_inert, part))}</{tag}></p>"
    tags = ["th"] + ["td"] * len(part.rows)
    lines = (
        "".join(f"<{tag}>{_inert(cell)}</{tag}>" for cell in row)
        for tag, row in zip(tags, part.rows, strict=False)
    )
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _inert(text: str) -> str:
    """A notebook reads mathematics even inside HTML."""
    return escape(text).replace("\\", "<span>&#92;</span>").replace("$", "<span>&#36;</span>")


def as_json(fit: Fit) -> dict[str, Any]:
    """What is undefined is null, and so is the open end of an interval."""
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
        "model": curve_of(fit.model).text,
        "form": fit.form.name if fit.form else None,
        "source": sample.source,
        "columns": {s.symbol: {"header": s.header, "unit": s.unit} for s in series},
        "rows": len(sample.rows),
        "weighted": sample.weights is not None,
        "parameters": fit.parameters,
        "standard_errors": fit.standard_errors,
        "units": fit.units,
        "confidence": fit.asked.confidence,
        "intervals": fit.intervals,
        "covariance": fit.covariance.tolist(),
        "rss": fit.rss,
        "degrees_of_freedom": fit.degrees_of_freedom,
        "chi_square": fit.chi_square,
        "chi_square_probability": fit.chi_square_probability,
        "r_squared": fit.r_squared,
        "centred": fit.centred,
        "predictions": [each._asdict() for each in fit.predictions],
        "inversions": [each._asdict() for each in fit.inversions],
        "derived": [each._asdict() for each in fit.quantities],
        "comparison": [asdict(each) for each in fit.rivals],
        "forms": forms,
        "notes": fit.notes,
        "flags": fit.flags,
        "warnings": fit.warnings,
    }
    return {key: _nulled(value) for key, value in report.items()}


def groups_as_json(groups: Groups) -> dict[str, Any]:
    return {
        "model": str(groups.model),
        "source": groups.sample.source,
        "shared": [*groups.shared],
        "groups": {label: as_json(fit) for label, fit in groups.items()},
        "problems": dict(groups.problems),
        "notes": groups.sample.notes,
        "warnings": groups.warnings,
    }


def _nulled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nulled(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_nulled(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value
