"""From a file to its words and formulas, whatever the format.

tokens      TeX's tokens, each with its place
markdown    Markdown and notebooks as the same tokens
macros      the author's macros expanded, and included files put in
passages    words, formulas, tables, breaks and comments
tidying     a formula without its typography
chains      its chains of relations
"""
