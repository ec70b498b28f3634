"""Whether a relation defines, assumes or claims. Words and names decide, and never its truth.

scene       the words round it, and how far the text has settled its names
links       its place in a chain, its sign, and comments
relations   the first link of a chain, by its shape
cases       a special case that is named in passing
formulas    `name = formula`
values      `name = number`, and the numbers that are measured and not worked out
"""

from derive.documents.walking.roles.links import Link
from derive.documents.walking.roles.scene import Act, Scene
from derive.documents.walking.roles.values import may_be_measured

__all__ = ["Act", "Link", "Scene", "may_be_measured"]
