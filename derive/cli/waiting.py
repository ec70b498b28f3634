"""A sign of life for the commands that can take seconds."""

import sys
from contextlib import AbstractContextManager, nullcontext


def spinner(doing: str) -> AbstractContextManager[object]:
    """It shows only on a terminal's standard error, and goes when the work is done."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(doing)
