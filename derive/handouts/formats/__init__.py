"""One renderer a format. Each says how the pieces of a document are drawn, and nothing else.

`renderer` has what they share. `displays` fits a display to a page, and `breaking` a long formula.
`axes` and `plots` draw figures, with `typst`.
"""
