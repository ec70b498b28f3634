"""Derive, verify and generate least-squares fits from a model typed in LaTeX.

Names load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import Any

from derive.errors import DeriveError

_HOMES = {
    "Lesson": "derive.handouts",
    "Status": "derive.verifying",
    "codegen": "derive.programs",
    "fit": "derive.fitting",
    "linearise": "derive.leastsq",
    "rules": "derive.steps",
    "verify": "derive.verifying",
    "verify_files": "derive.documents",
    "worksheet": "derive.handouts",
}

__all__ = ["DeriveError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
