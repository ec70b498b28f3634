"""Build the lessons in a folder, and write what they make."""

import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from derive.errors import DeriveError
from derive.handouts.document import Picture, walk
from derive.handouts.handout import Handout, require_format
from derive.handouts.lesson import Lesson
from derive.handouts.saving import write_all

MARKDOWN = (".md", ".markdown", ".qmd")

Contents = Mapping[str, str | bytes]


def build(
    proofs: Path,
    folder: Path,
    formats: Sequence[str] = ("tex", "pdf"),
    report: Callable[[str], object] = lambda _: None,
    decimal_comma: bool = False,
    **edition: Any,
) -> list[Path]:
    """Both editions of each lesson, and its code. Nothing is written unless every lesson holds.

    `report` gets each relation that could not be checked, and each note on the data or a fit.
    `edition` is as in `Handout`.
    """
    for name in formats:
        require_format(Path(f"lesson.{name}"))
    sources = _lessons_in(proofs) if proofs.is_dir() else [proofs]
    if not sources or not sources[0].is_file():
        raise DeriveError(f"{proofs}: no lessons here. Name a .md or .py file, or a folder of them")
    contents: dict[Path, str | bytes] = {}
    inputs = list(sources)
    for source in sources:
        lesson, code, notes = _read(source, inputs)
        try:
            document = replace(lesson.document(), decimal_comma=decimal_comma)
            made = [*_editions(Handout(document, **edition), source.stem, formats), *code.items()]
        except DeriveError as error:
            raise DeriveError(_blamed(source, error)) from error
        for line in (*lesson.unchecked, *notes):
            report(str(line))
        for name, content in made:
            if contents.setdefault(folder / name, content) != content:
                raise DeriveError(f"{source}: another lesson also makes {name}")
    write_all(contents, inputs)
    return list(contents)


def _lessons_in(folder: Path) -> list[Path]:
    """A README is no lesson, and nor is a file whose name starts with _."""
    named = (path for path in folder.glob("[!_.]*") if path.stem.upper() != "README")
    return sorted(path for path in named if path.suffix in (".py", *MARKDOWN))


def _read(source: Path, inputs: list[Path]) -> tuple[Lesson, Contents, list[str]]:
    """A script leaves a `lesson`, and perhaps `code`: the text of each generated file, by name."""
    if source.suffix.lower() in MARKDOWN:
        from derive.handouts.markdown import read_lesson

        lesson, read, notes = read_lesson(source)
        inputs += read
        return lesson, {}, notes
    try:
        names = runpy.run_path(str(source))
        if not isinstance(names.get("lesson"), Lesson):
            raise DeriveError("it has to leave a Lesson in a variable named `lesson`")
        code = names.get("code", {})
        if not (
            isinstance(code, Mapping) and all(isinstance(v, str | bytes) for v in code.values())
        ):
            raise DeriveError("`code` has to map the names of files to their text")
        return names["lesson"], code, []
    except Exception as error:  # a slip in a teacher's script is bad input, whatever it raises
        raise DeriveError(_blamed(source, error)) from error


def _editions(key: Handout, stem: str, formats: Sequence[str]) -> Iterator[tuple[str, str | bytes]]:
    if key.slides:
        yield f"{stem}-slides.pdf", key.render(".pdf")
    for ending, student in (("", False), ("-student", True)):
        handout = replace(key, student=student, slides=False)
        yield from ((f"{stem}{ending}.{name}", handout.render(f".{name}")) for name in formats)
    if "tex" in formats:
        yield from (
            (b.name, b.content) for b in walk(key.document.blocks) if isinstance(b, Picture)
        )


def _blamed(script: Path, error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(script)]
    place = f"{script}:{lines[-1]}" if lines else str(script)
    if not isinstance(error, DeriveError):
        return f"{place}: {type(error).__name__}: {error}"
    return str(error) if script.name in str(error) else f"{place}: {error}"
