"""Plots as pictures, for every format but LaTeX. Matplotlib is imported only to draw one."""

import warnings
from base64 import b64encode
from io import BytesIO
from itertools import cycle
from typing import Any, Literal

from derive.handouts.document import Figure, Plot, Prose, inlines
from derive.handouts.formats.breaking import Breakable
from derive.terms import Latex, Statement, Term

COLOURS = ("#1F4E8C", "#B5372A", "#2E7D4F", "#B9770E", "#6C3F8F")
_DASHES = ("-", "--", "-.", ":")  # so that curves differ in a black and white print
_STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral", "font.size": 10.5, "mathtext.fontset": "cm",
    "axes.linewidth": 0.6, "axes.titlesize": 11,
    "axes.formatter.limits": (-3, 5), "xtick.direction": "in", "ytick.direction": "in",
    "axes.spines.top": False, "axes.spines.right": False, "svg.hashsalt": "derive",
}  # fmt: skip
_MARKS: dict[str, dict[str, Any]] = {
    "points": {"marker": "o", "markersize": 3.8, "linestyle": "", "color": "black", "zorder": 3},
    "segments": {"color": COLOURS[1], "linewidth": 1},
    "contour": {"color": "gray", "linewidth": 0.7},
}


class _Mathtext(Breakable, Latex):
    """The LaTeX that Matplotlib reads."""

    def operator(self, sign: str) -> str:
        return {"≤": r"\leq", "≥": r"\geq"}.get(sign) or super().operator(sign)


def size_of(figure: Figure) -> tuple[float, float]:
    """The width and height of each of the figure's plots, in centimetres."""
    return (11, 7) if len(figure.plots) == 1 else (7.8, 5.8)


def picture(plot: Plot, size: tuple[float, float], kind: Literal["svg", "png"] = "svg") -> bytes:
    import matplotlib.figure
    import matplotlib.style

    # The defaults come first, so that a user's matplotlibrc does not change a handout.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        canvas = matplotlib.figure.Figure((size[0] / 2.54, size[1] / 2.54), layout="tight")
        _draw(plot, canvas.add_subplot())
        file = BytesIO()
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        canvas.savefig(file, format=kind, dpi=220, metadata=metadata)
    return file.getvalue()


def data_uri(plot: Plot, size: tuple[float, float], kind: Literal["svg", "png"] = "svg") -> str:
    media = "svg+xml" if kind == "svg" else kind
    return f"data:image/{media};base64,{b64encode(picture(plot, size, kind)).decode()}"


def _draw(plot: Plot, axes: Any) -> None:
    lines = zip(cycle(COLOURS), cycle(_DASHES))
    named = {}
    for series in plot.series:
        points = list(series.points)
        if series.style == "segments":  # a point that is not a number lifts the pen
            gap = (float("nan"),) * 2
            points = [p for k in range(0, len(points), 2) for p in (*points[k : k + 2], gap)]
        marks = _MARKS.get(series.style) or dict(zip(("c", "ls"), next(lines), strict=True), lw=1.3)
        (drawn,) = axes.plot([x for x, _ in points], [y for _, y in points], **marks)
        if series.name:
            named[drawn] = _label(series.name)
    axes.set(xlabel=_label(plot.x_label), ylabel=_label(plot.y_label))
    axes.set_title(_label(plot.title), pad=22 if named else 6)
    axes.locator_params(nbins=6)
    if plot.y_range:
        axes.set_ylim(plot.y_range)
    for axis in (axes.xaxis, axes.yaxis):
        # Only a multiplier such as ×10⁻³ needs mathtext, which would double the time to draw.
        size = max(map(abs, axis.get_view_interval()))
        axis.get_major_formatter().set_useMathText(not 0.02 < size < 9e4)
    if named:
        where = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
        axes.legend(named, named.values(), frameon=False, fontsize=9, columnspacing=1, **where)


def _label(words: Prose) -> str:
    def drawn(piece: object) -> str:
        if isinstance(piece, Term | Statement):
            formula = _Mathtext(bare_sums=True).inline(piece)
            return f"${formula}$"
        text = str(piece)
        return text.replace("$", r"\$") + " " * text.endswith("\\")

    return "".join(map(drawn, inlines(words)))
