"""Plain text for the printers: a template's lines, numerals, free names, and where lines break."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from derive.programs.compiler.form import remark
from derive.programs.formulas import unmarked

_RANKS = {":": 1, "+": 3, "-": 3, "*": 4, "/": 4}  # from the loosest; a comma has 0


def chosen_lines(template: str, switches: Mapping[str, bool]) -> str:
    """The lines whose switches hold. `@if not SWITCH` and `@else` turn one round."""
    kept, holding = [], [True]
    for line in template.splitlines(keepends=True):
        match line.split():
            case ["@if", *negated, switch]:
                holding.append(switches[switch] != bool(negated))
            case ["@else"]:
                holding[-1] = not holding[-1]
            case ["@end"]:
                holding.pop()
            case _ if all(holding):
                kept.append(line)
    return "".join(kept)


def numeral(value: float) -> str:
    """The shortest spelling of a double."""
    short = re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.0e}")
    return (
        short
        if float(f"{value:.0e}") == value and len(repr(value)) > 5 - ("e" in repr(value))
        else repr(value)
    )


def docstring(body: Sequence[ast.stmt]) -> list[str]:
    """The lines of a function's or a record's docstring."""
    text = remark(body[0]) or "#"
    return [] if text.startswith("#") else [line.strip() for line in text.strip().splitlines()]


def free_names(marked: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Each of the model's names, with underscores added for as long as it is taken."""
    used, names = set(taken), {}
    for key in marked:
        name = re.sub(r"^(?=[\d_])", "v", unmarked(key))
        while name in used:
            name += "_"
        used.add(name)
        names[key] = name
    return names


def breaks(line: str) -> Iterator[tuple[int, int]]:
    """Where a line may break, each with a rank that is lower for a looser place."""
    depth = 0
    for token in re.finditer(
        r'"[^"]*"|[(\[{]|[)\]}]|, | (?:[-+*/?:&|]|&&|\|\||and|or|if|else) ', line
    ):
        text = token[0]
        depth += (text in "([{") - (text in ")]}")
        if text == ", ":
            yield 5 * depth, token.end()
        elif text[0] == " ":
            yield 5 * depth + _RANKS.get(text[1], 2), token.start()
