"""Whether a relation defines, assumes or claims. Words and names decide, and never its truth.

scene       the words round it, and how far the text has settled its names
relations   the first question, and the relations that could define nothing
formulas    `name = formula`
values      `name = number`, and the numbers that are measured and not worked out
"""

from derive.verifying.walking.roles.relations import role, vanishes
from derive.verifying.walking.roles.scene import Act, Scene
from derive.verifying.walking.roles.values import may_be_measured

__all__ = ["Act", "Scene", "may_be_measured", "role", "vanishes"]
