"""The blocks between `::: name` and `:::`, which may nest, and the front matter above them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from derive.errors import DeriveError

# `::: name`, `::: {.name}`, MyST's `::: {name} Title`, or Quarto's `::: {#thm-a}`
_FENCE = re.compile(
    r" {0,3}:{3,}\s*(?:\{\s*(?:#\S+ +\.|\.|#(?P<kind>[a-z]+)[\w-]*)?(?P<braced>[\w-]*)"
    r"(?P<within>.*?)\}|(?P<bare>[\w-]+))?(?P<after>.*?)[\s:]*$"
)
_CODE = re.compile(r" {0,3}(`{3,}|~{3,})")
_DEEPEST = 8
_SYNONYMS = {
    "exercise": "question", "problem": "question", "exr": "question", "answer": "solution",
    "sol": "solution", "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition",
    "def": "definition", "exm": "example", "rem": "remark",
}  # fmt: skip


@dataclass
class Run:
    """Lines of ordinary Markdown, of which the first has this number."""

    line: int
    lines: list[str] = field(default_factory=list)


@dataclass
class Division:
    """`argument` is what follows the name on its line."""

    name: str
    argument: str
    line: int
    inside: list["Run | Division"] = field(default_factory=list)


def front_matter(lines: list[str]) -> tuple[dict[str, str], int]:
    """Its plain `key: value` lines, and how many lines it takes."""
    marks = [k for k, line in enumerate(lines) if line.rstrip() in ("---", "...")]
    if marks[:1] != [0] or len(marks) < 2:
        return {}, 0
    text = re.sub(
        r"(:?) *\n *- +", lambda m: ": " if m[1] else ", ", "\n".join(lines[1 : marks[1]])
    )
    pairs = (re.fullmatch(r"""(\w+):\s*(["']?)(.*?)\2\s*""", line) for line in text.split("\n"))
    return {pair[1]: pair[3] for pair in pairs if pair}, marks[1] + 1


def divisions(path: Path, lines: list[str], skipped: int) -> list[Run | Division]:
    opened, code, commented = [Division("", "", 0)], "", False
    for number, line in enumerate(lines[skipped:], skipped + 1):
        inside = opened[-1].inside
        if code or commented or not (fence := _FENCE.match(line)):
            if not commented and (ticks := _CODE.match(line)):
                code = ticks[1] if not code else "" if ticks[1].startswith(code) else code
            if not code and (marks := re.findall("<!--|-->", re.sub("`.*?`", "", line))):
                commented = marks[-1] == "<!--"
            if not (inside and isinstance(run := inside[-1], Run)):
                inside.append(run := Run(number))
            run.lines.append(line)
        elif name := fence["kind"] or fence["braced"] or fence["bare"] or fence["after"].strip():
            name = name.lower().removeprefix("callout-")
            argument = f"{fence['within'] or ''} {fence['after']}".strip()
            inside.append(Division(_SYNONYMS.get(name, name), argument, number))
            if len(opened) > _DEEPEST:
                raise DeriveError(f"{path}:{number}: blocks nest too deeply: close each with :::")
            opened.append(inside[-1])  # type: ignore[arg-type]
        elif len(opened) == 1:
            raise DeriveError(f"{path}:{number}: this ::: closes no block")
        else:
            opened.pop()
    if opened[1:]:
        raise DeriveError(f"{path}:{opened[-1].line}: ::: {opened[-1].name} is never closed")
    return opened[0].inside
