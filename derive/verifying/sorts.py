"""What the names in a claim were taken for, in words."""

from collections.abc import Sequence

from derive.kernel import applications
from derive.terms import ONE, Definition, Given, Matrix, Sym, subterms


def sorts_in(statements: Sequence[Given]) -> list[str]:
    defined = {s.name for s in statements if isinstance(s, Definition)}
    kinds: dict[str, dict[str, None]] = {}
    for matrix in subterms(Matrix, *statements):
        sides = (f"({size})" if size.children else str(size) for size in matrix.children[:2])
        kind = f"of length {matrix.rows}" if matrix.columns == ONE else "×".join(sides)
        kinds.setdefault(kind, {})[str(matrix)] = None
    for function in applications(*statements):
        if function.name not in defined:
            kinds.setdefault("any smooth function", {})[str(function.name)] = None
    names = frozenset[Sym]().union(*(statement.free for statement in statements))
    if random := sorted(str(name) for name in names if name.random):
        kinds["random, and the other names fixed"] = dict.fromkeys(random)
    return [
        f"{', '.join(names)} {'are' if len(names) > 1 else 'is'} {kind}"
        for kind, names in kinds.items()
    ]
