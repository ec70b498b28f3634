"""Following a text's argument: what it has given so far, and whether each claim follows.

walk, acting       sentence by sentence, and link by link
roles              whether a link defines, assumes or claims
hearing            the givens that words alone make
premises           what has been given
optimum            which derivatives of the `objectives` have been set to zero
threads, judging   a verdict, under the givens that bear on the claim
doubts             why the words may keep a counterexample from refuting
"""
