"""The search for linear forms. It only proposes: `linearising` has the kernel check each line.

`products` multiplies out and factorises. `solving` undoes a function or a power, and solves for a
letter. `groupings` finds the ways to read an equation as two or three terms, and `axes` the plots
that each gives. `straightening` is the search itself, which writes its lines in a `working`.
"""
