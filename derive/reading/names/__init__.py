"""Which letters are words, indices, columns, functions and arrays, by all the formulas at once."""
