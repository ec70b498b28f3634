"""Run the lessons in a folder, and write what they make."""

import runpy
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from derive.errors import DeriveError
from derive.handouts.checking import Unchecked
from derive.handouts.formats.renderer import Paper
from derive.handouts.handout import Handout, Level, require_format
from derive.handouts.lesson import Lesson
from derive.handouts.saving import write_all


def build(
    proofs: Path,
    folder: Path,
    formats: Sequence[str] = ("tex", "pdf"),
    detail: Level = "normal",
    paper: Paper = "a4",
    report: Callable[[Unchecked], object] = lambda _: None,
) -> list[Path]:
    """Both editions of each lesson, and its code. Nothing is written unless every lesson holds."""
    for name in formats:
        require_format(Path(f"lesson.{name}"))
    scripts = sorted(proofs.glob("[!_.]*.py")) if proofs.is_dir() else [proofs]
    if not scripts or not scripts[0].is_file():
        raise DeriveError(f"{proofs}: no lessons here. Name a lesson's script, or a folder of them")
    contents: dict[Path, str | bytes] = {}
    for script in scripts:
        for name, content in _products(script, formats, detail, paper, report):
            if contents.setdefault(folder / name, content) != content:
                raise DeriveError(f"{script}: another lesson also makes {name}")
    write_all(contents, scripts)
    return list(contents)


def _products(
    script: Path,
    formats: Sequence[str],
    detail: Level,
    paper: Paper,
    report: Callable[[Unchecked], object],
) -> Iterator[tuple[str, str | bytes]]:
    """A script leaves a `lesson`, and perhaps `code`: the text of each generated file, by name."""
    try:
        names = runpy.run_path(str(script))
        if not isinstance(names.get("lesson"), Lesson):
            raise DeriveError("it has to leave a Lesson in a variable named `lesson`")
        document = names["lesson"].document()
        for relation in names["lesson"].unchecked:
            report(relation)
        for ending, student in (("", False), ("-student", True)):
            handout = Handout(document, student, detail, paper)
            yield from ((f"{script.stem}{ending}.{f}", handout.render(f".{f}")) for f in formats)
        yield from names.get("code", {}).items()
    except Exception as error:  # a slip in a teacher's script is bad input, whatever it raises
        raise DeriveError(_blamed(script, error)) from error


def _blamed(script: Path, error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(script)]
    place = f"{script}:{lines[-1]}" if lines else str(script)
    if not isinstance(error, DeriveError):
        return f"{place}: {type(error).__name__}: {error}"
    return str(error) if script.name in str(error) else f"{place}: {error}"
