"""Fuzz the reader: `python tests/reading/fuzz.py -max_total_time=60 -timeout=5`, with atheris.

Any exception but `Unreadable` is a fault, and so is a reading that cannot be printed.
"""

import sys
from contextlib import suppress

# Each byte picks one piece, so that most inputs get past the first pass.
PIECES = r"""
    x y a b d e f E S T i j k n t Δ π δ 0 1 2 .5 x_i y_j x_1 x_n x_{ij} x_{1i} y_{t-1} x^{(i)} ^2 ²
    + - / · * ! \% = := < \le \ne \approx \in , : . ; \quad \implies \forall \text{for} \dots ' ^ _
    { } ( ) [ ] \{ \} | \left( \right) \left. \right| \langle \rangle \lvert \rvert \, {,} & \\ $
    \sum \sum_i \sum_{i=1}^n \sum_{i<j} \sum_{j\ne i} \prod Π \frac \sqrt √ \binom \over \substack
    \bar \hat \dot \overline ̄ \mathrm \text \rm \mathcal \mathbb{R} \infty \underset \overset \tag
    \underbrace \ln \log \exp \sin \max \partial \nabla \frac{d}{dx} \frac{\partial}{\partial{a}}
    SSE Var(x) f(x) f(a,b) s^2 [S] (1,2,3) _{x=0} ^{-1} ᵢ ٣ i=1,\dots,n +\dots+ {x} {i} {} ;; ;; ;;
""".split()  # noqa: SIM905


def read(data):
    from derive import reading

    text = "".join(PIECES[byte % len(PIECES)] + " " * (byte >= 128) for byte in data)
    claim, *givens = (data[1:].decode(errors="replace") if data[:1] == b"\0" else text).split(";;")
    with suppress(reading.Unreadable):
        statements, found = reading.read_problem(claim, givens)
        assert all(str(statement) for statement in (*statements, *found))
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

    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
