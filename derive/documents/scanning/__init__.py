"""From a file to its words and formulas, whatever the format.

items                 what comes out
document              the stages below, in order
tokens                TeX's tokens, each with its place
markdown, spans       Markdown as the same tokens
packed                notebooks and Word files as Markdown
sources, preambles    the files of a document, and the macros that its project declares
macros, definitions   macros expanded, and included files put in
passages              words, formulas, tables, blocks and comments
typography, tidying   a formula without its typography, and then at its top level
pieces, statements    that cut into pieces, and put back together
chains                its chains of relations
"""

from derive.documents.scanning.document import SUFFIXES, Document, scan

__all__ = ["SUFFIXES", "Document", "scan"]
