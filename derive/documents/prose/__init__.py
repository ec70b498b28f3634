"""What the English round the formulas says.

flow           runs of words, and chains with their comments
sentences      each chain with the words round it
cues, phrases  the words that announce a definition, an assumption or a conclusion
descriptions   assumptions that are made in words alone
listings       data in tables and in runs of points
"""
