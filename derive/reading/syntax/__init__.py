"""Text as atoms and clauses, the way TeX would set them. Nothing here knows what a name means."""
