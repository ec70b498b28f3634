"""The search for linear forms. It only proposes: `checking` has the kernel check each line.

SymPy does the algebra: `groupings` reads an equation as two or three terms, `factoring` puts them
in lowest terms, and `solving` finds the way back. `axes` gives the plots of each reading, and
`inverses` frees a parameter from a power or a function. `straightening` is the search, which writes
a `working` that leads to each plot, set out by `products`. `finding` keeps the plainest.
"""
