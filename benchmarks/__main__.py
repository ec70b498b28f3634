"""Time every feature beside its peer: `python -m benchmarks [TOPIC...]` prints Markdown tables."""

import sys
from importlib import import_module

from benchmarks.timing import Row

TOPICS = [
    "claims", "documents", "derivations", "forms", "handouts", "generated", "many",
    "fitting", "inference", "commands",
]  # fmt: skip


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def line(row: Row) -> str:
    cells = [row.case, duration(row.ours), "", "", ""]
    if row.peer is not None:
        ratio = row.peer / row.ours
        cells[2:4] = f"{row.peer_name} {duration(row.peer)}", f"{ratio:.3g}"
        if row.target is not None:
            cells[4] = f"{row.target:.3g}" + ("" if ratio >= row.target else ", missed")
    return f"| {' | '.join(cells)} |"


if unknown := set(sys.argv[1:]) - set(TOPICS):
    sys.exit(f"no benchmark called {', '.join(unknown)}; choose from {', '.join(TOPICS)}")
for topic in sys.argv[1:] or TOPICS:
    print(f"\n### {topic}\n\n| Case | derive | Peer | Speed-up | Target |\n|---|---|---|---|---|")
    for row in import_module(f"benchmarks.{topic}").rows():
        print(line(row), flush=True)
