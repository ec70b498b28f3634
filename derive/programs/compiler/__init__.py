"""From the program `form` to typed functions for one model, which it knows only as constants.

`specialising` runs `folding` and `tidying` on what an interface needs, and `linking` types it.
"""
