"""The blocks of a Markdown lesson that the engine writes: derivations, forms, figures, examples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from derive.errors import DeriveError
from derive.handouts.document import Block, Prose
from derive.handouts.lesson import Lesson
from derive.handouts.sheets.plan import Plan, usual_parts
from derive.leastsq import Model, read_model

_MODEL = ("model", "x", "known")
_DATA = ("data", "columns", "where", "rows", "sheet", "decimal", "sigma", "weights", "encoding")

KEYS = {
    "derivation": (*_MODEL, "parts", "sums", "weighted", "marks"),
    "form": (*_MODEL, "name", "marks"),
    "example": (*_MODEL, *_DATA, "sums", "form", "uncertainty", "marks"),
    "figure": (*_MODEL, *_DATA, "kind", "caption"),
}
_FIGURES = ("residuals", "fit", "surface")


class Insertion:
    """From `key: value` lines. The model may also follow the block's name."""

    def __init__(
        self,
        name: str,
        argument: str,
        lines: list[str],
        find: Callable[[str], Path],
        warn: Callable[[str], None],
    ):
        self.name, self.find, self.warn = name, find, warn
        self.options = {"model": argument} if argument else {}
        self.table = [line for line in lines if line.lstrip().startswith("|")]
        for line in (line for line in lines if line.strip() and line not in self.table):
            key, colon, value = (part.strip() for part in line.partition(":"))
            if not colon or key not in KEYS[name]:
                raise DeriveError(f"{line.strip()!r}: a {name} takes {', '.join(KEYS[name])}")
            self.options[key] = value
        if "model" not in self.options:
            raise DeriveError(f"name the model, as in ::: {name} line")

    def write(self, lesson: Lesson, words: Callable[[str], Prose]) -> None:
        start = len(lesson.document().blocks)
        if self.name == "figure":
            lesson.add(self.figure(words))
        elif self.name == "example":
            lesson.add(*self._example(lesson.label()))
        else:
            model = read_model(self._model, self._listed("x") or None, self._listed("known"))
            usual = ["1"] if self.name == "form" else usual_parts(model)
            parts = self._listed("parts") or self._listed("name") or usual
            weighted = self._choice("weighted", "no", "yes") == "yes"
            with lesson.aside():
                Plan.of(model, parts, centred=self._centred, weighted=weighted).write(lesson)
        if "marks" in self.options:
            lesson.mark(self.options["marks"], start)

    def figure(self, words: Callable[[str], Prose]) -> Block:
        from derive.handouts import figures

        kind = self._choice("kind", *_FIGURES)
        return figures.of_fit(*self._loaded(), kind, words(self.options.get("caption", "")))

    def _example(self, label: str) -> list[Block]:
        from derive.handouts.example import Example

        errors = self._choice("uncertainty", "no", "yes") == "yes"
        form, centred = (
            self.options.get("form", ""),
            self._centred if "sums" in self.options else None,
        )
        example = Example(*self._loaded(), centred, 0, label, form=form, errors=errors)
        return [*example.blocks(self.warn)]

    def _loaded(self) -> tuple[Model, Any]:
        from derive.fitting import Choices, load

        picks: dict[str, Any] = {key: self.options[key] for key in _DATA[1:] if key in self.options}
        for key in picks.keys() & {"columns", "where"}:
            picks[key] = dict(item.partition("=")[::2] for item in self._listed(key))
        if not self.table and "data" not in self.options:
            raise DeriveError(f"a {self.name} needs data: name a file, or put a table in the block")
        data = _columns(self.table) if self.table else self.find(self.options["data"])
        names = self._listed("x") or None, self._listed("known")
        model, sample = load(self._model, data, *names, Choices(**picks))
        for note in sample.notes:
            self.warn(note)
        if isinstance(data, Mapping):  # the cells keep their digits, as those of a file do
            *x, y = (
                replace(series, typed=_typed(data.get(series.header, ())))
                for series in (*sample.predictors, sample.response)
            )
            sample = replace(sample, predictors=x, response=y)
        return model, sample

    @property
    def _model(self) -> str:
        return self.options["model"].strip("$")

    @property
    def _centred(self) -> bool:
        return self._choice("sums", "raw", "centred") == "centred"

    def _listed(self, key: str) -> list[str]:
        return [item.strip() for item in self.options.get(key, "").split(",") if item.strip()]

    def _choice(self, key: str, *choices: str) -> str:
        """The first choice is the default."""
        if (value := self.options.get(key, choices[0]).lower()) not in choices:
            raise DeriveError(f"{key} is one of {', '.join(choices)}, and not {value!r}")
        return value


def _typed(cells: Sequence[str]) -> dict[float, str]:
    return {float(cell): cell for cell in cells if re.fullmatch(r"-?\d+\.?\d*(e-?\d+)?", cell)}


def _columns(lines: list[str]) -> Mapping[str, list[str]]:
    rows = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]
    header, *body = (row for row in rows if not all(re.fullmatch(":?-+:?", cell) for cell in row))
    if any(len(row) != len(header) for row in body) or len(set(header)) < len(header):
        raise DeriveError("the table needs a name for each column, and a cell under each name")
    return {name.replace("$", ""): [row[k] for row in body] for k, name in enumerate(header)}
