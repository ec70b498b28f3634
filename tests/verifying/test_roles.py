"""What the prose makes of each relation, and what later claims may then rest on."""

# ruff: noqa: E501

import pytest

import derive

LETTERS = {"definition": "D", "assumption": "A", "proved": "+", "refuted": "-", "undecided": "?",
           "unreadable": "!", "false on purpose": "F", "marked false, but proved": "T",
           "definition not read": "d", "assumption not read": "a"}  # fmt: skip
Q = r"Minimise $Q(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2$. "
S = r"Let $S = \sum_{i=1}^n (x_i - \bar x)^2$. "
V = r"The rate is $v = V s/(K + s)$. "
XY = r"Let $x = (1, 2, 3)$ and $y = (1, 1.1, 0.9)$. "
R = r"\frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sqrt{\sum (x_i - \bar x)^2 \sum (y_i - \bar y)^2}}"


def outcomes(text, folder, **options):
    (folder / "note.tex").write_text(text, encoding="utf-8")
    report = derive.verify_files(folder / "note.tex", **options)
    return "".join(LETTERS[finding.outcome] for finding in report.findings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # A second equation is a claim, across headings, until a cue.
        (S + r"\section{Next} $S = \sum x_i^2$", "D-"),
        (S + r"From now on $S = \sum x_i^2$, so $S \ge n \bar x^2$.", "DD+"),
        (S + r"If we expand the square, $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"Let us rewrite it: $S = \sum x_i^2$.", "D-"),
        (S + r"With the sum defined above, $S = \sum x_i^2$.", "D-"),
        (V + r"\section{Plots} In linear form the model is $1/v = 1/V + V/(K s)$.", "D-"),
        (V + r"Now consider the model $v = V s^2/(K + s^2)$. Then $1/v = 1/V + K/(V s^2)$.", "DD+"),
        (r"$\sum x_i^2 =: T$, so $T \ge 0$. Also $\sum x_i = U$ and $U = n \bar x$.", "D+D+"),
        (r"Then $b = T/S$, where $S = \sum x_i^2$ and $T = 2 S$. So $b = 2$.", "DDD+"),
        # A failed claim is not assumed.
        (S + r"So $S = \sum x_i^2$. Hence $\bar x = 0$.", "D-?"),
        (S + r"So $S = \sum x_i^2$. Hence $\bar x = 1$.", "D--"),
        (V + r"So $1/v = 1/V + V/(K s)$, or $s/v = s/V + V/K$, and $v < V$.", "D-?-"),
        (r"Let $u = 2$ and $w = 3 u$. So $w = 5$ and $2 w = 10$, but $w + u = 8$.", "DD-?+"),
        (S + r"Then $S = n w$. So $2 S = 2 n w$.", "D??"),
        (r"Let $e_i$ be the residuals and $E = \sum e_i^2$. Then $\sum e_i = 0$.", "D?"),
        (S + r"If the points are symmetric about the origin, then $S = \sum x_i^2$.", "D?"),
        # Assumptions last, and suppositions do not.
        (S + r"Assume $\bar x = 0$. \section{Next} $S = \sum x_i^2$", "DA+"),
        (S + r"If $\bar x = 0$, then $S = \sum x_i^2$. So $S \ge \sum x_i^2$.", "DA++"),
        (S + "If $\\bar x = 0$, all is well.\n\n$S = \\sum x_i^2$", "DA?"),
        (V + r"At $s = K$, $v = V/2$. In general $v = V K/(K + s)$.", "DA+-"),
        (V + r"When $v = V/2$, $s = 2 K$.", "DA-"),
        (r"Let $u = \sqrt{x^2}$. Then $u = x$ for $x \ge 0$.", "D+A"),
        (r"Let $u = \sqrt{x^2}$. Then \[ u = x \quad (x > 0) \]", "D+A"),
        (r"Take $a, b > 0$. Then $a + b \ge 2 \sqrt{a b}$.", "AA+"),
        (r"Here $0 < p < 1$. So $p^2 < p$.", "AA+"),
        # Assumptions in words, and those that a division makes.
        (S + r"So $S > 0$.", "D-"),
        (S + r"The $x_i$ are not all equal. So $S > 0$.", "D+"),
        (S + r"Let $b = 1/S$. Note that $S > 0$.", "DD+"),
        (r"The weights $w_i$ are positive. Let $W = \sum w_i$. Then $W > 0$.", "D+"),
        (S + r"It is positive unless $x_i$ is constant. So $\sum x_i > 0$.", "D-"),
        # Derivatives that vanish.
        (Q + r"$\partial Q/\partial a = 0$ gives $a = \bar y - b \bar x$.", "DA+"),
        (Q + r"$\partial Q/\partial a = 0$ gives $\sum x_i (y_i - a - b x_i) = 0$.", "DA-"),
        (Q + r"The normal equations include $\sum x_i (y_i - a - b x_i) = 0$.", "D+"),
        (Q + r"The solution has $\hat a = \bar y + \hat b \bar x$.", "D-"),
        (Q + r"Set $\partial Q/\partial a = 0$. $\partial Q/\partial a = 2 \sum (y_i - a - b x_i)$", "DA-"),
        (Q + r"$\partial Q/\partial a = 2 \sum (y_i - a) = 0$, so $a = \bar y - b \bar x$.", "D-A+"),
        (r"$y_i = a + b x_i + \epsilon_i$. " + Q + r"$\partial Q/\partial a = -2 \sum \epsilon_i$", "DD+"),
        (r"We fit $y_i = a + b x_i$. " + Q + r"Then $Q = 0$.", "DD-"),
        (Q + r"Repeat $a = a - h \, \partial Q/\partial a$.", "DA"),
        (Q + "Set $\\partial Q/\\partial a = 0$.\n% derive: claim\n$\\partial Q/\\partial a = 0$", "DA+"),
        # A theorem may use what its proof assumes.
        (S + r"\begin{theorem} $S = \sum x_i^2$ \end{theorem}"
         r"\begin{proof} We may assume $\bar x = 0$. \end{proof}", "D+A"),
        (S + r"\begin{theorem} $S = \sum x_i^2$ \end{theorem} \begin{proof} Clear. \end{proof}"
         r"Assume $\bar x = 0$.", "D-A"),
        # One slip is one refuted link, whether or not the next line repeats it.
        (r"Let $u = a + b$. $u^2 = a^2 + b^2 = a^2 + 2 a b + b^2 = u u$", "D-++"),
        (r"Let $u = a + b$. $u^2 = a^2 + b^2 = b^2 + a^2 = u u$", "D-++"),
        (r"Let $u = a + b$. $u^2 = a^2 + b^2 = a^2 - b^2$", "D--"),
        (r"Let $u = a + b$. $u^2 = a^2 - b^2 \ge 0$", "D-+"),
        (r"Let $u = a + b$. $u^2 = \oddity = u u$", "D!+"),
        (r"Let $u = 1/3$. $u \approx 0.33 \approx 0.333$", "D++"),
        # What we cannot read is not held against the text.
        (r"Let $u = \int f$ and $w = 2 u$. Then $w = 1$.", "dD?"),
        (r"$\operatorname{E}[x] = \mu$", "!"),
        # Comments.
        (S + "\n% derive: assume\n$\\bar x = 0$, so $S = \\sum x_i^2$.", "DA+"),
        (S + "$S = \\sum x_i^2$. % derive: false\n$S \\ge 0$", "DF+"),
        (S + "\n% derive: false\n$S \\ge 0$", "DT"),
        (S + "\n% derive: skip\n$S < 0$", "D"),
        (S + "\n% derive: define\n$S = n$, $S \\ge 1$", "DD+"),
        (S + "\n% derive: given \\bar x = 0\n$S = \\sum x_i^2$\n% derive: forget\n$\\bar x = 0$", "D+-"),
        (S + "\n% derive: forget all\n$S = 1$", "DD"),
        (S + "\\begin{align} S &\\ge 0 \\\\\n S &= 0 % derive: false\n\\end{align}", "D+F"),
        # Errors met in teaching texts.
        (XY + rf"The correlation is $r = {R} = 0.5$.", "DDD-"),
        (XY + rf"The correlation is $r = {R} = -0.5$.", "DDD+"),
        (XY + r"Let $s = \sqrt{\sum (x_i - \bar x)^2/n}$. So $s = \sum (x_i - \bar x)^2/n$.", "DDD-"),
        (r"Minimise $E(c,b) = \sum (\ln y_i - c - b x_i)^2$. The normal equations are"
         r"\[ b \sum x_i + n c = \sum y_i, \quad b \sum x_i + n c = \sum \ln y_i \]", "D-+"),
        (Q + r"At the minimum $\sum |y_i - a - b x_i| = 0$.", "D-"),
    ],
)  # fmt: skip
def test_roles_and_verdicts(text, expected, tmp_path):
    assert outcomes(text, tmp_path) == expected


def test_givens_and_the_base_of_logarithms_reach_the_document(tmp_path):
    text = r"So $\log(10 x) = 1 + \log x$ and $c^2 = 4$."
    assert outcomes(text, tmp_path, given=["c = 2", "x > 0"], log_base="10") == "++"
    assert outcomes(text, tmp_path, given=["c = 3", "x > 0"], log_base="e") == "--"


def test_a_claim_is_judged_without_the_givens_of_other_sections(tmp_path):
    section = r"Let $Q_#(a_#) = \sum (y_i - a_# x_i)^2$ and assume $c_# > 0$. At the minimum,"
    section += r" $\sum x_i y_i = a_# \sum x_i^2$. "
    (tmp_path / "long.tex").write_text("".join(section.replace("#", k) for k in "123456"))
    (theorem,) = derive.verify_files(tmp_path / "long.tex").findings[-1].verdict.theorems
    assert (len(theorem.context.definitions), len(theorem.context.hypotheses)) == (1, 1)
