"""Which relations a file holds, and on which lines."""

# ruff: noqa: E501

import json

import pytest

from derive import DeriveError
from derive.documents.prose.listings import from_points, from_table
from derive.documents.prose.sentences import Sentence, sentences
from derive.documents.scanning.passages import scan


def chains_in(path):
    units = sentences(scan(path))
    return [s.chain for unit in units if isinstance(unit, Sentence) for s in unit.statements]


def shown(path, text):
    """Each chain without spaces, and with the line of each right side that is not on the first."""
    path.write_text(text, encoding="utf-8")
    return " ".join(
        "".join(
            side.sign + side.latex + f"@{side.place.line}" * (k and side.place.line > 1)
            for k, side in enumerate(chain.sides)
        ).replace(" ", "")
        for chain in chains_in(path)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a=1$ \(b=2\) $$c=3$$ \[d=4\] $e=5$$f=6$ \ensuremath{g=7}", "a=1 b=2 c=3 d=4 e=5 f=6 g=7"),
        ("5\\% $a=1$ % $b=2$\n\\$3 $c=% no\n4$", "a=1 c=4@3"),
        (r"\verb|$a=1$| \begin{verbatim}$b=2$\end{verbatim} \iffalse $c=3$ \fi \url{x%y} $d=4$", "d=4"),
        (r"$a=1$ \end{document} $b=2$", "a=1"),
        ("\\begin{align}\na &= b \\label{x=1} \\\\[2pt]\n&\\le c \\tag*{A} \\end{align}", "a=b@2≤c@3"),
        ("\\begin{align} a &=\nb \\\\\n&\\quad - c \\\\ -d &= e \\end{align}", "a=b-c@2 -d=e@3"),
        (r"\begin{align} &a = b \\ &-d = e \end{align}", "a=b -d=e"),
        (r"\begin{align} a &= b & c &= d \\ e &= f \end{align}", "a=b c=d e=f"),
        (r"\begin{eqnarray} a & = & b \nonumber \\ & = & c \end{eqnarray}", "a=b=c"),
        (r"\begin{alignat}{2} a &+ b &&= c \\ d &- e &&= f \end{alignat}", "a+b=c d-e=f"),
        (r"\begin{multline} a + b \\ + c = \Big( d \\ - e \Big) \end{multline}", r"a+b+c=\Big(d-e\Big)"),
        (r"\[ \left\{ \begin{array}{l} a = b \\ c = d \end{array} \right. \]", "a=b c=d"),
        (r"\begin{align} a &= b && \text{as $x=1$} \\ \intertext{so} &= c \end{align}", "a=b=c"),
        (r"\begin{align} a &= b && \text{since } u = v \\ &= c \end{align}", "a=b=c u=v"),
        (r"\[ a \overset{(3)}{=} b \stackrel{!}{=} c \overset{\rm def}= d \]", "a=b≐c≔d"),
        (r"\[ a = b, \quad c = d \text{ and } e := f \implies g \neq h. \]", "a=b c=d e≔f g≠h"),
        (r"\[ \boxed{a = b} \qquad (1) \] \[ c = \boxed{d + e} \]", "a=b c={d+e}"),
        (r"\[ \text{SSE} = 2 \text{MSE} \quad \text{for } i = 1, \dots, n \]", r"\text{SSE}=2\text{MSE}"),
        (r"$a = 2\mathrm{e}^2$ $b = 20\,^\circ\mathrm{C}$", r"a=2\mathrm{e}^2 b=20"),
        (r"\begin{align} a &= \left( b \right. \\ & \left. {} + c \right) \end{align}", r"a=\left(b+c\right)"),
        (r"\begin{align} a &= b \displaybreak[0]\\ &= c \end{align}", "a=b=c"),
        (r"$a = 2.5\,\mathrm{mg\,L^{-1}}$ $b = \SI{1e3}{\metre}$ $c = 0,5 x$", r"a=2.5 b=1\times10^{3} c=0,5x"),
        (r"$\sum_{i=1}^n x_i$ $f(a=1)$ $i \ne j$", ""),
        (r"\newcommand{\f}[2][k]{#1+#2} $\f{a} = \f[b]c$", "k+a=b+c"),
        (r"\def\p(#1,#2){#1-#2} \let\q\p \def\p{z} $\q(a,b) = \p$", "a-b=z"),
        (r"\let\old\phi \let\phi\varphi \let\varphi\old $\phi = \varphi$", r"\varphi=\phi"),
        (r"\DeclareMathOperator*{\rss}{RSS} $\rss = 1$", r"\operatorname{RSS}=1"),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x} = 1$", r"\left|x\right|=1"),
        (r"\NewDocumentCommand{\s}{O{i} m}{#2_#1} $\s{x} = \s[j]{y}$", "x_i=y_j"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}", "a=b"),
        ("\\def\\m{\n\nx}\\newcommand\\g[1]{\n#1}\n$a = \\g{\nb}$", "a=b@6"),
    ],
)  # fmt: skip
def test_latex(text, expected, tmp_path):
    assert shown(tmp_path / "a.tex", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is $5 = cheap, not $7. So $a=1$ costs $2 and $b=2$.", "a=1 b=2"),
        ("Set $HOME=x and $PATH, or $ a = 1 $.", "a=1"),
        ("`$a=1$` ``x ` $b=2$`` <!-- $c=3$ --> <code>$d=4$</code> \\$e=5$", ""),
        ("---\nt: $a=1$\n---\n```\n$b=2$\n```\n\n    $c=3$\n\n$d=4$", "d=4@10"),
        ("$$\na\n=\nb\n+ c\n\n    - d\n$$ {#eq-1}\n$e=f$", "a=b+c-d@4 e=f@9"),
        ("> $$\n> a = b\n> $$", "a=b@2"),
        ("```math\na = b\n```\n$`c=d`$ \\(e=f\\)", "a=b@2 c=d@4 e=f@4"),
        ("\\begin{align}\na &= b \\\\\n&= c\n\\end{align}", "a=b@2=c@3"),
        ("$\\newcommand{\\m}{x}$\n\\def\\n{y}\n$\\m\\_1 = \\n$", "x_1=y@3"),
        ("| a | b |\n|---|---|\n| $c=d$ | $e=f$ |\n\n$g=|h|$", "c=d@3 e=f@3 g=|h|@5"),
    ],
)
def test_markdown(text, expected, tmp_path):
    assert shown(tmp_path / "a.md", text) == expected


def test_a_notebook_gives_cells_and_lines_within_them(tmp_path):
    cells = [("code", "$a=1$"), ("markdown", ["one\n", "$b=2$"]), ("raw", "$c=3$")]
    path = tmp_path / "a.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": k, "source": s} for k, s in cells]}))
    assert [chain.sides[1].place for chain in chains_in(path)] == [(path, 2, 2)]


def test_included_files_share_macros_and_keep_their_own_places(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "course.sty").write_text(r"\newcommand{\m}{x}")
    (tmp_path / "parts/one.tex").write_text("\n$\\m = 1$ \\input two")
    (tmp_path / "parts/two.tex").write_text("$b = 2$")
    text = "\\usepackage{amsmath, course}\\input{parts/one}\n\n$c = 3$"
    assert shown(tmp_path / "a.tex", text) == "x=1@2 b=2 c=3@3"
    files = [chain.sides[1].place.file.name for chain in chains_in(tmp_path / "a.tex")]
    assert files == ["one.tex", "two.tex", "a.tex"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_windows_saves_them(encoding, newline, tmp_path):
    path = tmp_path / "a.tex"
    text = "% Résumé of the café lecture\nWe let\n$a = b$ hold.\n"
    path.write_text(text, encoding=encoding, newline=newline)
    assert [(c.sides[1].latex, c.sides[1].place.line) for c in chains_in(path)] == [("b", 3)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (r"\def\a{\a} $x = \a$ $y = 1$", "calls itself"),
        (r"\def\a{x\b}\def\b{\a\a} $x = \a$ $y = 1$", "calls itself"),
        (r"\def\a#1{\a{#1#1}} $x = \a{z}$ $y = 1$", "calls itself"),
        ("$x = 1 and so on\n\n$y = 1$", "never closed"),
    ],
)
def test_a_fault_spoils_only_its_own_formula(text, fault, tmp_path):
    (tmp_path / "a.tex").write_text(text)
    spoilt, sound = chains_in(tmp_path / "a.tex")
    assert fault in spoilt.fault
    assert (sound.fault, sound.sides[0].latex) == ("", "y")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", r"\input{a}", "a.tex:1: a includes itself"),
        ("a.qmd", "\n{{< include a.qmd >}}", "a.qmd:2: a.qmd includes itself"),
        ("a.tex", r"\input{gone}", "cannot find the included file gone"),
        ("a.tex", "% derive: asume", "a.tex:1: after 'derive:' write one of assume"),
        pytest.param("a.md", "words " * 10**6, "limit", id="large"),
        ("a.ipynb", "{", "a.ipynb:1: not a notebook"),
        ("a.ipynb", '{"cells": [3]}', "not a notebook"),
        ("a.ipynb", '{"cells": [{"cell_type": "md", "source": ""}]}', "cell 1 is 'md', not"),
        ("a.docx", "", "not a .tex"),
    ],
)
def test_bad_input_is_refused_with_its_place(name, text, message, tmp_path):
    with pytest.raises(DeriveError, match=message):
        shown(tmp_path / name, text)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("i x_i y_i x_i^2, 1 1 2 1, 2 3 5 9, Total 4 7 10", ["x_i = (1, 3)", "y_i = (2, 5)"]),
        ("x 1 2 4, y −1 0.5 2", ["x = (1, 2, 4)", "y = (-1, 0.5, 2)"]),
        ("x y, 1 2, 3 5, 4 7", ["x = (1, 3)", "y = (2, 5)"]),
        ("x y, 1 2, ⋮ ⋮, 4 7", []),
        ("Year Sales, 1 2, 3 4", []),
    ],
)
def test_tables_of_data(rows, expected):
    assert from_table([row.split() for row in rows.split(",")]) == expected


def test_points_are_data_only_in_one_run():
    assert from_points("(1, 2), (2,3) and (4, -1)") == ["x = (1, 2, 4)", "y = (2, 3, -1)"]
    assert from_points("(1, 2), (2, 3), unlike (4, 1), (5, 2)") == []
