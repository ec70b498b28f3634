"""The named rules that a person would use, and chains of them.

A rule only proposes the next line. The line becomes a link when the kernel has proved it.
"""

from derive.steps import rules
from derive.steps.chains import Link, Move, Rule, Setting, WrongStep, chain, deduce

__all__ = ["Link", "Move", "Rule", "Setting", "WrongStep", "chain", "deduce", "rules"]
