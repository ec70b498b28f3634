"""Terms to SymPy and back. Nothing that crosses this bridge is trusted."""

from derive.bridge.inward import from_sympy
from derive.bridge.outward import to_sympy

__all__ = ["from_sympy", "to_sympy"]
