"""`derive build`."""

from pathlib import Path
from typing import Annotated

import typer

from derive.cli.waiting import spinner
from derive.cli.worksheet import DetailOption, PaperOption


def build(
    proofs: Annotated[Path, typer.Argument(help="A lesson's script, or a folder of them.")] = Path(
        "proofs"
    ),
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where the files go.")
    ] = Path("output"),
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="SUFFIX", help="In place of tex and pdf. Repeatable."),
    ] = None,
    detail: DetailOption = "normal",
    paper: PaperOption = "a4",
) -> None:
    """Check the lessons, and write both editions of each.

    A lesson is a Python script, and is run as one.

    \b
    Examples:
      derive build
      derive build spread.py -o handouts --format pdf --format html
    """
    from derive.handouts import building

    suffixes = [name.lstrip(".") for name in formats or ("tex", "pdf")]
    unchecked: list[object] = []
    with spinner("Checking and setting the lessons"):
        written = building.build(proofs, output, suffixes, detail, paper, unchecked.append)
    for relation in unchecked:
        print(relation)
    print(f"Wrote {len(written)} files to {output}")
