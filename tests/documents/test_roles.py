"""What the text makes of each relation, and what later claims may then rest on.

The notes are model-written and model-labelled.
"""

# ruff: noqa: E501

import pytest

import derive
from derive.documents.prose.cues import Cues
from tests.documents.outcomes import found_in, outcomes

Q = r"Minimise $Q(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2$. "
K = r"Let $Q(k) = \sum (y_i - k x_i)^2$ and $\hat k = \sum x_i y_i / \sum x_i^2$. "
S = r"Let $S = \sum_{i=1}^n (x_i - \bar x)^2$. "
W = r"Let $m = \sum w_i x_i / \sum w_i$. "
V = r"The rate is $v = V s/(K + s)$. "
XY = r"Let $x = (1, 2, 3)$ and $y = (1, 1.1, 0.9)$. "

DECIDED = [
    (S + r"From now on $S = \sum x_i^2$, so $S \ge n \bar x^2$.", "DD+"),
    (S + r"If we expand the square, $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (V + "Now consider the model $v = V s^2/(K + s^2)$. Then $1/v = 1/V + K/(V s^2)$.", "DD+"),
    (r"$\sum x_i^2 =: T$, so $T \ge 0$. Also $\sum x_i = U$ and $U = n \bar x$.", "D+D+"),
    (r"Then $b = T/S$, where $S = \sum x_i^2$ and $T = 2 S$. So $b = 2$.", "DDD+"),
    (S + r"So $S = \sum x_i^2$. Hence $\bar x = 0$.", "D?+"),
    ("Let $u = 2$ and $w = 3 u$. So $w = 5$ and $2 w = 10$, but $w + u = 8$.", "DD-?+"),
    (S + "Then $S = n w$. So $2 S = 2 n w$.", "D?+"),
    (r"Let $e_i$ be the residuals and $E = \sum e_i^2$. Then $\sum e_i = 0$.", "D?"),
    (S + r"If the points are symmetric about the origin, then $S = \sum x_i^2$.", "D?"),
    (S + r"If $\bar x = 0$, then $S = \sum x_i^2$. So $S \ge \sum x_i^2$.", "DA++"),
    (S + r"If $\bar x = 0$, all is well." "\n\n" r"$S = \sum x_i^2$", "DA?"),
    (r"Let $u = \sqrt{x^2}$. Then $u = x$ for $x \ge 0$.", "D+A"),
    (r"Let $u = \sqrt{x^2}$. Then \[ u = x \quad (x > 0) \]", "D+A"),
    (r"Take $a, b > 0$. Then $a + b \ge 2 \sqrt{a b}$.", "AA+"),
    (r"Assume $\sum u_i = \sum v_i = \sum w_i = 0$. So $\bar u + \bar w = 0$.", "AAA+"),
    (r"Assume $\sum u_i = n \bar v = 2 \sum v_i$.", "A-"),
    ("Here $0 < p < 1$. So $p^2 < p$.", "AA+"),
    (S + "The $x_i$ are not all equal. So $S > 0$.", "D+"),
    (r"The weights $w_i$ are positive. Let $W = \sum w_i$. Then $W > 0$.", "D+"),
    (Q + r"$\partial Q/\partial a = 0$ gives $a = \bar y - b \bar x$.", "DA+"),
    (Q + r"The normal equations include $\sum x_i (y_i - a - b x_i) = 0$.", "D+"),
    (Q + r"The solution has $\hat a = \bar y + \hat b \bar x$.", "D-"),
    (Q + r"Set $\partial Q/\partial a = 0$. $\partial Q/\partial a = 2 \sum (y_i - a - b x_i)$", "DA-"),
    (r"$y_i = a + b x_i + \epsilon_i$. Minimise $Q(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2$. $\partial Q/\partial a = -2 \sum \epsilon_i$", "DD+"),
    (Q + r"Repeat $a = a - h \, \partial Q/\partial a$.", "DM"),
    (Q + r"Set $\partial Q/\partial a = 0$." "\n" "% derive: claim" "\n" r"$\partial Q/\partial a = 0$", "DA+"),
    (S + r"\begin{theorem} $S = \sum x_i^2$ \end{theorem}\begin{proof} We may assume $\bar x = 0$. \end{proof}", "D+A"),
    ("Let $u = a + b$. $u^2 = a^2 + b^2 = a^2 + 2 a b + b^2 = u u$", "D-++"),
    ("Let $u = a + b$. $u^2 = a^2 + b^2 = b^2 + a^2 = u u$", "D-++"),
    ("Let $u = a + b$. $u^2 = a^2 + b^2 = a^2 - b^2$", "D--"),
    (r"Let $u = \int f$ and $w = 2 u$. Then $w = 1$.", "dD?"),
    (S + r"Denoting the mean by $m$, the sum is $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"Here is the shortcut: $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"We write $S = \sum x_i^2 + n \bar x^2$ to save work.", "D-"),
    (S + r"For any data set $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"With $T = \sum x_i$, $S = \sum x_i^2 + T^2/n$.", "DD-"),
    (S + r"So $b = 1/S$, where $S = \sum x_i^2 + n \bar x^2$.", "DD-"),
    (S + r"We assume that you know sums. \[ S = \sum x_i^2 - \bar x^2 \]", "D-"),
    (S + "Unless all is flat, the ratio $q = 1/S$ exists. So $q S = 1$.", "DD+"),
    (V + "Next consider the equation $s/v = s/V + V/K$.", "D-"),
    (V + "The reciprocal form is now $1/v = 1/V + V/(K s)$.", "D-"),
    ("Let $p = a + b$. Therefore $a - b = t$.", "D?"),
    (S + r"Henceforth $S = \sum x_i^2$. So $S \ge n \bar x^2$.", "DD+"),
    (S + r"We reuse the letter: $S = \sum x_i^2$. So $S \ge n \bar x^2$.", "DD+"),
    ("Suppose $f(x) = x^2$. Suppose $f(x) = x^3$. Then $f'(x) = 3 x^2$.", "DD+"),
    (r"Let $x = (1, 2)$. A second class has $x = (2, 4, 9)$, with $\bar x = 5$.", "DD+"),
    (S + r"Centred data ($\bar x = 0$) give $S = \sum x_i^2$.", "DA+"),
    (S + r"Without loss of generality $\bar x = 0$. Hence $S = \sum x_i^2$.", "DA+"),
    (S + r"Note that if the data are balanced, $\bar x = 0$, this is $S = \sum x_i^2$.", "DA+"),
    (S + r"We make two assumptions: \begin{itemize} \item $\sum x_i = n$\item $\sum x_i^2 = 2 n$ \end{itemize} Then $S = n$.", "DAA+"),
    (S + r"For centred data, $S = \sum x_i^2$.", "D?"),
    (S + r"When the square is expanded, $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (V + "At saturation $v = V$.", "D?"),
    (V + "Some enzymes follow $v = V s^2/(K^2 + s^2)$.", "D?"),
    (r"Let $e_i$ be the residuals and $E = \sum e_i^2$. So $\sum (2 e_i)^2 = 2 E$.", "D-"),
    (S + r"Our data have $\sum x_i = 6$. The spread is $S = 8$. So $2 S = 16$.", "DAD+"),
    ("Assume $q = K C^{1/n}$. The fit gave $n = 2.5$.", "DD"),
    (r"Let $R = 2 r$. With $r = 5\,\Omega$ we get $R = 10\,\Omega$.", "DD+"),
    (Q + r"The best line passes through the centroid: $\bar y = a + b \bar x$.", "D+"),
    (Q + r"Calculus tells us that $\bar y = a + b \bar x$.", "D?"),
    (Q + r"From $\nabla Q = 0$ we get $\bar y = a + b \bar x$.", "DA+"),
    (Q + r"We need $\partial Q/\partial a = \partial Q/\partial b = 0$, so $\sum x_i (y_i - a - b x_i) = 0$.", "DAA+"),
    (r"Let $L = u w^2$. If $u = 0$, then $\partial L/\partial w = 0$. So $L = 0$.", "DD++"),
    ("Let $B(h) = h + 4/h$. Its derivative $B'(h) = 1 - 4/h^2$ vanishes at $h = 2$.", "D+A"),
    (K + r"Set $Q'(k) = 0$. Then $Q(k) = Q(\hat k) + (k - \hat k)^2 \sum x_i^2$.", "DDA+"),
    (K + r"Set $Q'(k) = 0$. There $Q(k) = \sum y_i^2 - k \sum x_i y_i$.", "DDA+"),
    (S + r"In terms of the gap $d_i = x_i - m$, where $m = \bar x$, \[ S = \sum d_i^2/n . \]", "DDD-"),
    (S + r"It is small when points are close.[2] They differ by \[ S - \sum x_i^2 = n \bar x^2 \]", "D-"),
    (S + r"Expanding, we arrive at \[ S + n \bar x = \sum x_i^2 . \]", "D-"),
    (V + "Some use reciprocals, in which case $1/v = 1/V + V/(K s)$.", "D-"),
    (S + r"\section{Next} We end up with $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"\section{Next} This leaves us with $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"\section{Next} So $S \ge 0$, where we used $S = \sum x_i^2 + n \bar x^2$.", "D+-"),
    (S + r"\section{Next} We may now write $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"Just substitute: \[ S = \sum x_i^2 + n \bar x^2 \]", "D-"),
    (S + r"\section{If the mean is known}" "\n\n" r"\[ S - \sum x_i^2 = n \bar x^2 \]", "D-"),
    (r"Assume the normal equation \[ \sum x_i e_i = 0 . \]" "\n\n" r"Then $\sum x_i^2 e_i = 0$.", "A-"),
    (r"Two million gallons call for $2000/42 \approx 37.1$.", "-"),
    (r"Assume $\sum c_i - w = 0$. Take corrections of the form $c_i = k L_i$. So $k \sum L_i = w$.", "AD+"),
    ("Assume $a = u + v$. Let $d = 2 a$. In terms of the pixels, $d = u + v$.", "DD-"),
    (r"It has residuals $e_i = y_i - b x_i$, where b is chosen to satisfy $\sum x_i e_i = 0$. So $\sum x_i y_i = b \sum x_i^2$.", "DA+"),
    (S + r"It is a variance, as may be seen from $S = \sum x_i^2 + n \bar x^2$.", "D-"),
    (S + r"It is never negative, for \[ S = \sum x_i^2 + n \bar x^2 . \]", "D-"),
    (S + "We need $S > 0$. Since $S > 0$, we can divide.", "DA+"),
    (S + "Since $S > 0$, we can divide.", "D?"),
    (V + "Take $s = K$, at which $v = V/2$.", "DA+"),
    (V + "Halfway up, where $s = K$, we have $v = V/2$.", "DD+"),
    ("Let $f(x) = 2 x - 4$. We want $f(x) = 0$, so $x = 2$.", "DD+"),
    ("Suppose two lines obey $q V_1 = c - W$ and $q V_2 = d - W$. So $q (V_1 - V_2) = c - d$.", "AA+"),
    (r"Take $L_\infty \in (-\infty, +\infty)$.", "A"),
    (r"A rate $w_i \in (0, \infty)$ is used. So $\sum w_i > 0$.", "A+"),
    (r"The indicator $d_i \in \{0,1\}$ has $\sum d_i^2 = \sum d_i$.", "+"),
    (r"With $K \in \mathbb{R}_{>0}$ we get $\sqrt{K^2} = K$.", "+"),
    (r"Let $T = \sum 1/\sigma_i^2$. If $\sigma_i = \sigma$, we have $T = n/\sigma^2$.", "DA+"),
    ("Let $u = 0.1$ and $J = u (2 - u)$. If you go all the way to $u = 2$, then $J = 0$.", "DDD+"),
    (r"Let $\alpha = 1 + I/K$. Without inhibitor, $\alpha = 1$.", "DD"),
    ("Let $k = u w$ and $g = k - 1$. If they are unrelated, $k = 0$ and so $g = -1$.", "DDD+"),
    (r"From now on, assume that odd sums vanish: $\sum t_i = \sum t_i^3 = 0$.", "AA"),
    (S + r"Throughout, $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.", "DA+"),
    (S + r"Say $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.", "DA+"),
    (S + r"Assumption 1. The data have $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.", "DA+"),
    (S + r"We are told that $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.", "DA+"),
    (S + r"\begin{assumption} $\sum (x_i - 1) = 0$. \end{assumption} So $\bar x = 2$.", "DA-"),
    (r"To test $H_0\colon b = 0$ against $H_a: b \ne 0$, let $t = b/s$.", "MMD"),
    (S + r"Suppose symmetry about the origin, so that $\sum x_i = 0$ and $\sum x_i^3 = 0$. Then $S = \sum x_i^2$.", "DAA+"),
    (r"The lowest point is at \[ m_0 = \sum x_i y_i / \sum x_i^2 \]" "\n\n" r"So $\sum x_i (y_i - m_0 x_i) = 0$.", "D+"),
    ("Let $P = P_0 e^{-k t}$. We obtain $P_0 - P = P (e^{k t} - 1)$.", "D+"),
    (r"Let $w = \sqrt{b^2 - a^2}/(a b)$. So $w = \sqrt{1/a^2 - 1/b^2}$.", "D?"),
    (V + "At the level where $s = K$, the rate is half and $v = V/2$.", "DD+"),
    (r"For $i = 1,\dots,N$, let $Q = \sum (x_i - a)^2$. Then $\pdv[2]{Q}{a} = 2N$.", "D+"),
    (r"Let $a = \ln A$ and $F = \sum (y_i - a - b x_i)^2$. The two conditions $\partial F/\partial a = \partial F/\partial b = 0$ give $\bar y = a + b \bar x$.", "DDAA+"),
    ("Let $K = B/(r - 1)$. The ratio is twelve, so $K = 10/11$.", "D?"),
    (r"Let $b = \sum \ln x_i \ln y_i/\sum (\ln x_i)^2$, $c = \overline{\ln y} - b \overline{\ln x}$ and $h = e^{-c/b}$. A test returned $b = 1.5$ and $c = -12$. Thus $h \approx 2981$.", "DDDDD+"),
    (S + "\n" "% derive: assume" "\n" r"$\bar x = 0$, so $S = \sum x_i^2$.", "DA+"),
    (S + r"$S = \sum x_i^2$. % derive: false" "\n" r"$S \ge 0$", "DF+"),
    (S + "\n" "% derive: false" "\n" r"$S \ge 0$", "DT"),
    (S + "\n" "% derive: skip" "\n" "$S < 0$", "D"),
    (S + "\n" "% derive: forget all" "\n" "$S = 1$", "DD"),
    (S + r"\begin{align} S &\ge 0 \\" "\n" " S &= 0 % derive: false" "\n" r"\end{align}", "D+F"),
    (XY + r"The correlation is $r = \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sqrt{\sum (x_i - \bar x)^2 \sum (y_i - \bar y)^2}} = 0.5$.", "DDD-"),
    (XY + r"The correlation is $r = \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sqrt{\sum (x_i - \bar x)^2 \sum (y_i - \bar y)^2}} = -0.5$.", "DDD+"),
    (XY + r"Let $s = \sqrt{\sum (x_i - \bar x)^2/n}$. So $s = \sum (x_i - \bar x)^2/n$.", "DDD-"),
]  # fmt: skip
# Each has a line that rests on words alone, or on a given that is no longer surely in force.
SOUND = [
    S + r"Assume $\bar x = 0$. \section{Next} $S = \sum x_i^2$",
    S + "Let $b = 1/S$. Note that $S > 0$.",
    r"Let $u = a + b$. $u^2 = \oddity = u u$",
    r"Let $u = 1/3$. $u \approx 0.33 \approx 0.333$",
    S + "The letter $S$ now stands for a slope, with $S > 1$. So $S^2 > S$.",
    S + r"Suppose instead that all is raw. The sum becomes $S = \sum x_i^2$.",
    V + "For a cooperative enzyme, $v = V s^h/(K + s^h)$, so $1/v = 1/V + K/(V s^h)$.",
    S + "$S = 0$ means that there is no spread. Otherwise $S > 0$.",
    S + "It ranges from $S = 0$ to $S = 1$. A wide sample has $S > 9$.",
    S + r"In general $S \ne \sum x_i^2$.",
    r"Let $F = u^2 + w^2 - k (u + w - 1)$. Then $\partial F/\partial u = 2 u - k$. Set the derivatives with respect to $u$, $w$ and $k$ to zero: $u + w = 1$.",
    r"As usual $s^2 = \sum x_i^2$, with $s > 0$. So $s = \sqrt{\sum x_i^2}$.",
    r"Take $w_i = 1/x_i$. With $w_i = 1/x_i^2$, we get $\sum w_i x_i^2 = n$.",
    S + r"We suppose, then, that $\sum x_i = n$, and also that $S = n$.",
    S + r"Five points have $\sum x_i = 15$. So $\bar x = 3$.",
    Q + r"\section{Weights} With $w_i > 0$ it becomes $Q(a,b) = \sum w_i (y_i - a - b x_i)^2$.",
    r"Take $L_\infty \in (0, 9)$ and $x \in (0, L_\infty)$. So $x < 9 + 0 x$.",
    S + r"Let $h_i = 1/n + (x_i - \bar x)^2/S$. A point at the mean, $x_i = \bar x$, has $h_i = 1/n$.",
    V + "For $s = K$ we get $v = V/2$. The enzyme is half full, with $2 v = V$.",
    V + "Half full ($s = K$): $v = V/2$. Take one with $s = 3 K$, for then $4 v = 3 V$.",
    r"I assume that you have subtracted the means, so $\sum x_i = \sum y_i = 0$.",
    r"Let $D = \sum (R_i - S_i)^2$. If the judges agree, $S_i = R_i$ for every item, and $D = 0$.",
    r"Let $w = \sum l_i$. We measured $l_1 = 2.5$ and $l_2 = 3.5$, so $n = 2$ and $w = 6$.",
    "For $w > 0$, define $E = |w|$." "\n\n" "So $E = w$.",
    r"Let $D = \sum (R_i - S_i)$. If they agree, $S_i = R_i$ and $D = 0$. If one leads, so that $S_i = R_i - 1$, then $D = n$.",
    S + r"Centre the data first, so $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.",
    S + r"We consider only the case $\sum x_i = 0$." "\n\n" r"Hence $S = \sum x_i^2$.",
    S + r"We change the definition to $S = \sum x_i^2$. Hence $S \ge n \bar x^2$.",
    "Let $t = a + b - 1$. Under constant returns, $a + b = 1$. Then $t = 0$.",
    r"Sums run over $i = 1,\dots,n$, and $n \ge 3$. So $\sum 1 > 2$.",
    Q + r"Set $\partial Q/\partial a = 0$. \section{Q2} Solution. $\sum y_i = n a + b \sum x_i$.",
    r"Let $u = c x + d$ and $b = 2 c$. Then $d\,b = 2 c d$.",
    r"Let $Q(b_0,b_1) = \sum (y_i - b_0 - b_1 x_i)^2$. The estimates satisfy the first order conditions $\sum x_i (y_i - \hat\beta_0 - \hat\beta_1 x_i) = 0$.",
    r"As usual $T = \sum x_i^2 > 0$. Hence $U = \sum y_i^2 > 0$.",
    r"It is 0 or 1, which means that $z_i^2 = z_i$. So $\sum z_i^2 = \sum z_i$.",
    r"Take $k = 1/T$. The best choice is the mean, $1/T = \frac1n \sum 1/t_i$. So $n k = \sum 1/t_i$.",
    "Assume $u = u_f (1 - k/k_j)$. So $du/dk = -u_f/k_j$. Empty road, $k = 0$: $u = u_f$.",
    r"We have $m$ readings. Let $Q = \sum (x_i - a)^2$. Then $\partial^2 Q/\partial a^2 = 2m$.",
    r"It integrates to $\ln P = A - B/T$, with $|B| < 1$. So $P = e^{A - B/T}$ and $B^2 < 1$.",
    r"Let $m = \frac1n \sum t_i$. Take three readings at $t_1 = 0$, $t_2 = 1$ and $t_3 = 2$." "\n\n" "So $m = 1$.",
    r"Let $m = \frac1n \sum p_i$. Three buffers ($p_1 = 4$, $p_2 = 7$, $p_3 = 10$) give $m = 7$.",
    S + r"For these five standards $\sum x_i = 10$ and $\sum x_i^2 = 30$. So $S = 10$.",
    S + "\n" "% derive: define" "\n" r"$S = n$, $S \ge 1$",
]  # fmt: skip
# Each has a false line, which an unstated given could explain.
UNSOUND = [
    S + r"\section{Next} $S = \sum x_i^2$",
    S + r"Let us rewrite it: $S = \sum x_i^2$.",
    S + r"With the sum defined above, $S = \sum x_i^2$.",
    V + r"\section{Plots} In linear form the model is $1/v = 1/V + V/(K s)$.",
    S + r"So $S = \sum x_i^2$. Hence $\bar x = 1$.",
    V + "So $1/v = 1/V + V/(K s)$, or $s/v = s/V + V/K$, and $v < V$.",
    V + "At $s = K$, $v = V/2$. In general $v = V K/(K + s)$.",
    V + "When $v = V/2$, $s = 2 K$.",
    S + "So $S > 0$.",
    S + r"It is positive unless $x_i$ is constant. So $\sum x_i > 0$.",
    Q + r"$\partial Q/\partial a = 0$ gives $\sum x_i (y_i - a - b x_i) = 0$.",
    Q + r"$\partial Q/\partial a = 2 \sum (y_i - a) = 0$, so $a = \bar y - b \bar x$.",
    r"We fit $y_i = a + b x_i$. Minimise $Q(a,b) = \sum_{i=1}^n (y_i - a - b x_i)^2$. Then $Q = 0$.",
    S + r"\begin{theorem} $S = \sum x_i^2$ \end{theorem} \begin{proof} Clear. \end{proof}Assume $\bar x = 0$.",
    r"Let $u = a + b$. $u^2 = a^2 - b^2 \ge 0$",
    S + r"Assuming $n > 1$, $S = \sum x_i^2 + n \bar x^2$.",
    "Assume $pV = nRT$. Then $p = nRT/V$ and $T = nR/(pV)$.",
    r"Let $h_i = x_i^2$ and $h_{ij} = x_i x_j$. So $\sum_j h_{ij}^2 = h_i$.",
    S + r"Assume $\bar x = 0$. We now drop this assumption. $S = \sum x_i^2$",
    S + r"Take $x = (-1, 1)$. Back in the general case, $S = \sum x_i^2$.",
    S + r"In particular $S \le 0$.",
    "With $u > 0$, we assume $1/f = 1/u + 1/v$. The image is at $v > 0$. So $f > 0$. In one trial $u = 30$ cm and $v = 60$ cm, giving $f = 15$.",
    Q + r"The winners obey $\sum (y_i - \hat a - \hat b x_i) = 0$ and $\hat a = \bar y$.",
    Q + r"We require $\partial Q/\partial a = 2 \sum (y_i - a)$ to vanish.",
    K + r"\section{The minimum} $Q(k) = Q(\hat k) + (k - \hat k)^2$",
    K + r"Set $Q'(k) = 0$. For any $k$, $Q(k) = \sum y_i^2 - k \sum x_i y_i$.",
    S + "Let $T = S/(n - k)$. Turned around, this says $S = T (n + k)$.",
    XY + r"Minimise $J(a) = \sum (y_i - a x_i)^2$. The flat line has $J(0) = 3.5$.",
    S + r"It is centred there: \[ S + \sum x_i = \sum x_i^2 \]",
    r"Let $A = \sum x_i^2$ and $P(m) = \sum (m x_i)^2$. In our shorthand, $P(m) = m A$.",
    Q + r"The normal equations can be solved for $a = \bar y + b \bar x$.",
    r"Take $p, q \in [0,1]$. Then $p^2 \le p$, and $p q \in [0, 1)$.",
    W + r"With equal weights, $m = \bar x$. In general $m = \sum x_i / n$.",
    W + r"Should the weights all be equal, $m = \sum x_i$.",
    V + "If you pick $s = K$, you get $v = V/2$." "\n\n" "In general $v = V K/(K + s)$.",
    Q + r"The least squares condition is $\sum (y_i - a + b x_i) = 0$.",
    S + r"Writing $d_i = x_i - \bar x$ for the gap, one finds $S = \sum d_i^2 + n \sum d_i^4 + 3$.",
    V + "What rate gives $s = 2 v$? Why is $v = V$?",
    Q + "Now form $F = u^2 + w^2 - 2 k (u + w)$, subject to $u + w = 1$. Equating its derivatives to zero gives $u = k$ and $w = 2 k$.",
    "Problem 1. Let $C = 1/(1 + t)$. So $C > 0$ if $t > 0$. It starts well ($C = 1$ at $t = 0$), and $dC/dt = -1$. Putting $C = 1/2$ gives $t = 1$.",
    r"Let $H = m R$. A slope of 11900 makes $H = 11900 \times 8.314 \approx 98000.0$.",
    r"Let $A = \sum x_i^2$, $B = \sum x_i y_i$ and $b = B/A$. Evaluate it when $A = 40$, $B = 4.4$." "\n\n" "This gives $b = 0.12$.",
    XY + r"Minimise $E = \sum (y_i - P(x_i))^2$, where $P(x) = a x$. At the minimum $a = 0.5$.",
    S + "\n" r"% derive: given \bar x = 0" "\n" r"$S = \sum x_i^2$" "\n" "% derive: forget" "\n" r"$S = \sum x_i^2$",
    r"Minimise $E(c,b) = \sum (\ln y_i - c - b x_i)^2$. The normal equations are\[ b \sum x_i + n c = \sum y_i, \quad b \sum x_i + n c = \sum \ln y_i \]",
    Q + r"At the minimum $\sum |y_i - a - b x_i| = 0$.",
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), DECIDED)
def test_roles_and_verdicts(text, expected, tmp_path):
    assert outcomes(text, tmp_path) == expected


@pytest.mark.parametrize("text", SOUND)
def test_a_true_line_that_cannot_be_proved_is_not_refuted(text, tmp_path):
    assert "-" not in outcomes(text, tmp_path)


@pytest.mark.parametrize("text", UNSOUND)
def test_a_false_line_does_not_pass(text, tmp_path):
    assert set(outcomes(text, tmp_path)) & set("-?!")


def test_with_no_cue_phrases_no_true_line_is_refuted(tmp_path):
    sound = [*SOUND, *(text for text, expected in DECIDED if "-" not in expected)]
    assert [text for text in sound if "-" in outcomes(text, tmp_path, table=Cues({}))] == []


def test_the_report_lists_a_derivative_that_words_set_to_zero(tmp_path):
    text = Q + r"Setting the derivatives to zero gives $a = \bar y - b \bar x$."
    listed = [found.latex for found in found_in(text, tmp_path) if found.in_words]
    assert listed == [rf"\frac{{\partial Q(a,b)}}{{\partial {name}}} = 0" for name in "ab"]


def test_an_empty_file_does_not_pass(tmp_path):
    (tmp_path / "note.tex").write_text("")
    with pytest.raises(derive.DeriveError, match="the file is empty"):
        derive.verify_files(tmp_path / "note.tex")


def test_givens_and_the_base_of_logarithms_reach_the_document(tmp_path):
    text = r"So $\log(10 x) = 1 + \log x$ and $c^2 = 4$."
    assert outcomes(text, tmp_path, given=["c = 2", "x > 0"], log_base="10") == "++"
    assert outcomes(text, tmp_path, given=["c = 3", "x > 0"], log_base="e") == "?-"


def test_a_claim_is_judged_without_the_givens_of_other_sections(tmp_path):
    section = (
        r"\section{#} Let $Q_#(a_#) = \sum (y_i - a_# x_i)^2$ and assume $c_# > 0$. At the minimum,"
    )
    section += r" $\sum x_i y_i = a_# \sum x_i^2$. "
    last = found_in("".join(section.replace("#", k) for k in "123456"), tmp_path)[-1]
    (theorem,) = last.verdict.theorems
    assert (len(theorem.context.definitions), len(theorem.context.hypotheses)) == (1, 1)


@pytest.mark.parametrize(
    ("opening", "lasts"), [("From here on we assume", True), ("We assume", False)]
)
def test_an_assumption_outlasts_its_section_only_if_it_says_so(tmp_path, opening, lasts):
    note = tmp_path / "note.md"
    note.write_text(f"# One\n\n{opening} that $a + b = 1$.\n\n# Two\n\nThen $a^2 - b^2 = a - b$.\n")
    assert (derive.verify_files([note]).exit_status == 0) is lasts
