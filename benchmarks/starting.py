"""How often generated C finds the minimum of a made-up problem with no start.

`python -m benchmarks.starting [FIRST SEED] [SEEDS]`
"""

import ctypes
import sys
import time
from collections import Counter

import numpy as np

from benchmarks.curves import KINDS, problem
from benchmarks.generated import library, pointers
from derive.leastsq import read_model
from derive.programs.program import STATUSES


def outcomes(kind: str, seeds: range) -> list[str]:
    """`found`, `wrong` for a success away from the minimum, or else the status."""
    latex = KINDS[kind][0]
    fit, count = library(latex, "-O2").timed_fit, len(read_model(latex).parameters)
    words = []
    for seed in seeds:
        _, x, y, rss = problem(kind, seed)
        out = np.zeros(1000)
        status = list(STATUSES)[fit(ctypes.c_size_t(len(x)), *pointers(x, y, out))]
        reached = out[2 * count + count**2] <= rss * 1.0001
        words.append(status if status != "OK" else "found" if reached else "wrong")
    return words


if __name__ == "__main__":
    first, seeds = map(int, (*sys.argv[1:], *("100", "10")[len(sys.argv) - 1 :]))
    total = Counter[str]()
    for kind in KINDS:
        began = time.process_time()
        words = outcomes(kind, range(first, first + seeds))
        total.update(words)
        missed = {first + k: word for k, word in enumerate(words) if word != "found"}
        print(f"{kind:25} {time.process_time() - began:5.2f} s", missed or "")
    print(dict(total))
