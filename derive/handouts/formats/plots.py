"""Plots drawn by Typst: in the page for a PDF, and as pictures for the web and for Word."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal

from derive.handouts.document import Figure, Plot, Point, Prose, Series, inlines
from derive.handouts.formats.axes import axes_of
from derive.handouts.formats.breaking import accustomed
from derive.handouts.formats.typst import FONT, TypstDisplay, string, typeset
from derive.terms import Statement, Term

Size = tuple[float, float]  # in centimetres

COLOURS = ("#1F4E8C", "#B5372A", "#2E7D4F", "#B9770E", "#6C3F8F")
_DASHES = ("solid", "dashed", "dash-dotted", "dotted")  # so that curves differ in black and white
_STROKES = {"segments": f'1pt + rgb("{COLOURS[1]}")', "contour": "0.6pt + gray"}

PRELUDE = """
#let plot(width, height, alt, heads, xlabel, ylabel, xticks, yticks, marks) = box(figure(
  alt: alt, outlined: false, block(width: width, height: height, inset: (right: 0.9em), {
  set text(size: 9pt)
  set par(justify: false, spacing: 0.5em)
  let frame = box(width: 100%, height: 100%, stroke: (left: 0.5pt, bottom: 0.5pt), {
    for (at, name) in xticks {
      place(bottom + left, dx: at, line(angle: -90deg, length: 3pt, stroke: 0.5pt))
      place(bottom + left, dx: at - 3em, dy: 1.1em, box(width: 6em, align(center, name)))
    }
    for (at, name) in yticks {
      place(top + left, dy: 100% - at, line(length: 3pt, stroke: 0.5pt))
      place(top + left, dx: -6.4em, dy: 100% - at - 0.35em, box(width: 6em, align(right, name)))
    }
    box(width: 100%, height: 100%, clip: true, marks)
  })
  context grid(
    columns: (auto, 1fr), rows: (auto, 1fr, auto), row-gutter: (0.6em, 1.9em),
    column-gutter: 1em + calc.max(0pt, ..yticks.map(tick => measure(tick.last()).width)),
    align: center + horizon,
    [], heads, rotate(-90deg, reflow: true, ylabel), frame, [], pad(bottom: 0.6em, xlabel),
  )
})))
#let spot(x, y) = place(top + left, dx: x - 2pt, dy: y - 2pt, circle(radius: 2pt, fill: black))
#let trace(stroke, first, ..rest) = place(top + left,
  curve(stroke: stroke, curve.move(first), ..rest.pos().map(curve.line)))
#let key(stroke, name) = box[#box(baseline: -0.3em, line(length: 1.8em, stroke: stroke)) #name]
"""


def size_of(figure: Figure) -> Size:
    """The width and height of each of the figure's plots."""
    return (11, 6.5) if len(figure.plots) == 1 else (7.8, 5.1)


def drawing(plot: Plot, size: Size, draw: TypstDisplay) -> str:
    """A call of `plot` in the `PRELUDE`."""

    def words(prose: Prose) -> str:
        pieces = (
            draw.equation(piece)
            if isinstance(piece, Term | Statement)
            else f"#{string(str(piece))};"
            for piece in inlines(prose)
        )
        return f"[{''.join(pieces)}]"

    x, y = axes = axes_of(plot)

    def placed(point: Point) -> str:
        across, up = (
            min(max(a.share(a.shown(v)), -9), 9) for a, v in zip(axes, point, strict=True)
        )
        return f"({across:.2%}, {1 - up:.2%})"

    lines, marks, keys = zip(cycle(COLOURS), cycle(_DASHES)), list[str](), list[str]()
    for series in sorted(plot.series, key=lambda series: series.style == "points"):
        if series.style == "points":
            marks += [f"spot{placed(point)}" for point in series.points]
            keys += [f"[#box[•] #{words(series.name)}]"] * bool(series.name)
            continue
        stroke = _STROKES.get(series.style) or (
            '(paint: rgb("{}"), dash: "{}", thickness: 1.2pt)'.format(*next(lines))
        )
        marks += [f"trace({stroke}, {', '.join(map(placed, run))})" for run in _runs(series)]
        keys += [f"key({stroke}, {words(series.name)})"] * bool(series.name)
    heads = f"{{ strong({words(plot.title)}); parbreak(); {'; h(1em); '.join(keys)} }}"
    ticks = (
        "(" + "".join(f"({share:.2%}, {words((name,))}), " for share, name in axis.ticks) + ")"
        for axis in axes
    )
    arguments = [f"{size[0]}cm, {size[1]}cm", string(plot.description), heads]
    arguments += [words(x.label), words(y.label), *ticks, "{\n" + "\n".join(marks) + "\n}"]
    return f"#plot({', '.join(arguments)})"


def _runs(series: Series) -> Iterator[Sequence[Point]]:
    """The points that one stroke of the pen joins."""
    length = 2 if series.style == "segments" else max(1, len(series.points))
    return (series.points[k : k + length] for k in range(0, len(series.points), length))


def plot_uri(plot: Plot, size: Size, commas: bool, kind: Literal["svg", "png"] = "svg") -> str:
    draw = accustomed(TypstDisplay, commas)(bare_sums=True)
    page = f"#set page(width: auto, height: auto, margin: 2pt)\n{FONT}{PRELUDE}"
    return data_uri(typeset(page + drawing(plot, size, draw), kind), kind)


def data_uri(content: bytes, kind: str) -> str:
    media = {"svg": "svg+xml", "jpg": "jpeg"}.get(kind, kind)
    return f"data:image/{media};base64,{b64encode(content).decode()}"
