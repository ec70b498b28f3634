"""A sign of life for the commands that can take seconds."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext


def spinner(doing: str) -> AbstractContextManager[object]:
    """It shows only on a terminal's standard error, and goes when the work is done."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(doing)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], object]]:
    """The same, for work that can say how much of its total is done."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
