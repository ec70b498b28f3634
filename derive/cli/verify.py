"""`derive verify`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from derive.cli.options import JsonOption
from derive.errors import DeriveError


def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="LaTeX, Markdown, Quarto or notebook files.", show_default=False),
    ] = None,
    claim: Annotated[
        str | None, typer.Option(metavar="LATEX", help="One formula, in place of files.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="LATEX", help="A definition, a hypothesis or data. Repeat for more."),
    ] = None,
    log_base: Annotated[
        str | None, typer.Option(metavar="BASE", help="The base of a bare \\log, such as e or 10.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every relation in the files, with its role.")
    ] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show why proved claims hold.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Prove or refute a formula, or every formula in a document.

    The exit status is 0 if every claim is proved, 1 if one is refuted, 2 for bad input, and 3 if
    none is refuted but one is undecided or unreadable.

    \b
    Examples:
      derive verify notes.tex chapter.md lab.ipynb
      derive verify --claim '\\sum (x_i - \\bar x)^2 = S - n \\bar x^2' --given 'S = \\sum x_i^2'
    """
    if bool(files) == (claim is not None):
        raise DeriveError("give either files or --claim, as in: derive verify notes.tex")
    if claim is not None:
        raise typer.Exit(_claim(claim, given or [], log_base, steps, as_json))
    from derive.documents import verify_files

    with _progress() as progress:
        report = verify_files(files or [], given or [], log_base, progress)
    print(_json(report.as_json(steps)) if as_json else report.text(everything, steps))
    raise typer.Exit(report.exit_status)


def _claim(claim: str, given: list[str], log_base: str | None, steps: bool, as_json: bool) -> int:
    from derive.documents.report import exit_status, verdict_json
    from derive.verifying import verify

    verdict = verify(claim, given, log_base)
    if as_json:
        finding = {"file": None, "line": 1, "latex": claim, "role": "claim"}
        print(_json({"findings": [finding | verdict_json(verdict, steps)]}))
    else:
        print("\n  ".join([str(verdict), *(verdict.steps() if steps else [])]))
    return exit_status([verdict.status])


def _json(content: object) -> str:
    return json.dumps(content, indent=2)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], object]]:
    """A bar on a terminal's standard error, which goes when the work is done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Verifying", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
