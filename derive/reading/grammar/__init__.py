"""Atoms as terms and statements, as they are written."""
