"""A printer for each language, beside the template that has its interface and its own functions."""
