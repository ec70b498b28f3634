"""Which names are matrices, and which are random."""
