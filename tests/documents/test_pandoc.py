"""Pandoc is the second opinion on which formulas a file prints."""

import json
import random
import re
from itertools import count

import pypandoc
import pytest

from derive import verify_files
from derive.documents.scanning import scan
from derive.documents.scanning.items import Chain

# Each F becomes a formula of its own, and each B another block.
MARKDOWN = [
    "Then $F$, or\n$F$ for $5 and $6.", "$$\nF\n$$", "so $$F$$ holds", r"\(F\) and \[F\]",
    "`$F$` and **$F$**", "<!-- $F$ -->", "```python\n$F$\n```", "~~~\n$$F$$\n~~~",
    "[a $F$](http://a.b/c_d) x^[$F$]", "| a | b |\n|---|---|\n| $F$ | $F$ |", "## On $F$",
    "<span>$F$</span>", "$$\nF\n+ 0\n$$ {#eq-a}", "Words.\n\n    $F$\n\nWords.",
    "::: {.callout-note}\nB\n:::", "> $F$\n>\n> B", "-   $F$\n\n    B", "1.  $F$\n\n    B",
    "(a) $F$\n\n    B", "(@) $F$\n\n    B", "Term\n:   $F$\n\n    B", "<div>\nB\n</div>",
]  # fmt: skip
LATEX = [
    "Then $F$, or \\(F\\) at 5\\%.", r"\[ F \]", "$$F$$", "% $F$\nWords.", r"\verb|$F$|",
    r"\begin{equation} F \label{a} \end{equation}", r"\begin{align*} F \\ F \end{align*}",
    r"\section{On $F$} x\footnote{$F$}", r"\emph{$F$}", r"\iffalse $F$ \fi", r"\m{F}",
    "\\begin{verbatim}\n$F$\n\\end{verbatim}", r"\begin{tabular}{cc} $F$ & $F$ \\ \end{tabular}",
    "\\begin{itemize}\\item $F$\n\nB\n\\end{itemize}", "\\begin{proof}\nB\n\\end{proof}",
]  # fmt: skip


def made(blocks, rng, depth=0):
    def inner(found):
        plain = [block for block in blocks if not block.startswith(("Words", "##"))]
        lines = made(plain if depth < 2 else blocks[:3], rng, depth + 1).split("\n")
        return "\n".join(found[1] + line for line in lines)

    return re.sub(r"(?m)^([ >]*)B$", inner, rng.choice(blocks))


def formulas(tree):
    if isinstance(tree, dict) and tree.get("t") == "Math":
        yield from re.findall(r"x = (\d+)", tree["c"][1])
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from formulas(branch)


def ours(path):
    chains = (item for item in scan(path).items if isinstance(item, Chain))
    return [side.latex.split()[0] for chain in chains for side in chain.sides[1:]]


@pytest.mark.parametrize(
    ("name", "dialect", "blocks"),
    [("a.md", "markdown+tex_math_single_backslash", MARKDOWN), ("a.tex", "latex", LATEX)],
    ids=["markdown", "latex"],
)
def test_we_see_what_pandoc_sees(name, dialect, blocks, tmp_path):
    rng, numbers = random.Random(1), count()
    text = "\n\nWords.\n\n".join(made(blocks, rng) for _ in range(400))
    text = re.sub(
        "F", lambda _: f"x = {next(numbers)}", r"\newcommand{\m}[1]{$#1$}" + "\n\n" + text
    )
    (path := tmp_path / name).write_text(text)
    theirs = list(formulas(json.loads(pypandoc.convert_text(text, "json", dialect))))
    assert len(theirs) > 300
    assert sorted(ours(path)) == sorted(theirs)


def test_a_word_file_is_checked_by_paragraph(tmp_path):
    text = "# Squares\n\nFor any $a$, $a + a = 2a$.\n\nExpanding gives\n\n$$(a + b)^2 = a^2 + b^2$$"
    pypandoc.convert_text(text, "docx", "markdown", outputfile=tmp_path / "a.docx")
    found = [(f.place.line, f.outcome) for f in verify_files(tmp_path / "a.docx").findings]
    assert found == [(2, "proved"), (4, "refuted")]
