"""One renderer a format. Each says how the pieces of a document are drawn, and nothing else."""
