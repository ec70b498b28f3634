"""Benchmarks, on one thread: OpenBLAS's idle threads spin, which would count as CPU time."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
