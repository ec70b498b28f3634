"""Regular expressions mean the same in every version of Python that the package accepts."""

import pkgutil
import re
from importlib import import_module
from re import _parser

import derive


def possessive_bodies(tree):
    for node in tree if isinstance(tree, _parser.SubPattern | list | tuple) else ():
        if isinstance(node, tuple) and node and node[0] is _parser.POSSESSIVE_REPEAT:
            yield node[1][2]
        yield from possessive_bodies(node)


def test_a_possessive_group_is_atomic():
    """Before 3.11.5, `(?:a(?!a))++` keeps what a failed turn consumed, and `(?>…)++` not."""
    names = [m.name for m in pkgutil.walk_packages(derive.__path__, "derive.")]
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    patterns = {v for module in modules for v in vars(module).values() if isinstance(v, re.Pattern)}
    bodies = [
        (body, pattern.pattern)
        for pattern in patterns
        for body in possessive_bodies(_parser.parse(pattern.pattern, pattern.flags))
    ]
    assert len(bodies) > 20
    for body, pattern in bodies:
        assert body.getwidth() == (1, 1) == (1, len(body)) or (
            len(body) == 1 and body[0][0] is _parser.ATOMIC_GROUP
        ), pattern
