"""`derive build`."""

from pathlib import Path
from typing import Annotated

import typer

from derive.cli.waiting import spinner
from derive.cli.worksheet import (
    CommaOption,
    DetailOption,
    HintsOption,
    PaperOption,
    RoomOption,
    SlidesOption,
)


def build(
    proofs: Annotated[Path, typer.Argument(help="A lesson, or a folder of them.")] = Path("proofs"),
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where the files go.")
    ] = Path("output"),
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="SUFFIX", help="In place of tex and pdf. Repeatable."),
    ] = None,
    detail: DetailOption = "normal",
    paper: PaperOption = "a4",
    hints: HintsOption = True,
    room: RoomOption = None,
    slides: SlidesOption = False,
    decimal_comma: CommaOption = False,
) -> None:
    """Check the lessons, and write both editions of each.

    A lesson is a Markdown file, or a Python script, which is run as one.

    \b
    Examples:
      derive build
      derive build spread.md -o handouts --format pdf --format html
    """
    from derive.handouts import building

    suffixes = [name.lstrip(".") for name in formats or ("tex", "pdf")]
    remarks: list[str] = []
    with spinner("Checking and setting the lessons"):
        written = building.build(
            proofs, output, suffixes, remarks.append, decimal_comma,
            detail=detail, paper=paper, hints=hints, room=room, slides=slides,
        )  # fmt: skip
    for remark in remarks:
        print(remark)
    print(f"Wrote {len(written)} files to {output}")
