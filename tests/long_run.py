"""Hold the verdicts on many generated claims against the oracles. Run by hand:

    python -m tests.long_run KIND FIRST_SEED SEEDS

KIND is scalars, matrices, chance or calculus. A seed of calculus gives up to four claims.
"""

import gc
import sys
from collections import Counter
from importlib import import_module

MODULES = {"scalars": "tests.generating"} | {
    kind: f"tests.{kind}.generating" for kind in ("matrices", "chance", "calculus")
}


def tally(kind, seeds):
    """How many claims had each outcome. A contradiction or a crash is printed with its seed."""
    generator, outcomes = import_module(MODULES[kind]), Counter()
    for seed in seeds:
        try:
            found = generator.outcomes(seed) if kind == "calculus" else [generator.check(seed)]
            outcomes.update(map(str, found))
        except Exception as error:
            outcomes["failed"] += 1
            print(kind, seed, repr(error), flush=True)
    return outcomes


if __name__ == "__main__":
    kind, first, count = sys.argv[1], *map(int, sys.argv[2:])
    gc.set_threshold(200_000)
    print(dict(outcomes := tally(kind, range(first, first + count))))
    sys.exit("failed" in outcomes)
