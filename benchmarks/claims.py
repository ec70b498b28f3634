"""`derive.verify` beside latex2sympy2 and `simplify`, on equations that both can read.

Each side runs once on each claim, after one other claim has paid for its imports.
"""

from collections.abc import Iterator
from functools import partial

import sympy
from latex2sympy2 import latex2sympy

import derive
from benchmarks.timing import Row, best_time

SUM = r"\sum_{i=1}^{n}"
# Each is the two sides of a claim, then those of its definitions. Some are false.
GROUPS = {
    "sums": [
        (rf"{SUM} (u_i + c)^2", rf"{SUM} u_i^2 + 2 c \cdot {SUM} u_i + n c^2"),
        (rf"{SUM} (u_i - c)", rf"({SUM} u_i) - c"),
        (rf"{SUM} (u_i - M)", "0", ("M", rf"\frac{{{SUM} u_i}}{{n}}")),
        (rf"{SUM} (v_i - p - q u_i) u_i", rf"({SUM} u_i v_i) - p ({SUM} u_i) - q ({SUM} u_i^2)"),
        (rf"{SUM} (u_i - v_i)^2", rf"({SUM} u_i^2) - ({SUM} v_i^2)"),
        (rf"{SUM} i^2", r"\frac{n (n + 1) (2 n + 1)}{6}"),
        (rf"{SUM} w_i (u_i - M)", "0", ("M", rf"\frac{{{SUM} w_i u_i}}{{{SUM} w_i}}")),
    ],
    "models": [
        (r"\frac{s}{w}", r"\frac{s}{W} + \frac{h}{W}", ("w", r"\frac{W s}{h + s}")),
        (r"\frac{1}{w}", r"\frac{1}{W} + \frac{W}{h s}", ("w", r"\frac{W s}{h + s}")),
        (r"\ln(w)", r"\ln(A) - \frac{B}{T}", ("w", r"A \exp(-\frac{B}{T})")),
        (r"\ln(\frac{w}{1 - w})", "a + b t", ("w", r"\frac{1}{1 + \exp(-a - b t)}")),
        (r"\frac{1}{w^2}", r"\frac{1}{A^2} + 2 k t", ("w", r"\frac{A}{\sqrt{1 + 2 k t A^2}}")),
        (r"\cos(a)^2", r"\frac{1}{1 + m^2}", ("m", r"\tan(a)")),
    ],
    "derivatives": [
        (r"\frac{d}{db} (v - a \exp(b t))^2", r"-2 a t \exp(b t) (v - a \exp(b t))"),
        (r"\frac{d}{dh} \frac{W s}{h + s}", r"\frac{W s}{(h + s)^2}"),
        (rf"\frac{{d}}{{dq}} ({SUM} (v_i - q u_i)^2)", rf"-2 ({SUM} u_i (v_i - q u_i))"),
    ],
}


def ours(claims: list[tuple]) -> None:
    for left, right, *givens in claims:
        verdict = derive.verify(f"{left} = {right}", [" = ".join(given) for given in givens])
        assert verdict.status in ("proved", "refuted"), verdict


def peer(claims: list[tuple]) -> None:
    for left, right, *givens in claims:
        gap = latex2sympy(left) - latex2sympy(right)
        sympy.simplify(gap.subs([tuple(map(latex2sympy, given)) for given in givens]))


def long_identity(terms: int) -> list[tuple]:
    parts = [rf"\frac{{{k} p + q}}{{{k + 1}}} (p - {k} q)" for k in range(1, terms + 1)]
    return [(" + ".join(parts), " + ".join(reversed(parts)))]


def rows() -> Iterator[Row]:
    for run in (ours, peer):
        run([(rf"{SUM} (z_i + \ln(g))^2", r"\frac{g \cdot h}{2} - 1")])
    groups = {f"{len(claims)} claims: {name}": claims for name, claims in GROUPS.items()}
    groups |= {f"one identity of {k} terms a side": long_identity(k) for k in (8, 80)}
    for name, claims in groups.items():
        times = (best_time(partial(run, claims), repeat=1) for run in (ours, peer))
        yield Row(name, *times, "latex2sympy2 + `simplify`", 5)
