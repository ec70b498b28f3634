"""What the English round the formulas says.

cues           the phrases that announce a definition, an assumption or a conclusion
sentences      each chain with the words that lead to it
descriptions   assumptions that are made in words alone
listings       data in tables and in runs of points
"""
