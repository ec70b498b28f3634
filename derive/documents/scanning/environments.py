"""What the names of environments, divisions and admonitions stand for."""

import re

from derive.documents.scanning.items import Block

MAX_BLOCKS = 50  # inside each other

DISPLAYS = (
    r"(?:equation|(?:fl|x)?align(?:ed)?(?:at)?|gather(?:ed)?|split|multlined?|(?:IEEE|sub)?eqnarray"
    r"|displaymath|dmath|empheq|(?:sub)?numcases)\*?"
)
ARRAYS = r"(?:array|[dr]{0,2}cases|[pbBvV]?(?:small)?matrix)\*?"
TABLES = r"(?:tabular[xy*]?|longtable|tabu|tblr)"
DRAWINGS = r"(?:tikzpicture|tikzcd|pspicture|picture|circuitikz|algorithmic|algorithm)\*?"

_NAMES = {
    Block.THEOREM: """theorem thm theo lemma lem proposition prop prp corollary cor coro claim fact
        result property conjecture cnj satz korollar théorème theoreme lemme teorema lema""",
    Block.DEFINITION: """definition def defn defi dfn notation définition definición definizione
        definição""",
    Block.ASSUMPTION: "assumption assumptions assump axiom hypothesis condition annahme",
    Block.EXAMPLE: """example examples exm exmp ex exercise exercises exr exer problem prob question
        homework beispiel aufgabe übung exemple exercice ejemplo ejercicio esempio esercizio""",
    Block.PROOF: """proof pf solution sol soln answer beweis lösung preuve démonstration
        demostración solución dimostrazione""",
    Block.REMARK: "remark rem note tip hint warning caution important callout admonition bemerkung",
    Block.ITEM: "item",
    Block.ASIDE: "aside footnote margin sidebar figure",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def block_of(name: str) -> Block | None:
    """The kind of block that a name or a title speaks of. A note called "Proof" is a proof.

    >>> block_of("{.callout-tip} Proof"), block_of("center")
    (<Block.PROOF: 'proof'>, None)
    """
    kinds = [_KINDS[word] for word in re.findall(r"[^\W\d_]+", name.lower()) if word in _KINDS]
    return min(kinds, key=lambda kind: kind is Block.REMARK, default=None)
