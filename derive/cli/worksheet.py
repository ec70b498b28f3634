"""`derive worksheet`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from derive.cli.fit import (
    Columns,
    Dates,
    Decimal,
    Encoding,
    Rows,
    Sheet,
    Sigma,
    Weights,
    Where,
    _pairs,
    choices,
)
from derive.cli.options import KnownOption, ModelArgument, XOption
from derive.cli.waiting import spinner
from derive.errors import DeriveError

DetailOption = Annotated[
    Literal["key", "normal", "full"], typer.Option(help="From the key lines to every step.")
]
PaperOption = Annotated[Literal["a4", "letter"], typer.Option(help="The size of the page.")]
HintsOption = Annotated[
    bool, typer.Option("--hints/--no-hints", help="A hint under each question.")
]
RoomOption = Annotated[
    int | None, typer.Option(metavar="LINES", help="The room that students get for each part.")
]
SlidesOption = Annotated[
    bool, typer.Option("--slides", help="A PDF for a lecture, a step at a time.")
]
CommaOption = Annotated[bool, typer.Option("--decimal-comma", help="Print 2,5 and not 2.5.")]


def worksheet(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write .pdf, .tex, .html, .md, .docx or .txt; or .xml for Moodle, .zip for "
            "Canvas, or the answers as .csv.",
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table, for a worked example.")
    ] = None,
    student: Annotated[
        bool, typer.Option("--student", help="Questions, hints and room to work, with no answers.")
    ] = False,
    parts: Annotated[
        list[str] | None,
        typer.Option(
            "--part",
            metavar="NAME",
            help="Only derivation, minimum, matrix, forms, a form's name, uncertainty or example. "
            "Repeatable.",
        ),
    ] = None,
    matrix: Annotated[bool, typer.Option("--matrix", help="Derive it in matrix form.")] = False,
    uncertainty: Annotated[
        bool, typer.Option("--uncertainty", help="Go on to the standard errors.")
    ] = False,
    hints: HintsOption = True,
    marks: Annotated[
        str | None, typer.Option(metavar="2,3,5|auto", help="One for all parts, or one for each.")
    ] = None,
    room: RoomOption = None,
    slides: SlidesOption = False,
    decimal_comma: CommaOption = False,
    detail: DetailOption = "normal",
    paper: PaperOption = "a4",
    title: Annotated[str, typer.Option(help="In place of the usual title.")] = "",
    course: Annotated[str, typer.Option(help="Printed under the title.")] = "",
    author: Annotated[str, typer.Option(help="Printed under the title.")] = "",
    sums: Annotated[
        Literal["raw", "centred"] | None, typer.Option(help="Σxy, or Σ(x − x̄)(y − ȳ).")
    ] = None,
    weighted: Annotated[bool, typer.Option("--weighted", help="Give each row a weight.")] = False,
    ridge: Annotated[
        float | None,
        typer.Option(metavar="STRENGTH", help="Add a ridge penalty. Examples use this strength."),
    ] = None,
    variants: Annotated[
        int | None,
        typer.Option(metavar="COUNT", help="Different data for each student, and a key."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same variants.")] = 1,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A starting value for the example's fit."),
    ] = None,
    x: XOption = None,
    known: KnownOption = None,
    columns: Columns = None,
    where: Where = None,
    rows: Rows = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    sigma: Sigma = None,
    weights: Weights = None,
    encoding: Encoding = None,
    dates: Dates = None,
) -> None:
    """Derive a model's fit as a handout, with every step checked.

    \b
    Examples:
      derive worksheet line
      derive worksheet 'v = v_0 + a t' --data cart.csv --student -o cart.pdf
      derive worksheet line --variants 30 --seed 1 -o quiz.pdf
      derive worksheet arrhenius --variants 30 --uncertainty -o quiz.xml
    """
    from derive import handouts

    if slides and not output:
        raise DeriveError("slides are a PDF: add -o FILE.pdf")
    picks = (columns, where, rows, sheet, decimal, sigma, weights, encoding, dates)
    with spinner("Deriving"):
        result = handouts.worksheet(
            model, data, output, student=student, detail=detail, paper=paper, title=title,
            course=course, author=author, sums=sums, weighted=weighted, ridge=ridge,
            variants=variants, seed=seed, x=x, known=known or (), start=_pairs("--start", start),
            parts=[name.strip() for part in parts or () for name in part.split(",")], matrix=matrix,
            uncertainty=uncertainty, hints=hints, marks=marks, room=room, slides=slides,
            decimal_comma=decimal_comma,
            **(vars(choices(*picks)) if any(picks) else {}),
        )  # fmt: skip
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    if isinstance(result, handouts.Handout):
        print(f"Wrote {output}" if output else str(result).rstrip())
    elif output and len(result.named(output)) == 1:
        print(f"Wrote {output}")
    elif output:
        *sheets, key = result.named(output)
        print(f"Wrote {' to '.join(dict.fromkeys(map(str, (sheets[0], sheets[-1]))))}, and {key}")
    else:
        print(*(result.students if student else [result.key]), sep="\n", end="")
