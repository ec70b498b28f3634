"""Fuzz the reader: `python -m tests.reading.fuzz -max_total_time=60 -timeout=10`, with atheris.

Any exception but `Unreadable` is a fault, and so is a reading that cannot be printed. The inputs
start as the claims in habits.txt and change a token at a time, so that most get past the layout.
"""

import random
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PIECES = r"""
    x y a b d e f E S T i j k n N t Δ π δ 0 1 2 .5 x_i y_j x_1 x_n x_{ij} x_{1i} y_{t-1} x^{(i)}
    + - / · * ! \% = := < \le \ne \approx \in , : . ; \quad \implies \forall \text{for} \dots ' ^ _
    { } ( ) [ ] \{ \} | \left( \right) \left. \right| \langle \rangle \lvert \rvert \, {,} & \\ $
    \sum \sum_i \sum_{i=1}^n \sum_{i<j} \sum_{j\ne i} \prod Π \frac \sqrt √ \binom \over \substack
    \bar \hat \dot \overline ̄ \mathrm \text \rm \mathcal \mathbb{R} \infty \underset \overset \tag
    \underbrace \ln \log \exp \sin \max \max_i \partial \nabla \frac{d}{dx}
    \frac{\partial}{\partial{a}} ^2 ²
    SSE Ce Var(x) f(x) f(a,b) s^2 [S] (1,2,3) _{x=0} _V ^{-1} ^+ ° ᵢ ٣ i=1,\dots,n +\dots+ ,\dots,
    \mathbf{x} X' ^T ^\top \| \det \operatorname{tr} \mathbb{E} E[ \mid \sim N(0,1) \perp
    _{x\to0} \arg\min_x \begin{bmatrix} \end{bmatrix} \begin{cases} \end{cases} \vdots
    \mathbb{R}^n \nabla_x \pm \,\mathrm{kg} P( \Sigma \int dx \lim \succeq iid or
    {x} {i} {} () _{} _{,} \mathbb{N} \otimes \bmod \lfloor \cup_j \Foo E_D ;; ;; ;;
""".split()  # noqa: SIM905
HABITS = Path(__file__).with_name("habits.txt").read_text(encoding="utf-8").splitlines()
SEEDS = [line[2:] for line in HABITS if line[:2] in ("T ", "F ", "N ", "G ")]


def mutated(text, rng):
    """With a few tokens replaced by a piece, by part of another claim, or by nothing."""
    tokens, others = (re.findall(r"\\[A-Za-z]+|;;|.", t) for t in (text, rng.choice(SEEDS)))
    for _ in range(rng.choice([1, 1, 2, 3])):
        at, start = rng.randint(0, len(tokens)), rng.randrange(len(others))
        new = rng.choice([[], [rng.choice(PIECES), " "], [rng.choice(PIECES)], others[start:][:6]])
        tokens[at : at + rng.choice([0, 0, 1, 1, 3])] = new
    return "".join(tokens)


def read(text):
    from derive import reading

    claim, *givens = text.split(";;")
    with suppress(reading.Unreadable):
        for found in reading.read_claim(claim, givens, around=[claim, *givens]):
            assert found.words or found.statements or not found.rivals
            assert all(str(s) and s._repr_latex_() for s in (*found.statements, *found.givens))
    assert reading.outline(claim).key is not None
    with suppress(reading.Unreadable):
        scope = reading.survey([claim, *givens])
        scope = scope.after(*reading.read_givens(givens, scope))
        reading.as_definition(claim, scope)
        reading.read_chain(claim, scope)
        str(reading.read_term(claim, scope))


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["derive"]):
        import derive.reading  # noqa: F401

    def mutate(data, size, seed):
        return mutated(data.decode(errors="ignore"), random.Random(seed)).encode()[:size]

    with tempfile.TemporaryDirectory() as corpus:
        for k, seed in enumerate(SEEDS):
            Path(corpus, str(k)).write_text(seed, encoding="utf-8")
        arguments = [*sys.argv, corpus]
        atheris.Setup(
            arguments, lambda data: read(data.decode(errors="ignore")), custom_mutator=mutate
        )
        atheris.Fuzz()
