"""The search for linear forms. It only proposes: `checking` has the kernel check each line.

`products` multiplies out and factorises, and `solving` solves for a letter. `groupings` reads an
equation as two or three terms, and `axes` gives the plots of each reading. `undoing` frees a
parameter from a power or a function. `straightening` is the search, which writes a `working`.
"""
