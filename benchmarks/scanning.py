"""What the scanner sees in a folder, beside pandoc: `python -m benchmarks.scanning DIR`.

An equation of pandoc's counts as seen if we have one with the same letters round its first `=`.
Each file is copied out of its project, since pandoc knows nothing of a project's macros.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pypandoc

from derive import DeriveError
from derive.documents.scanning import scan
from derive.documents.scanning.items import Chain

DIALECTS = {".tex": "latex", ".ipynb": "ipynb"}
DIALECTS |= dict.fromkeys([".md", ".qmd", ".Rmd"], "markdown+tex_math_single_backslash")
UNPRINTED = re.compile(
    r"(?<![\\\d])%.*|\\\\(\[\w*\])?|\(\\#eq.*?\)|\\(label|tag|hspace|(text)?color)\*?\{.*?\}"
    r"|\\(begin|end)\{.*?\}(\[.\])?(\{[lcr|\d ]*\})?|\\[a-zA-Z]+"
)


def letters(latex: str) -> str:
    return re.sub(r"[^A-Za-z0-9={}]", "", UNPRINTED.sub("", latex))


def mark(latex: str) -> str:
    """Up to three letters on either side of the first `=` that is outside braces."""
    text, depth = letters(latex), 0
    for k, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if character == "=" and not depth:
            left, right = (re.sub("[{}=]", "", part) for part in (text[:k], text[k:]))
            return left[-3:] + right[:3]
    return ""


def formulas(tree: object) -> Iterator[str]:
    if isinstance(tree, dict) and tree.get("t") == "Math":
        yield tree["c"][1]
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from formulas(branch)


def printed(path: Path) -> str:
    items = scan(path).items
    parts = ([s.latex for s in i.sides] if isinstance(i, Chain) else [i] for i in items)
    return re.sub(
        "[{}=]", "", "".join(letters(p) for ps in parts for p in ps if isinstance(p, str))
    )


def main(folder: Path) -> None:
    documents = equations = missed = 0
    for source in sorted(path for path in folder.rglob("*") if path.suffix in DIALECTS):
        with TemporaryDirectory() as scratch:
            path = Path(shutil.copy(source, scratch))
            command = [pypandoc.get_pandoc_path(), "--sandbox", "-f", DIALECTS[path.suffix]]
            run = subprocess.run([*command, "-t", "json", path], capture_output=True)
            try:
                theirs, ours = formulas(json.loads(run.stdout)["blocks"]), printed(path)
            except (ValueError, DeriveError):
                continue
        documents += 1
        for latex in filter(mark, theirs):
            equations += 1
            if mark(latex) not in ours:
                missed += 1
                print(f"{source}: {latex[:100]!r}")
    own, pandoc = sum(os.times()[:2]), sum(os.times()[2:4])
    print(f"{equations - missed} of {equations} equations seen in {documents} documents")
    print(f"CPU time: {own:.1f} s, with this comparison; pandoc {pandoc:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
