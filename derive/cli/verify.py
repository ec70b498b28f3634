"""`derive verify`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from derive.cli.options import JsonOption
from derive.cli.waiting import progress_bar
from derive.errors import DeriveError


class Strictness(StrEnum):
    UNCHECKED = "unchecked"
    REFUTED = "refuted"


def _file(name: str, text: str) -> Any:
    return typer.Option(*name.split(), metavar="FILE", help=text, show_default=False)


def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="LaTeX, Markdown, Quarto, notebook or Word files, folders, or - for a pipe.",
            show_default=False,
        ),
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
    givens: Annotated[
        bool, typer.Option("--givens", help="List the definitions and assumptions.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List every relation in the files, with its role.")
    ] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show why proved claims hold.")] = False,
    as_json: JsonOption = False,
    outputs: Annotated[
        list[Path] | None, _file("--output -o", "Also write .html, .sarif, .json or .txt.")
    ] = None,
    github: Annotated[
        bool, typer.Option("--github", help="Also print annotations for GitHub Actions.")
    ] = False,
    baseline: Annotated[
        Path | None, _file("--baseline", "Report only what is worse than this file records.")
    ] = None,
    write_baseline: Annotated[
        Path | None, _file("--write-baseline", "Record today's findings in this file.")
    ] = None,
    fail_on: Annotated[
        Strictness, typer.Option(help="With refuted, what would be status 3 is 0.")
    ] = Strictness.UNCHECKED,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of files that are not Unicode or Western.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes; by default, one a core.")
    ] = None,
) -> None:
    """Prove or refute a formula, or every formula in a document or a book.

    The exit status is 0 if every claim is proved, 1 if one is refuted, 2 for bad input or a
    failure, and 3 if none is refuted but something is not checked, or nothing is.

    \b
    Examples:
      derive verify notes.tex chapter.md lab.ipynb
      derive verify book/ -o report.html
      derive verify --claim '\\sum (x_i - \\bar x)^2 = S - n \\bar x^2' --given 'S = \\sum x_i^2'
    """
    if not files and claim is None and Path("derive.toml").is_file():
        files = [Path()]
    if bool(files) == (claim is not None):
        raise DeriveError("give either files or --claim, as in: derive verify notes.tex")
    if claim is not None and (outputs or github or baseline or write_baseline):
        raise DeriveError("--output, --github and baselines are for files, and not for --claim")
    if (github and as_json) or (baseline and write_baseline):
        pair = "--baseline and --write-baseline" if write_baseline else "--github and --json"
        raise DeriveError(f"give only one of {pair}")
    if claim is not None:
        status = _claim(claim, given or [], log_base, steps, as_json)
    else:
        from derive.documents import Report, verify_files
        from derive.documents.reporting.report import output_path

        # What would fail at the end fails now.
        targets = [output_path(output) for output in outputs or []]
        if baseline:
            Report().compare(baseline)
        with progress_bar("Verifying") as progress:
            report = verify_files(
                files or [], given or [], log_base, progress, encoding=encoding, jobs=jobs
            )
        if write_baseline:
            report.write_baseline(write_baseline)
        if known := baseline or write_baseline:
            report.compare(known)
        for target in targets:
            report.save(target)
        if github and (annotations := report.annotations()):
            print(annotations)
        print(_json(report.as_json(steps)) if as_json else report.text(everything, steps, givens))
        status = report.exit_status
    raise typer.Exit(0 if status == 3 and fail_on is Strictness.REFUTED else status)


def _claim(claim: str, given: list[str], log_base: str | None, steps: bool, as_json: bool) -> int:
    from derive.verifying import Status, verify

    verdict = verify(claim, given, log_base)
    if as_json:
        finding = {"file": None, "line": 1, "latex": claim, "role": "claim"} | verdict.as_json()
        print(_json({"findings": [finding | ({"steps": verdict.steps()} if steps else {})]}))
    else:
        print("\n  ".join([str(verdict), *(verdict.steps() if steps else [])]))
    return {Status.PROVED: 0, Status.REFUTED: 1}.get(verdict.status, 3)


def _json(content: object) -> str:
    return json.dumps(content, indent=2)
