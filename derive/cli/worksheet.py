"""`derive worksheet`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from derive.cli.fit import Columns, Decimal, Rows, Sheet, Sigma, Weights, Where, _pairs, choices
from derive.cli.options import KnownOption, ModelArgument, XOption
from derive.cli.waiting import spinner

DetailOption = Annotated[
    Literal["key", "normal", "full"], typer.Option(help="From the key lines to every step.")
]
PaperOption = Annotated[Literal["a4", "letter"], typer.Option(help="The size of the page.")]


def worksheet(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write .pdf, .tex, .html, .md, .docx or .txt."
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table, for a worked example.")
    ] = None,
    student: Annotated[
        bool, typer.Option("--student", help="Questions, hints and room to work, with no answers.")
    ] = False,
    detail: DetailOption = "normal",
    paper: PaperOption = "a4",
    title: Annotated[str, typer.Option(help="In place of the usual title.")] = "",
    course: Annotated[str, typer.Option(help="Printed under the title.")] = "",
    author: Annotated[str, typer.Option(help="Printed under the title.")] = "",
    sums: Annotated[
        Literal["raw", "centred"], typer.Option(help="Σxy, or Σ(x − x̄)(y − ȳ).")
    ] = "raw",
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
) -> None:
    """Derive a model's fit as a handout, with every step checked.

    \b
    Examples:
      derive worksheet line
      derive worksheet 'v = v_0 + a t' --data cart.csv --student -o cart.pdf
      derive worksheet line --variants 30 --seed 1 -o quiz.pdf
    """
    from derive import handouts

    picks = (columns, where, rows, sheet, decimal, sigma, weights)
    with spinner("Deriving"):
        result = handouts.worksheet(
            model, data, output, student=student, detail=detail, paper=paper, title=title,
            course=course, author=author, sums=sums, weighted=weighted, ridge=ridge,
            variants=variants, seed=seed, x=x, known=known or (), start=_pairs("--start", start),
            **(vars(choices(*picks)) if any(picks) else {}),
        )  # fmt: skip
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    if isinstance(result, handouts.Handout):
        print(f"Wrote {output}" if output else str(result).rstrip())
    elif output:
        *sheets, key = result.named(output)
        print(f"Wrote {' to '.join(dict.fromkeys(map(str, (sheets[0], sheets[-1]))))}, and {key}")
    else:
        print(*(result.students if student else [result.key]), sep="\n", end="")
