"""Read a table, and run a generated fit program on it."""

from derive.fitting.sample import Choices, Sample, Series, load

__all__ = ["Choices", "Sample", "Series", "load"]
