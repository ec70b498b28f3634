"""The objectives of a text, and what holds at their optimum."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.documents.judging.lines import Kind, Line, Names
from derive.reading import outline

_LOSS = re.compile(r"(\\sum|\\prod|\\\||\\lVert|\\top|\^\{?(\\mathrm\{)?T|').*(\^|\\log|\\ln|\()")
_EXTREMUM = re.compile(
    r".*?(?:min|max)\}*(?:\\limits)?_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+)(?P<body>.+)"
)
_LAW = re.compile(r"(?P<name>.+?)(?:\\left)?\((?P<of>.+?)(?:\\right)?\)")
# The logarithm of each law's density at #0, without the terms that have no parameter in them.
_LOG_DENSITIES = {
    r"N|Normal": r"-\frac{1}{2} \ln(#2) - \frac{(#0 - (#1))^2}{2 (#2)}",
    r"Poi(ss(on)?)?": r"#0 \cdot \ln(#1) - (#1)",
    r"Ber(n(oulli)?)?": r"#0 \cdot \ln(#1) + (1 - #0) \ln(1 - (#1))",
    r"Bin(om(ial)?)?": r"#0 \cdot \ln(#2) + (#1 - #0) \ln(1 - (#2))",
}
_COUNTS = {"n", "N"}
_GREEK = {"a": r"\alpha", "b": r"\beta"}


class Objective(NamedTuple):
    term: str
    variables: dict[str, str]  # each name, as it is written
    source: Line


def estimated(name: str) -> set[str]:
    r"""The names whose best value this one may be: β̂, β̃, β* and b all stand for β.

    >>> estimated(r"\hat{\beta}_1") == estimated("b_1") == {r"\beta_1"}
    True
    """
    plain = re.sub(r"^\\(?:hat|tilde)\{(.+?)\}|\^\{?\*\}?$", r"\1", name)
    if plain == name and (roman := re.fullmatch(r"([ab])(_\d)?", name)):
        plain = _GREEK[roman[1]] + (roman[2] or "")
    return {plain} - {name}


def stated(line: Line, definitions: Sequence[Line], varied: Names) -> Objective | None:
    """The line's formula as an objective. `varied` are the text's unknowns."""
    extremum = _EXTREMUM.fullmatch(line.right)
    left, parts = line.sides[0], [line, *(d for d in definitions if not d.error)]  # y is data
    written = {
        name: latex for part in parts for name, latex in outline(part.right).spellings.items()
    }
    columns = {name for part in parts for side in part.sides for name in side.columns}
    free = written.keys() - columns - {part.head for part in parts} - _COUNTS
    names = free.intersection(left.arguments) or free & varied
    is_loss = _LOSS.search(line.right) and not re.search(r"\}\s*\{\s*\\sum|/\s*\\sum", line.right)
    if not extremum and (
        (line.kind is Kind.RESULT and not (is_loss and left.arguments))
        or left.columns
        or estimated(line.head or "") - {r"\alpha", r"\beta"}
    ):
        return None
    if not (extremum or is_loss or (left.arguments and names & varied)):
        return None
    term = extremum["body"] if extremum else line.left
    names = names or (free if columns else set())
    return Objective(term, {name: written[name] for name in sorted(names)}, line)


def least_squares(model: Line) -> Objective | None:
    """The sum of the squared errors of `y = f + e`."""
    found = re.fullmatch(r"(?P<mean>.+)\+(?P<error>[^+]+)", model.right)
    if not (found and model.head and outline(found["error"]).head):
        return None
    mean, residual = outline(found["mean"]), rf"\left({model.left} - ({found['mean']})\right)"
    written = outline(found["mean"]).spellings
    if model.sides[0].columns:
        term, names = rf"\sum {residual}^2", mean.names - mean.columns
    elif not any(name[0].isupper() or "bold" in written[name] for name in mean.names):
        term, names = rf"\sum {residual}^2", mean.names - {"x", "z"}  # row by row
    else:  # in matrices, the capitals are data
        term, names = (
            rf"{residual}^\top {residual}",
            frozenset(n for n in mean.names if not n[0].isupper()),
        )
    return Objective(term, {name: written[name] for name in sorted(names)}, model)


def likelihood(law: Line) -> Objective | None:
    """The log-likelihood of `x_i ~ law`."""
    if not (found := _LAW.fullmatch(law.right)):
        return None
    name, of = re.sub(r"\\\w+|\W", "", found["name"]), outline(found["of"])
    parts = [law.left, *map(str.strip, found["of"].split(","))]
    for pattern, density in _LOG_DENSITIES.items():
        if re.fullmatch(pattern, name) and len(parts) == 2 + ("#2" in density):
            term = re.sub(r"#(\d)", lambda place: parts[int(place[1])], density)
            written = outline(found["of"]).spellings
            variables = {n: written[n] for n in sorted(of.names - of.columns - _COUNTS)}
            summed = rf"\sum \left({term}\right)" if law.sides[0].columns else term
            return Objective(summed, variables, law)
    return None


def at_optimum(goal: Objective, written: dict[str, str], best: Iterable[str]) -> Iterator[Line]:
    """That each derivative vanishes, and that the names in `best` are of that point."""
    source = goal.source
    slope = rf"\frac{{\partial}}{{\partial #}} \left({goal.term}\right)"
    if goal.term == source.left and not re.search(r"\^|\|", goal.term):
        slope = rf"\frac{{\partial {goal.term}}}{{\partial #}}"
    equations = [(slope.replace("#", latex), "0") for latex in goal.variables.values()]
    equations += ((written[n], goal.variables[v]) for n in sorted(best) for v in estimated(n))
    for left, right in equations:
        yield Line(
            left, "=", right, source.place, source.sentence, in_words=True, kind=Kind.STATIONARY
        )
