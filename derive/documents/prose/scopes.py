"""The tree of a document's parts, which says how long a given lasts."""

from enum import IntEnum
from itertools import count
from typing import NamedTuple

from derive.documents.scanning.items import Block


class Extent(IntEnum):
    DOCUMENT = 0
    SECTION = 1
    BLOCK = 2  # a theorem or an example, with its proof
    PARAGRAPH = 3
    CASE = 4  # a sentence, and those that go on from it
    SENTENCE = 5


class Part(NamedTuple):
    extent: Extent
    number: int
    level: int = 0  # of a heading


Scope = tuple[Part, ...]  # from the root down


def enclosing(scope: Scope, extent: Extent) -> Scope:
    """The innermost part round the scope that is at least this large."""
    return tuple(part for part in scope if part.extent <= extent)


def holds(outer: Scope, inner: Scope) -> bool:
    return inner[: len(outer)] == outer


class Cursor:
    """Where in the tree a reader is. `block` is the kind of the innermost block."""

    def __init__(self) -> None:
        self._numbers = count()
        self.scope: Scope = ()
        self.block: Block | None = None
        self._outside: list[tuple[Scope, Block | None]] = []
        self._stated: Scope = ()  # the theorem or exercise that a proof would belong to
        self.start(Extent.SECTION, level=99)

    def start(self, extent: Extent, level: int = 0) -> None:
        """A new part of this extent, with its first paragraph and sentence."""
        kept = (
            part
            for part in self.scope
            if part.extent < extent or (part.extent is Extent.SECTION and part.level < level)
        )
        self.scope = (*kept, Part(extent, next(self._numbers), level))
        if extent is Extent.SECTION:
            self.block, self._stated = None, ()
        if extent < Extent.SENTENCE:
            self.start(Extent(max(extent + 1, Extent.PARAGRAPH)))

    def open(self, block: Block) -> None:
        """A block lasts until the next one, unless `end` comes first."""
        if block is Block.PROOF and self._stated:
            self.scope = self._stated
            self.start(Extent.PARAGRAPH)
        else:
            self.start(Extent.BLOCK)
        stated = block in (Block.THEOREM, Block.EXAMPLE)
        self.block, self._stated = block, enclosing(self.scope, Extent.BLOCK) if stated else ()

    def begin(self, block: Block) -> None:
        self._outside.append((self.scope, self.block))
        if block in (Block.THEOREM, Block.EXAMPLE) or (block is Block.PROOF and self._stated):
            self.open(block)
        else:
            self.block = self.block if block in (Block.ITEM, Block.ASIDE) else block
            self.start(Extent.PARAGRAPH)

    def end(self) -> None:
        scope, block = self._outside.pop()
        if enclosing(scope, Extent.SECTION) == enclosing(self.scope, Extent.SECTION):
            self.scope, self.block = scope, block
        self.start(Extent.PARAGRAPH)
