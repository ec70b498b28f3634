"""Which relations a file holds, and on which lines."""

# ruff: noqa: E501

import json
import random

import pytest

from derive import DeriveError
from derive.documents.scanning import scan
from derive.documents.scanning.items import Begin, Chain, End, Heading, Table


def chains_in(path):
    return [item for item in scan(path).items if isinstance(item, Chain) and item.sides[1:]]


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
        (r"\begin{align} a &= b && \text{as $x=1$} \\ \intertext{so} &= c \end{align}", "a=b=c x=1"),
        (r"\begin{align} a &= b && \text{since } u = v \\ &= c \end{align}", "a=b=c u=v"),
        (r"\[ a \overset{(3)}{=} b \stackrel{!}{=} c \overset{\rm def}= d \]", "a=b≐c≔d"),
        (r"\[ a = b, \quad c = d \text{ and } e := f \implies g \neq h. \]", "a=b c=d e≔f g≠h"),
        (r"\begin{align} &a \\ &\text{since $x = 1$ and $y = 2$} \\ &= b \end{align}", "a=b x=1 y=2"),
        (r"\begin{align} &a = b \\ &\text{using } x = 1 \\ &= c \end{align}", "a=b=c x=1"),
        (r"\begin{align} a &= b \\ \text{since } x &= y \\ &= 1 \end{align}", "a=b x=y=1"),
        (r"\begin{align} a &= b = \text{by the rule for $u$} \\ &= c \end{align}", "a=b=c"),
        (r"\begin{align} a &= \left(\left[ b \right.\right. \\ &\left.\left. - c \right]\right) \end{align}", r"a=\left(\left[b-c\right]\right)"),
        (r"$a + b$ $= c$", "a+b=c"),
        (r"\begin{align} &a \\ &= b \\ &\qquad \text{by $u$ or $v$} \\ &= c \end{align}", "a=b=c"),
        (r"\[ \boxed{a = b} \qquad (1) \] \[ c = \boxed{d + e} \]", "a=b c={d+e}"),
        (r"\[ \text{SSE} = 2 \text{MSE} \quad \text{for } i = 1, \dots, n \]", r"\text{SSE}=2\text{MSE} i=1,\dots,n"),
        (r"$a = 2\mathrm{e}^2$ $b = 20\,^\circ\mathrm{C}$", r"a=2\mathrm{e}^2 b=20\,^\circ\mathrm{C}"),
        (r"\begin{align} a &= \left( b \right. \\ & \left. {} + c \right) \end{align}", r"a=\left(b+c\right)"),
        (r"\begin{align} a &= b \displaybreak[0]\\ &= c \end{align}", "a=b=c"),
        (r"$a = 2.5\,\mathrm{mg\,L^{-1}}$ $b = \SI{1e3}{\metre}$ $c = 0,5 x$", r"a=2.5\,\mathrm{mg\,L^{-1}} b=1\times10^{3}\,\mathrm{m} c=0,5x"),
        (r"$\sum_{i=1}^n x_i$ $f(a=1)$ $X \sim N(0, 1)$", ""),
        (r"\newcommand{\f}[2][k]{#1+#2} $\f{a} = \f[b]c$", "k+a=b+c"),
        (r"\def\p(#1,#2){#1-#2} \let\q\p \def\p{z} $\q(a,b) = \p$", "a-b=z"),
        (r"\let\old\phi \let\phi\varphi \let\varphi\old $\phi = \varphi$", r"\varphi=\phi"),
        (r"\DeclareMathOperator*{\rss}{RSS} $\rss = 1$", r"\operatorname{RSS}=1"),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x} = 1$", r"\left|x\right|=1"),
        (r"\NewDocumentCommand{\e}{o g}{E\IfValueT{#1}{_#1}\IfNoValueF{#2}{(#2)}} $\e[t]{x} = \e y$", "E_t(x)=Ey"),
        (r"\NewDocumentCommand{\b}{s m}{\IfBooleanTF{#1}{[#2]}{(#2)}} $\b*{x} = \b{y}$", "[x]=(y)"),
        (r"\NewDocumentCommand{\s}{O{i} m}{#2_#1} $\s{x} = \s[j]{y}$", "x_i=y_j"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}", "a=b"),
        ("\\def\\m{\n\nx}\\newcommand\\g[1]{\n#1}\n$a = \\g{\nb}$", "a=b@6"),
        (r"\let\ifa\iffalse $a=1$ \ifa $b=2$ \ifx xy \fi \else $c=3$ \fi", "a=1 c=3"),
        (r"\newif\ifa \ifa $a=1$ \fi \atrue \ifa $b=2$ \else $c=3$ \fi $d \iff e=5$", "b=2 e=5"),
        (r"\ifdefined\x $a=1$ \else $b=2$ \fi", "a=1 b=2"),
        (r"\expandafter\def\csname m\endcsname{x} $\m = \csname m\endcsname$", "x=x"),
        (r"\newcolumntype{C}{>{$}c<{$}} \begin{document} $a=1$", "a=1"),
        (r"\renewenvironment{align}{}{} \def\[{\@x} \begin{align} a=1 \end{align} \[b=2\]", "a=1 b=2"),
        (r"\section{When $a=1$} x\footnote{As $b=2$.} \caption{$c=3$}", "a=1 b=2 c=3"),
        ("<<a>>=\nx$a = y$b\n@\n$c=3$", "c=3@4"),
        (r"\[ \fbox{$a=1$} \] \[ \colorbox{red}{$b=2$} \] \[ \underline{c=3} \] \[ \underline{x}=4 \]", r"a=1 b=2 c=3 \underline{x}=4"),
        (r"$a{=}1$ $b\mathrel{=}2$ $\pi{}={}3$ $d {\color{red}= 4}$ $e \textcolor{red}{\le} 5$", r"a=1 b=2 \pi{}=3 d=4 e≤5"),
        (r"$\mbox{\boldmath $X$} = {\bf y} + \mbox{\bf z} + {\rm d}x$", r"{\boldsymbol{X}}={\mathbf{y}}+\textbf{z}+{\mathrm{d}}x"),
        (r"$\mathbf{y = X b}$ $\bf u = v$", r"\mathbf{y}=\mathbf{Xb} \mathbf{u}=\mathbf{v}"),
        (r"\begin{numcases}{} a=1 \\ b=2 \end{numcases} \begin{numcases}{f=} 1 & $x>0$ \end{numcases}", r"a=1 b=2 f=\begin{cases}1&x>0\end{cases}"),
        (r"\[ \begin{matrix} a=1 \\ b=2 \end{matrix} \] \[ \eqalign{c&=3 \cr &=4} \]", "a=1 b=2 c=3=4"),
        (r"\[ \begin{pmatrix} a \\ b \end{pmatrix} = \left[ \begin{array}{c} 1 \\ 2 \end{array} \right] \]", r"\begin{pmatrix}a\\b\end{pmatrix}=\left[\begin{array}{c}1\\2\end{array}\right]"),
        (r"\[ f = \left\{ \begin{array}{ll} 1 & x>0 \\ 0 & x=0 \end{array} \right. \]", r"f=\begin{cases}1&x>0\\0&x=0\end{cases}"),
        (r"\[ \begin{array}{rcrcl} x &+& y &=& 1 \\ &-& y &=& 2 \end{array} \]", "x+y=1 -y=2"),
        (r"\begin{align} a &= b \\ \intertext{and as $u = v$,} &= c \end{align}", "a=b=c u=v"),
        (r"\begin{align} a &= b & c &= d \\ &= e & &= f \end{align}", "a=b=e c=d=f"),
        (r"\begin{align} a &= b & -c &= d \end{align} \[ a = b \quad -1 < x \]", "a=b -c=d a=b -1<x"),
        (r"\[ a = b \\ c \\ d = e \] \begin{align} a &= b \\ &\quad (c + d) \end{align}", "a=b d=e a=b(c+d)"),
        (r"\[ a = b - \\ - c = \\ = d \]", "a=b-c=d"),
        (r"\[ a = b = \] \[ = c \] \[ + d \] and $e$ = $f$", "a=b=c+d e=f"),
        (r"\begin{align} a &= (b \\ &= c) \end{align} $((u) = v$", "a=(b=c) ((u)=v"),
        (r"$(a = b)$ \[ c = d \ \ \ e = f \] \[ g = h \;\; i \]", r"a=b c=d e=f g=h\;i"),
        (r"\[ H_0: a = 0 \quad \text{vs} \quad H_1 : a \ne 0 \] $6 : 3 = 2$", "a=0 a≠0 6:3=2"),
        (r"\[ (1) \quad a = b \] \[ (ii)\ c = d \] \[ e = f \;\; (2.3) \] \[ g = h \cdots (4) \]", "a=b c=d e=f g=h"),
        (r"\[ \text{Step 2: } a = b \text{ (by parts)} \] \[ \text{log } x = y \text{ sgn } z \]", r"a=b \text{log}x=y\text{sgn}z"),
        (r"\[ a = b \quad where \quad c = d \] \[ e = f \; \forall x \]", "a=b c=d e=f"),
        (r"$E = 40 \text{ kJ} = \qty{4e4}{\joule\per\mole}$ $x = 0 \text{ für } y = 1$", r"E=40\text{kJ}=4\times10^{4}\,\mathrm{J\,mol^{-1}} x=0 y=1"),
        (r"$2x = 4 \rightarrow x = 2$ $a = b \to c$ $d = e \sim N$ $f \propto g = h$", "2x=4 x=2 a=b→c d=e∼N f∝g=h"),
        (r"$a = b - 2<x,y>$ $m < < n = 1$ $K =$ gain $\le$", r"a=b-2\langlex,y\rangle m≪n=1"),
        (r"$a = 0 \wedge b = 0$ $c = d \overset{p}{\to} e = f$", "a=0 b=0 c=d→e=f"),
        (r"\def\g{\ensuremath{\,|\,}} $E_{}[a \g b] = 1 \text{, var} = 2$", r"E[a\,|\,b]=1 \text{var}=2"),
        (r"\begin{align} a &= b & (\text{why}) \\ &= c & \pmod 2 \end{align}", r"a=b=c\pmod2"),
        (r"\begin{split} a = 2 &\left[ b \right. \\ &\left. - c \right] \end{split}", r"a=2\left[b-c\right]"),
        (r"$\cal{R}(x) = \bf{y} + z$ \[ \min w \ s.t. \ w = 1 \]", r"\mathcal{R}(x)=\mathbf{y}+z w=1"),
        (r"$a = b^*, c = d^+$ $y = 2.x$ $x != 0$ $Y | X = x \sim N$ $u = e, e \overset{iid}{\sim} N$", "a=b^{*} c=d^{+} y=2.x x≠0 u=e"),
        (r"\begin{align} a &= b \\ \text{Std. Dev. } &= c \\ \text{so} &= d \\ \text{s.e.}(b) &= 2 \end{align}", r"a=b \text{Std.Dev.}=c=d \text{s.e.}(b)=2"),
        (r"\[ v = 10 \quad \text{m/s} \\ = 36 \quad \text{km/h} \] $y = b_1 \text{years at school}$", r"v=10\,\text{m/s}=36\,\text{km/h} y=b_1\text{yearsatschool}"),
        (r"\begin{multline} a b \\ c = d \end{multline} \[ e = f \quad (\text{as } u = v) \]", "abc=d e=f u=v"),
        (r"\begin{multline} v = 2 \\ \begin{pmatrix} a \\ b \end{pmatrix} \end{multline}", r"v=2\begin{pmatrix}a\\b\end{pmatrix}"),
        (r"\[ \text{因此} a = b \quad \ldots (1) \]", "a=b"),
        (r"\begin{align} a &= b \\ &\quad \text{$k$ × \eqref{e}} \\ &\quad \text{as } u = v \\ &= c \end{align}", "a=b=c u=v"),
        (r"\[ \begin{array}{r} a = b\#\left( 1 \right) \end{array} \]", "a=b"),
        (r"$m = \unit[2]{kg}$ $v = \unitfrac[3]{m}{s}$ $\qty[a] = \si[per-mode=x]{m}$", r"m=2\,\mathrm{kg} v=3\,\mathrm{m/s} [a]=\mathrm{m}"),
        (r"\def\{{\char`\{} $<x,y>=\{1\}$ $\sum_{i}^{n}{x_i = 0}$", r"\langlex,y\rangle=\{1\} \sum_{i}^{n}x_i=0"),
        (r"\begin{align} \nabla &(a x) = a \uncover<2->{\\ &= b} \quad (0 < x, t > 0) \end{align}", r"\nabla(ax)=a=b 0<x t>0"),
        (r"\[ \tcboxmath[left=1pt]{a = \alert<3>{b} \only<1>{c}} \]", r"a={b}\only{c}"),
        (r"\def\D{b - c} $\sqrt\D = \frac{a}\D + \frac\D 2 + \D$", r"\sqrt{b-c}=\frac{a}{b-c}+\frac{b-c}2+b-c"),
        (r"\[ a \xlongequal{why} b \\ \mathrel{\phantom{=}} - c \]", "a=b-c"),
        (r"$X \overset{d}{=} Y$ $<x> = \left< y \right>$ $a \not= b$", r"X∼Y \langlex\rangle=\left\langley\right\rangle a≠b"),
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
        (
            '!!! note\n\n    $a=1$\n\n=== "Tab"\n\n    $b=2$\n\n??? tip\n    $$\n    c=3\n    $$',
            "a=1@3 b=2@7 c=3@11",
        ),
        (
            "```{note}\n$a=1$\n```\n:::{tip} $b=2$\n{math}`c=3`\n:::\n```{r}\nx$a = y$b\n```",
            "a=1@2 b=2@4 c=3@5",
        ),
        (
            "````{exercise}\n```python\n$a=1$\n```\n```{math}\n:label: x\n\nb=2\n\nc=3\n```\n````",
            "b=2@8 c=3@10",
        ),
        (
            "(a) One\n\n    $a=1$\n\nTerm\n:   Two\n\n    $b=2$\n\n[^n]: Three\n\n    $c=3$",
            "a=1@3 b=2@8 c=3@12",
        ),
        ("- ```sh\n  $a=1$\n  ```\n- $b=2$", "b=2@4"),
        (
            "\\\\(a=1\\\\) \\\\[b=\\\\{2\\\\}\\\\] \\[not math\\] $$c &lt; 3$$ so",
            "a=1 b=\\{2\\} c<3",
        ),
        ("$$ y = `r f(a=b$c)` x $$\n\n$z = `r d`$ and $$a=1$$", "y=`rf(a=b$c)`x z=`rd`@3 a=1@3"),
        ("A stray $$ here.\n\nWe go on to\n\n$$a=1$$\n\nand\n\n$$b=2$$", "a=1@5 b=2@9"),
        ("+---+---+---+\n| $a$ | $= b$ | $+1$ |\n+---+---+---+", "a=b@2"),
        (
            r"<http://a.b/$c> $a=1$ \\begin{align} b &= 2 \\\\ &= 3 \\end{align} {{< katex >}}c=4{{< /katex >}}",
            "a=1 b=2=3 c=4",
        ),
        ("```{note}\n% $a=1$\n$b=2$\n```", "b=2@3"),
        ("\\[see $a=1$\\] and \\( left open\n\nWe then have $b=2$ \\)", "a=1 b=2@3"),
        ("---\n\n$a=1$\n\n---\n$b=2$", "a=1@3 b=2@6"),
        (
            "\\begin{equation}\na=1 (\\#eq:a)\n\\end{equation}\n$$b=2$$ (label)\n$p=5%$",
            "a=1@2 b=2@4 p=5\\%@5",
        ),
        (
            '<div>\n\n    $a=1$\n\n</div> <code> $b=2$ <script type="math/tex">c=3</script>',
            "a=1@3 b=2@5 c=3@5",
        ),
        ("\\newcommand{\\m}[1]{\n  x_#1}\n$\\m1 = 2 \\text{ if $y=3$}$", "x_1=2@3 y=3@3"),
    ],
)
def test_markdown(text, expected, tmp_path):
    assert shown(tmp_path / "a.md", text) == expected


def outline(path, text):
    path.write_text(text, encoding="utf-8")
    marks = {Begin: "<{0.kind}", End: ">", Heading: "#{0.level}", Chain: "$", Table: "{0.rows}"}
    return " ".join(marks[type(i)].format(i) for i in scan(path).items if type(i) in marks)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.tex", r"\newtheorem{s}{Lemma} \section*{A} \begin{s} $a$ \end{s} \begin{proof} $b$\footnote{$c$}", "#2 <theorem $ > <proof $ <aside $ > >"),
        ("a.tex", r"\begin{itemize} \item $a$ \begin{enumerate} \item $b$ \end{enumerate} \item \end{itemize} $c$", "<item $ <item $ > > $"),
        ("a.tex", r"\begin{tabular}{cc} $x$ & y \\ \hline 1 & 2 \end{tabular}", "[['x', 'y'], ['1', '2']] <item $ > <item >"),
        ("a.tex", r"\part{A} \begin{parts} \part[2] $a$ \part $b$ \end{parts}", "#1 <item $ > <item $ >"),
        ("a.md", "A\n===\n::: {#thm-a}\n## Title\n$a$\n:::\n::: {.callout-tip} Proof\n$b$\n:::\n### B", "#1 <theorem $ > <proof $ > #3"),
        ("a.md", "1. $a$\n   - $b$\n2. $c$\n\n$d$", "<item $ <item $ > > <item $ > $"),
        ("a.md", "```{exercise-start}\n```\n$a$\n```{exercise-end}\n```\n$b$", "<example $ > $"),
        ("a.md", "| $x$ | y |\n|--|--|\n| 1 | **2** |", "[['x', 'y'], ['1', '2']] <item $ > <item >"),
    ],
)  # fmt: skip
def test_blocks_nest_and_balance(name, text, expected, tmp_path):
    assert outline(tmp_path / name, text) == expected


def test_chains_know_their_joints_remarks_and_comments(tmp_path):
    (path := tmp_path / "a.tex").write_text(
        "\\begin{align} a &\\overset{(3)}{=} b, c = d \\\\ e &= f && \\text{by parts} \\\\\n"
        "\\implies g &= h % derive: false\n\\end{align}"
        "\\begin{algorithmic} $k = k + 1$ \\end{algorithmic}"
    )
    assert [(c.joint, c.sides[1].remark, c.sides[1].directive) for c in chains_in(path)] == [
        ("", "(3)", ""),
        ("beside", "", ""),
        ("row", "by parts", ""),
        ("implies", "", "false"),
        ("", "", "skip"),
    ]


def test_a_comment_passes_over_lone_terms_but_not_over_words(tmp_path):
    (path := tmp_path / "a.tex").write_text("% derive: assume\n$x$ has $u \\text{ independent }$")
    chains = (item for item in scan(path).items if isinstance(item, Chain))
    assert [chain.sides[0].directive for chain in chains] == ["", "assume"]


def test_prose_comes_without_its_markup(tmp_path):
    (path := tmp_path / "a.md").write_text("**Let** the [mean](a_(b).md) <b>of</b> _x_ &amp; y")
    assert scan(path).items[0].split() == ["Let", "the", "mean", "of", "x", "&", "y"]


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
        (r"\[ \mybox{x = 1} \] $y = 1$", "round a whole relation"),
        ("$x = " + "{" * 200 + "}" * 200 + "$ $y = 1$", "nested"),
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
        ("a.tex", "% derive: asume", "a.tex:1: after 'derive:' write one of assume"),
        pytest.param("a.md", "words " * 10**6, "limit", id="large"),
        ("a.ipynb", "{", "a.ipynb:1: not a notebook"),
        ("a.ipynb", '{"cells": [3]}', "not a notebook"),
        ("a.ipynb", '{"cells": [{"cell_type": "md", "source": ""}]}', "cell 1 is 'md', not"),
        ("a.docx", "", "not a Word file"),
        ("a.pdf", "", "not a .tex"),
        ("a.md", "", "is empty"),
    ],
)
def test_bad_input_is_refused_with_its_place(name, text, message, tmp_path):
    with pytest.raises(DeriveError, match=message):
        shown(tmp_path / name, text)


MARKUP = r"""
    $ $$ \( \) \[ \] \\( { } [ ] ( ) & \\ % #1 _ ^ ~ ` ``` ```{note} ::: !!! | |-| > * - + : := = = < , .
    a x 1 \quad \; \begin \begin{align} \end{align} \begin{array} \end{array} \begin{numcases} \item
    \begin{tabular} \end{tabular} \begin{proof} \end{proof} \def\a \let\a \a \newif \iffalse \fi \input
    \text{ \text{a} \intertext \overset \mbox \bf \left\{ \right. \footnote \SI \to \implies <!-- -->
""".split()  # noqa: SIM905


def test_any_markup_is_scanned_into_balanced_blocks_or_refused(tmp_path):
    rng, pieces, scanned = random.Random(0), [*MARKUP, " ", "\n", "\n\n", "    "], 0
    for _ in range(1500):
        body = "".join(rng.choices(pieces, k=rng.randint(1, 14)))
        path = tmp_path / rng.choice(["a.md", "a.tex"])
        path.write_text(rng.choice(["%s", "$$%s$$", "$$a=%s$$"]) % body)
        try:
            items = scan(path).items
        except DeriveError:
            continue
        blocks, scanned = [], scanned + 1
        for item in items:
            blocks += [item.kind] if isinstance(item, Begin) else []
            assert not isinstance(item, End) or blocks.pop() == item.kind, body
        assert not blocks, body
    assert scanned > 1400
