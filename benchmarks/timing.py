"""What a benchmark reports, and how it is timed."""

import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """Our time beside a peer's, in seconds. `target` is the speed-up that is wanted."""

    case: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    target: float | None = None


def best_time(job: Callable[[], object], repeat: int = 5) -> float:
    """The shortest of several runs, which is the one least disturbed by the machine."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def process_time(argv: Sequence[object], repeat: int = 5) -> float:
    """The time of a whole process, which has to succeed."""
    command = [str(word) for word in argv]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), repeat)
