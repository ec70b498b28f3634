"""What the words round the formulas say.

cues          the table of phrases, `cues.toml`, and where they match
scopes        the tree of sections, blocks, paragraphs and sentences
sentences     a document's sentences, each with its scope and its relations
descriptions  givens that are said in words
listings      data in tables, and in runs of points
"""
