"""What the prose makes of each relation, and what later claims may then rest on."""

# ruff: noqa: E501

import pytest

import derive

LETTERS = {"definition": "D", "assumption": "A", "proved": "+", "refuted": "-", "undecided": "?",
           "unreadable": "!", "false on purpose": "F", "marked false, but proved": "T",
           "definition not read": "d", "assumption not read": "a"}  # fmt: skip
Q = r"Minimise $Q(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2$. "
K = r"Let $Q(k) = \sum (y_i - k x_i)^2$ and $\hat k = \sum x_i y_i / \sum x_i^2$. "
S = r"Let $S = \sum_{i=1}^n (x_i - \bar x)^2$. "
W = r"Let $m = \sum w_i x_i / \sum w_i$. "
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
        (r"Assume $\sum u_i = \sum v_i = \sum w_i = 0$. So $\bar u + \bar w = 0$.", "AAA+"),
        (r"Assume $\sum u_i = n \bar v = 2 \sum v_i$.", "A-"),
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
        # A cue reaches no further than its clause, and a reminder is a claim.
        (S + r"Denoting the mean by $m$, the sum is $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"Here is the shortcut: $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"We write $S = \sum x_i^2 + n \bar x^2$ to save work.", "D-"),
        (S + r"For any data set $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"With $T = \sum x_i$, $S = \sum x_i^2 + T^2/n$.", "DD-"),
        (S + r"Assuming $n > 1$, $S = \sum x_i^2 + n \bar x^2$.", "DA-"),
        (S + r"So $b = 1/S$, where $S = \sum x_i^2 + n \bar x^2$.", "DD-"),
        (S + r"We assume that you know sums. \[ S = \sum x_i^2 - \bar x^2 \]", "D-"),
        (S + r"Unless all is flat, the ratio $q = 1/S$ exists. So $q S = 1$.", "DD+"),
        (V + r"Next consider the equation $s/v = s/V + V/K$.", "D-"),
        (V + r"The reciprocal form is now $1/v = 1/V + V/(K s)$.", "D-"),
        (r"Let $p = a + b$. Therefore $a - b = t$.", "D?"),
        # New meanings.
        (S + r"Henceforth $S = \sum x_i^2$. So $S \ge n \bar x^2$.", "DD+"),
        (S + r"We reuse the letter: $S = \sum x_i^2$. So $S \ge n \bar x^2$.", "DD+"),
        (S + r"The letter $S$ now stands for a slope, with $S > 1$. So $S^2 > S$.", "DA+"),
        (S + r"Suppose instead that all is raw. The sum becomes $S = \sum x_i^2$.", "DD"),
        (V + r"For a cooperative enzyme, $v = V s^h/(K + s^h)$, so $1/v = 1/V + K/(V s^h)$.", "DD+"),
        (r"Suppose $f(x) = x^2$. Suppose $f(x) = x^3$. Then $f'(x) = 3 x^2$.", "DD+"),
        (r"Let $x = (1, 2)$. A second class has $x = (2, 4, 9)$, with $\bar x = 5$.", "DD+"),
        (r"Assume $pV = nRT$. Then $p = nRT/V$ and $T = nR/(pV)$.", "A+-"),
        (r"Let $h_i = x_i^2$ and $h_{ij} = x_i x_j$. So $\sum_j h_{ij}^2 = h_i$.", "DD-"),
        # Special cases, and the way back from them.
        (S + r"Centred data ($\bar x = 0$) give $S = \sum x_i^2$.", "DA+"),
        (S + r"Without loss of generality $\bar x = 0$. Hence $S = \sum x_i^2$.", "DA+"),
        (S + r"Note that if the data are balanced, $\bar x = 0$, this is $S = \sum x_i^2$.", "DA+"),
        (S + r"We make two assumptions: \begin{itemize} \item $\sum x_i = n$"
         r"\item $\sum x_i^2 = 2 n$ \end{itemize} Then $S = n$.", "DAA+"),
        (S + r"Assume $\bar x = 0$. We now drop this assumption. $S = \sum x_i^2$", "DA-"),
        (S + r"Take $x = (-1, 1)$. Back in the general case, $S = \sum x_i^2$.", "DD-"),
        (S + r"$S = 0$ means that there is no spread. Otherwise $S > 0$.", "DAA"),
        (S + r"It ranges from $S = 0$ to $S = 1$. A wide sample has $S > 9$.", "DAAA"),
        (S + r"In particular $S \le 0$.", "D-"),
        (S + r"In general $S \ne \sum x_i^2$.", "DA"),
        # Words may limit a line that fails, unless a small edit mends it.
        (S + r"For centred data, $S = \sum x_i^2$.", "D?"),
        (S + r"When the square is expanded, $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (V + r"At saturation $v = V$.", "D?"),
        (V + r"Some enzymes follow $v = V s^2/(K^2 + s^2)$.", "D?"),
        (r"Let $e_i$ be the residuals and $E = \sum e_i^2$. So $\sum (2 e_i)^2 = 2 E$.", "D-"),
        # Measured values.
        (r"With $u > 0$, we assume $1/f = 1/u + 1/v$. The image is at $v > 0$. So $f > 0$."
         r" In one trial $u = 30$ cm and $v = 60$ cm, giving $f = 15$.", "AAA+AA-"),
        (S + r"Our data have $\sum x_i = 6$. The spread is $S = 8$. So $2 S = 16$.", "DAA+"),
        (r"Assume $q = K C^{1/n}$. The fit gave $n = 2.5$.", "DD"),
        (r"Let $R = 2 r$. With $r = 5\,\Omega$ we get $R = 10\,\Omega$.", "DD+"),
        # The optimum, however it is reached.
        (Q + r"The winners obey $\sum (y_i - \hat a - \hat b x_i) = 0$ and $\hat a = \bar y$.", "D+-"),
        (Q + r"The best line passes through the centroid: $\bar y = a + b \bar x$.", "D+"),
        (Q + r"Calculus tells us that $\bar y = a + b \bar x$.", "D?"),
        (Q + r"From $\nabla Q = 0$ we get $\bar y = a + b \bar x$.", "DA+"),
        (Q + r"We need $\partial Q/\partial a = \partial Q/\partial b = 0$, so"
         r" $\sum x_i (y_i - a - b x_i) = 0$.", "DAA+"),
        (Q + r"We require $\partial Q/\partial a = 2 \sum (y_i - a)$ to vanish.", "D-"),
        (r"Let $L = u w^2$. If $u = 0$, then $\partial L/\partial w = 0$. So $L = 0$.", "DA++"),
        (r"Let $B(h) = h + 4/h$. Its derivative $B'(h) = 1 - 4/h^2$ vanishes at $h = 2$.", "D++"),
        (r"Let $F = u^2 + w^2 - k (u + w - 1)$. Then $\partial F/\partial u = 2 u - k$. Set the"
         r" derivatives with respect to $u$, $w$ and $k$ to zero: $u + w = 1$.", "D++"),
        # A claim about every point is not judged at the best one alone.
        (K + r"\section{The minimum} $Q(k) = Q(\hat k) + (k - \hat k)^2$", "DD-"),
        (K + r"Set $Q'(k) = 0$. Then $k = \hat k$. Also $Q(k) \le Q(\hat k)$.", "DDA+-"),
        (K + r"Set $Q'(k) = 0$. Then $Q(k) = Q(\hat k) + (k - \hat k)^2 \sum x_i^2$.", "DDA+"),
        (K + r"Set $Q'(k) = 0$. For any $k$, $Q(k) = \sum y_i^2 - k \sum x_i y_i$.", "DDA-"),
        (K + r"Set $Q'(k) = 0$. There $Q(k) = \sum y_i^2 - k \sum x_i y_i$.", "DDA+"),
        (S + r"In terms of the gap $d_i = x_i - m$, where $m = \bar x$, \[ S = \sum d_i^2/n . \]", "DDD-"),
        (S + r"It is small when points are close.[2] They differ by \[ S - \sum x_i^2 = n \bar x^2 \]", "D-"),
        (S + r"Expanding, we arrive at \[ S + n \bar x = \sum x_i^2 . \]", "D-"),
        (S + r"Let $T = S/(n - k)$. Turned around, this says $S = T (n + k)$.", "DD-"),
        (V + r"Some use reciprocals, in which case $1/v = 1/V + V/(K s)$.", "D-"),
        (XY + r"Minimise $J(a) = \sum (y_i - a x_i)^2$. The flat line has $J(0) = 3.5$.", "DDD-"),
        (S + r"\section{Next} We end up with $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"\section{Next} This leaves us with $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"\section{Next} So $S \ge 0$, where we used $S = \sum x_i^2 + n \bar x^2$.", "D+-"),
        (S + r"\section{Next} We may now write $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"It is centred there: \[ S + \sum x_i = \sum x_i^2 \]", "D-"),
        (S + r"Just substitute: \[ S = \sum x_i^2 + n \bar x^2 \]", "D-"),
        (S + r"\section{If the mean is known}" "\n\n" r"\[ S - \sum x_i^2 = n \bar x^2 \]", "D-"),
        (r"Assume the normal equation \[ \sum x_i e_i = 0 . \]" "\n\n" r"Then $\sum x_i^2 e_i = 0$.", "A-"),
        (r"Two million gallons call for $2000/42 \approx 37.1$.", "-"),
        (r"As usual $s^2 = \sum x_i^2$, with $s > 0$. So $s = \sqrt{\sum x_i^2}$.", "AA+"),
        (r"Let $A = \sum x_i^2$ and $P(m) = \sum (m x_i)^2$. In our shorthand, $P(m) = m A$.", "DD-"),
        (r"Assume $\sum c_i - w = 0$. Take corrections of the form $c_i = k L_i$. So $k \sum L_i = w$.", "AD+"),
        (r"Take $w_i = 1/x_i$. With $w_i = 1/x_i^2$, we get $\sum w_i x_i^2 = n$.", "DD+"),
        (r"Assume $a = u + v$. Let $d = 2 a$. In terms of the pixels, $d = u + v$.", "DD-"),
        (r"It has residuals $e_i = y_i - b x_i$, where b is chosen to satisfy $\sum x_i e_i = 0$."
         r" So $\sum x_i y_i = b \sum x_i^2$.", "DA+"),
        # Results that are worded like conditions, and the reverse.
        (S + r"It is a variance, as may be seen from $S = \sum x_i^2 + n \bar x^2$.", "D-"),
        (S + r"It is never negative, for \[ S = \sum x_i^2 + n \bar x^2 . \]", "D-"),
        (Q + r"The normal equations can be solved for $a = \bar y + b \bar x$.", "D-"),
        (S + r"We suppose, then, that $\sum x_i = n$, and also that $S = n$.", "DAA"),
        (S + r"We need $S > 0$. Since $S > 0$, we can divide.", "DA+"),
        (S + r"Since $S > 0$, we can divide.", "D?"),
        (S + r"Five points have $\sum x_i = 15$. So $\bar x = 3$.", "DA+"),
        (V + r"Take $s = K$, at which $v = V/2$.", "DD+"),
        (V + r"Halfway up, where $s = K$, we have $v = V/2$.", "DD+"),
        (r"Let $f(x) = 2 x - 4$. We want $f(x) = 0$, so $x = 2$.", "DA+"),
        (Q + r"\section{Weights} With $w_i > 0$ it becomes $Q(a,b) = \sum w_i (y_i - a - b x_i)^2$.",
         "DAD"),
        (r"Suppose two lines obey $q V_1 = c - W$ and $q V_2 = d - W$. So $q (V_1 - V_2) = c - d$.",
         "AA+"),
        # Intervals and sets.
        (r"Take $L_\infty \in (0, 9)$ and $x \in (0, L_\infty)$. So $x < 9 + 0 x$.", "AAAA+"),
        (r"Take $L_\infty \in (-\infty, +\infty)$.", ""),
        (r"Take $p, q \in [0,1]$. Then $p^2 \le p$, and $p q \in [0, 1)$.", "AAAA++-"),
        (r"A rate $w_i \in (0, \infty)$ is used. So $\sum w_i > 0$.", "A+"),
        (r"The indicator $d_i \in \{0,1\}$ has $\sum d_i^2 = \sum d_i$.", "+"),
        (r"With $K \in \mathbb{R}_{>0}$ we get $\sqrt{K^2} = K$.", "+"),
        # Special cases, which end with their sentence or paragraph.
        (r"Let $T = \sum 1/\sigma_i^2$. If $\sigma_i = \sigma$, we have $T = n/\sigma^2$.", "DA+"),
        (W + r"With equal weights, $m = \bar x$. In general $m = \sum x_i / n$.", "D+-"),
        (W + r"Should the weights all be equal, $m = \sum x_i$.", "D-"),
        (S + r"Let $h_i = 1/n + (x_i - \bar x)^2/S$. A point at the mean, $x_i = \bar x$, has $h_i = 1/n$.",
         "DDA+"),
        (V + "If you pick $s = K$, you get $v = V/2$.\n\nIn general $v = V K/(K + s)$.", "DA+-"),
        (r"Let $u = 0.1$ and $J = u (2 - u)$. If you go all the way to $u = 2$, then $J = 0$.", "DDA+"),
        (r"Let $\alpha = 1 + I/K$. Without inhibitor, $\alpha = 1$.", "DA"),
        (V + r"For $s = K$ we get $v = V/2$. The enzyme is half full, with $2 v = V$.", "DA++"),
        (V + r"Half full ($s = K$): $v = V/2$. Take one with $s = 3 K$, for then $4 v = 3 V$.", "DA+A+"),
        (r"Let $k = u w$ and $g = k - 1$. If they are unrelated, $k = 0$ and so $g = -1$.", "DDA+"),
        (r"I assume that you have subtracted the means, so $\sum x_i = \sum y_i = 0$.", "AA"),
        (r"From now on, assume that odd sums vanish: $\sum t_i = \sum t_i^3 = 0$.", "AA"),
        (r"Let $D = \sum (R_i - S_i)^2$. If the judges agree, $S_i = R_i$ for every item, and $D = 0$.", "DA+"),
        (r"Let $w = \sum l_i$. We measured $l_1 = 2.5$ and $l_2 = 3.5$, so $n = 2$ and $w = 6$.", "DAAD+"),
        (r"For $w > 0$, define $E = |w|$." "\n\n" r"So $E = w$.", "AD+"),
        (r"Let $D = \sum (R_i - S_i)$. If they agree, $S_i = R_i$ and $D = 0$. If one leads, so that"
         r" $S_i = R_i - 1$, then $D = n$.", "DA+A+"),
        *((S + words + r" $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.", "DA+") for words in (
            "Throughout,", "Say", "Assumption 1. The data have", "Centre the data first, so",
            "We consider only the case", "We are told that")),
        (S + r"\begin{assumption} $\sum (x_i - 1) = 0$. \end{assumption} So $\bar x = 2$.", "DA-"),
        (S + r"We change the definition to $S = \sum x_i^2$. Hence $S \ge n \bar x^2$.", "DD+"),
        (Q + r"The least squares condition is $\sum (y_i - a + b x_i) = 0$.", "D-"),
        (r"Let $t = a + b - 1$. Under constant returns, $a + b = 1$. Then $t = 0$.", "DA+"),
        (S + r"Writing $d_i = x_i - \bar x$ for the gap, one finds $S = \sum d_i^2 + n \sum d_i^4 + 3$.", "DD-"),
        # What is asked or tested is not claimed.
        (V + r"What rate gives $s = 2 v$? Why is $v = V$?", "DA-"),
        (r"To test $H_0\colon b = 0$ against $H_a: b \ne 0$, let $t = b/s$.", "AAD"),
        (r"Sums run over $i = 1,\dots,n$, and $n \ge 3$. So $\sum 1 > 2$.", "A+"),
        # Other ways to the optimum.
        (Q + r"Set $\partial Q/\partial a = 0$. \section{Q2} Solution. $\sum y_i = n a + b \sum x_i$.", "DA+"),
        (r"Assume $y_i = k x_i + c$. The least-squares slope is $m = \sum x_i y_i / \sum x_i^2$, so $k = m$.",
         "DD-"),
        (r"Let $u = c x + d$ and $b = 2 c$. Then $d\,b = 2 c d$.", "DD+"),
        (r"Let $Q(b_0,b_1) = \sum (y_i - b_0 - b_1 x_i)^2$. The estimates satisfy the first order"
         r" conditions $\sum x_i (y_i - \hat\beta_0 - \hat\beta_1 x_i) = 0$.", "D+"),
        (Q + r"Now form $F = u^2 + w^2 - 2 k (u + w)$, subject to $u + w = 1$. Equating its derivatives"
         r" to zero gives $u = k$ and $w = 2 k$.", "DDA+-"),
        # Givens that are worded like results.
        (S + r"Suppose symmetry about the origin, so that $\sum x_i = 0$ and $\sum x_i^3 = 0$."
         r" Then $S = \sum x_i^2$.", "DAA+"),
        (r"As usual $T = \sum x_i^2 > 0$. Hence $U = \sum y_i^2 > 0$.", "DAD?"),
        (r"It is 0 or 1, which means that $z_i^2 = z_i$. So $\sum z_i^2 = \sum z_i$.", "A+"),
        (r"The lowest point is at \[ m_0 = \sum x_i y_i / \sum x_i^2 \]" "\n\n"
         r"So $\sum x_i (y_i - m_0 x_i) = 0$.", "D+"),
        (r"Take $k = 1/T$. The best choice is the mean, $1/T = \frac1n \sum 1/t_i$. So $n k = \sum 1/t_i$.",
         "DA+"),
        (r"Let $P = P_0 e^{-k t}$. We obtain $P_0 - P = P (e^{k t} - 1)$.", "D+"),
        # Conventions of the sciences.
        (r"Assume $u = u_f (1 - k/k_j)$. So $du/dk = -u_f/k_j$. Empty road, $k = 0$: $u = u_f$.", "D+A+"),
        (r"Let $w = \sqrt{b^2 - a^2}/(a b)$. So $w = \sqrt{1/a^2 - 1/b^2}$.", "D?"),
        (V + r"At the level where $s = K$, the rate is half and $v = V/2$.", "DA+"),
        (r"Problem 1. Let $C = 1/(1 + t)$. So $C > 0$ if $t > 0$. It starts well ($C = 1$ at $t = 0$),"
         r" and $dC/dt = -1$. Putting $C = 1/2$ gives $t = 1$.", "D+A+A-A+"),
        (r"We have $m$ readings. Let $Q = \sum (x_i - a)^2$. Then $\partial^2 Q/\partial a^2 = 2m$.", "D+"),
        (r"For $i = 1,\dots,N$, let $Q = \sum (x_i - a)^2$. Then $\pdv[2]{Q}{a} = 2N$.", "D+"),
        (r"It integrates to $\ln P = A - B/T$, with $|B| < 1$. So $P = e^{A - B/T}$ and $B^2 < 1$.", "AA++"),
        (r"Let $a = \ln A$ and $F = \sum (y_i - a - b x_i)^2$. The two conditions"
         r" $\partial F/\partial a = \partial F/\partial b = 0$ give $\bar y = a + b \bar x$.", "DDAA+"),
        # Worked numbers.
        (r"Let $m = \frac1n \sum t_i$. Take three readings at $t_1 = 0$, $t_2 = 1$ and $t_3 = 2$."
         "\n\nSo $m = 1$.", "DAAA+"),
        (r"Let $H = m R$. A slope of 11900 makes $H = 11900 \times 8.314 \approx 98000.0$.", "DA-"),
        (r"Let $K = B/(r - 1)$. The ratio is twelve, so $K = 10/11$.", "D?"),
        (r"Let $m = \frac1n \sum p_i$. Three buffers ($p_1 = 4$, $p_2 = 7$, $p_3 = 10$) give $m = 7$.",
         "DAAA+"),
        (r"Let $A = \sum x_i^2$, $B = \sum x_i y_i$ and $b = B/A$. Evaluate it when $A = 40$, $B = 4.4$."
         "\n\nThis gives $b = 0.12$.", "DDDAA-"),
        (XY + r"Minimise $E = \sum (y_i - P(x_i))^2$, where $P(x) = a x$. At the minimum $a = 0.5$.",
         "DDDD-"),
        (S + r"For these five standards $\sum x_i = 10$ and $\sum x_i^2 = 30$. So $S = 10$.", "DAA+"),
        (r"Let $b = \sum \ln x_i \ln y_i/\sum (\ln x_i)^2$, $c = \overline{\ln y} - b \overline{\ln x}$ and"
         r" $h = e^{-c/b}$. A test returned $b = 1.5$ and $c = -12$. Thus $h \approx 2981$.", "DDDAA+"),
        # Comments.
        (S + "\n% derive: assume\n$\\bar x = 0$, so $S = \\sum x_i^2$.", "DA+"),
        (S + "$S = \\sum x_i^2$. % derive: false\n$S \\ge 0$", "DF+"),
        (S + "\n% derive: false\n$S \\ge 0$", "DT"),
        (S + "\n% derive: skip\n$S < 0$", "D"),
        (S + "\n% derive: define\n$S = n$, $S \\ge 1$", "DD+"),
        (S + "\n% derive: given \\bar x = 0\n$S = \\sum x_i^2$\n% derive: forget\n$S = \\sum x_i^2$", "D+-"),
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


def test_the_report_lists_a_derivative_that_words_set_to_zero(tmp_path):
    text = Q + r"$\partial Q/\partial a = -2 \sum (y_i - a - b x_i)$. Setting this to zero gives"
    (tmp_path / "note.tex").write_text(text + r" $a = \bar y - b \bar x$.")
    listed = [f.latex for f in derive.verify_files(tmp_path / "note.tex").in_words]
    assert listed == [r"\frac{\partial Q}{\partial a} = 0"]


def test_an_empty_file_does_not_pass(tmp_path):
    with pytest.raises(derive.DeriveError, match="the file is empty"):
        outcomes("", tmp_path)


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
