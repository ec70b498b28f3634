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


def side_by_side(*jobs: Callable[[], object], rounds: int = 10) -> list[float]:
    """The least CPU time of each job. They take turns, so that a busy machine slows them alike."""
    # The clock is slow to read, so a short job is repeated for a millisecond.
    counts = [1 + int(1e-3 / best_time(job, 2)) for job in jobs]

    def timed(job: Callable[[], object], count: int) -> float:
        start = time.process_time()
        for _ in range(count):
            job()
        return (time.process_time() - start) / count

    times = [[*map(timed, jobs, counts)] for _ in range(rounds)]
    return [*map(min, zip(*times, strict=True))]


def process_time(argv: Sequence[object], repeat: int = 5) -> float:
    """The time of a whole process, which has to succeed."""
    command = [str(word) for word in argv]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), repeat)
