"""From the algorithms to the program for one model: folded, tidied, and with nothing unused."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from derive.programs.compiler.folding import Folder
from derive.programs.compiler.form import (
    QUIET,
    Type,
    definitions,
    fields,
    mentioned,
    names,
    remark,
    root,
    statements,
    target,
    walk,
)
from derive.programs.compiler.tidying import Entries, Labels, changed, tidied

# What the printers need for the loops of the program form.
_IMPLIED = {"blocks": ["BLOCK", "block_size"], "lanes": ["LANES"]}


@dataclass(frozen=True)
class Function:
    name: str
    arguments: Mapping[str, Type]
    result: Type
    body: list[ast.stmt]

    @cached_property
    def reassigned(self) -> set[str]:
        """The plain names that change after their declaration."""
        changes = (n for n in statements(self.body) if not isinstance(n, ast.AnnAssign))
        return {place.id for place in map(target, changes) if isinstance(place, ast.Name)}

    @cached_property
    def names(self) -> set[str]:
        return set(names(*self.body))


class Specialised:
    """The constants, records and functions that an interface needs, each after those it uses.

    A function in `native` is left to the language, which has its own.
    """

    def __init__(
        self, sources: Iterable[str], labels: Labels, interface: str, native: Mapping[str, str]
    ) -> None:
        self.written = {
            name: found for text in sources for name, found in definitions(text).items()
        }
        self.native, self.labels = native, labels
        self.small = bool(Folder(self.written, False).value(ast.Name("SMALL")))
        self.folder = Folder(self.written, self.small)
        self.constants: dict[str, object] = {}
        self.records: dict[str, ast.ClassDef] = {}
        self.functions: dict[str, Function] = {}
        self.order: list[str] = []  # of the functions, native or not
        self.used: set[str] = set()
        for name in mentioned(interface, {*self.written, *native}):
            self.require(name)
        own = "\n".join([interface, *(native[name] for name in self.order if name in native)])
        self._drop_arguments(mentioned(own, self.functions))
        read = {*mentioned(own, self.constants), "BLOCK", "LANES"}
        for name in self.constants.keys() - read.union(*(f.names for f in self.functions.values())):
            del self.constants[name]
            self.used.remove(name)
        self._name_fields({*re.findall(r"(?<!self)(?<!result)(?:\.|(?<!out)->)(\w+)", own)})

    def require(self, name: str) -> None:
        if name in self.used or not (name in self.written or name in self.native):
            return
        self.used.add(name)
        if name in self.native:
            for other in mentioned(self.native[name], {*self.written, *self.native}):
                self.require(other)
            self.order.append(name)
            return
        match definition := self.written[name][0]:
            case ast.Assign(_, value):
                self.constants[name] = self.folder.value(value)
            case ast.ClassDef():
                kinds = [
                    Type.of(self.folder.kind(k.annotation)) for k in fields(definition).values()
                ]
                for kind in kinds:
                    self.require(kind.base)
                self.records[name] = definition
            case ast.FunctionDef():
                function = self._function(definition)
                declared = (n for n in statements(function.body) if isinstance(n, ast.AnnAssign))
                kinds = [*function.arguments.values(), *(Type.of(n.annotation) for n in declared)]
                implied = [name for key in sorted(function.names) for name in _IMPLIED.get(key, ())]
                for other in (
                    *(kind.base for kind in kinds),
                    *filter(function.names.__contains__, self.written),  # in the order written
                    *dict.fromkeys(names(*function.body)),
                    *implied,
                ):
                    self.require(other.removeprefix(QUIET))
                self.functions[name] = function
                self.order.append(name)

    def _function(self, written: ast.FunctionDef) -> Function:
        marks = names(*written.decorator_list)
        folder = Folder(self.written, self.small or "unrolled" in marks, "rowwise" in marks)
        taken = {a.arg: Type.of(folder.kind(a.annotation)) for a in written.args.args}
        body = tidied(folder.block(written.body, {}), taken, self.labels if folder.small else {})
        return Function(written.name, taken, Type.of(folder.kind(written.returns)), body)

    def _drop_arguments(self, fixed: list[str]) -> None:
        """Those that a function has no use for in this model, unless the interface calls it."""
        kept: dict[str, list[bool]] = {}

        def passed(node: ast.expr) -> ast.expr:
            match node:
                case ast.Call(ast.Name(name), args) if name in kept:
                    pairs = zip(args, kept[name], strict=True)
                    return ast.Call(node.func, [arg for arg, keep in pairs if keep], [])
            return node

        for name, function in self.functions.items():
            if not function.names.isdisjoint(kept):
                body = tidied(changed(function.body, passed), function.arguments, {})
                function = replace(function, body=body)
            taken = {a: kind for a, kind in function.arguments.items() if a in function.names}
            if name not in fixed and len(taken) < len(function.arguments):
                kept[name] = [a in taken for a in function.arguments]
                function = replace(function, arguments=taken)
            self.functions[name] = function

    def _name_fields(self, public: set[str]) -> None:
        """Name the entries of the records' small arrays, and drop the fields that are not used."""
        kinds = {f".{n}": kind for r in self.records.values() for n, kind in fields(r).items()}
        own = {key: kind for key, kind in kinds.items() if key[1:] not in public and self.small}
        every = [line for function in self.functions.values() for line in function.body]
        entries = Entries(own, every, self.labels)
        for name, function in self.functions.items():
            self.functions[name] = replace(function, body=entries.named(function.body))
            nodes = walk(*self.functions[name].body)
            public |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        for name, record in [*self.records.items()]:
            lines = (
                d for n, kind in fields(record).items() for d in entries.declared(f".{n}", kind)
            )
            used = (line for line in lines if root(target(line)) in public or name == "Wide")
            body = [*filter(remark, record.body[:1]), *used]
            self.records[name] = ast.ClassDef(name, [], [], body, [])
