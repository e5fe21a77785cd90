"""What a remedy needs in order to make its edit: the package's code, and the place in it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from snoopcollapse.analysis.model import Cause, Place, Site
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode
from snoopcollapse.capture.facts import CallFacts, Facts, Subject


def portable(type_: str) -> str:
    """Write `Int` for `Int64`, as a package does that also runs on 32-bit machines."""
    return re.sub(r"\b(U?Int)64\b", r"\1", type_)


class Code:
    """A package's files, with what Julia says of them.

    Once the code has been run, `seen` has the types that some expressions had, by their file and their bytes.
    """

    def __init__(
        self, package: str, files: Mapping[str, bytes], facts: Facts, oldest_julia: tuple[int, int]
    ) -> None:
        self.package, self.oldest_julia = package, oldest_julia
        self.trees = {file: SyntaxNode.of(row, files[file]) for file, row in facts.trees.items()}
        self.seen: dict[tuple[str, int, int], set[str]] | None = None
        self._subjects = facts.subjects
        self._calls: dict[tuple[str, str], list[CallFacts]] = {}
        for row in facts.calls:
            call = replace(
                row,
                result=row.result and self.spelled(row.result, row.name),
                proven=row.proven and self.spelled(row.proven, row.name),
            )
            self._calls.setdefault((call.file, call.name), []).append(call)

    def spelled(self, type_: str, function: str = "") -> str:
        """Return a type as the package's own code would write it.

        Julia prints `Int` as `Int64`. That stays only where the source of the `function` that returns it says so.
        """
        type_ = re.sub(rf"\b{re.escape(self.package)}\.(?:\w+\.)*", "", type_)
        fixed = set(re.findall(r"\bU?Int64\b", type_))
        bodies = (
            part
            for _, definition in (self.definitions(function) if fixed and function else ())
            for part in definition.walk()
            if not (definition.signature and definition.signature.holds(part))
        )
        return (
            type_
            if any(part.kind == "Identifier" and part.text in fixed for part in bodies)
            else portable(type_)
        )

    def around(self, at: Place | Cause) -> SyntaxNode | None:
        if at.package != self.package or at.range is None or at.file not in self.trees:
            return None
        return self.trees[at.file].at(at.range.start, at.range.end)

    def exactly(self, at: Place | Cause) -> SyntaxNode | None:
        node = self.around(at)
        return (
            node
            if node
            and at.range
            and at.range.exact
            and (node.start, node.end) == (at.range.start, at.range.end)
            else None
        )

    def call_target(self, site: Site) -> "CallTarget | None":
        around, exact = self.around(site.at), self.exactly(site.at)
        return (
            CallTarget(self, site, around, exact if exact and exact.kind == "call" else None)
            if around
            else None
        )

    def facts(self, file: str, node: SyntaxNode, name: str = "") -> CallFacts | None:
        """Return what Julia inferred for a call.

        Compiled code gives a call the line of its statement, which may be above its own.
        """
        name = name or node.callee
        found = (c for c in self._calls.get((file, name), ()) if node.statement.line <= c.line <= node.line)
        return max(found, key=lambda call: call.line, default=None)

    def generated(self, file: str, name: str) -> list[Subject]:
        """Return the file's methods of this function that get their name by interpolation."""
        return [
            subject
            for node in self.trees[file].walk()
            if node.signature and node.signature.callee.startswith("$")
            for subject in self.subjects(file, node, name)
        ]

    def subjects(self, file: str, node: SyntaxNode, name: str | None = None) -> tuple[Subject, ...]:
        """Return the methods that the definition around `node` makes.

        With a `name`, return the enclosing loop's methods of that function.
        """
        around = [
            outer for outer in (node, *node.ancestors()) if outer.signature or (name and outer.kind == "for")
        ]
        whole = around[-1] if around else node
        lines = range(whole.statement.line, whole.line + whole.text.count("\n") + 1)
        return tuple(
            s for s in self._subjects if s.file == file and s.line in lines and name in (None, s.name)
        )

    def constants_around(self, splices: Iterable[Splice]) -> frozenset[str]:
        nodes = (self.trees[splice.file].at(splice.start, splice.end) for splice in splices)
        return frozenset(
            outer.parts[0].parts[0].text
            for node in nodes
            for outer in node.ancestors()
            if outer.kind == "const"
        )

    def definitions(self, name: str) -> Iterator[tuple[str, SyntaxNode]]:
        for file, tree in self.trees.items():
            yield from ((file, n) for n in tree.walk() if n.signature and n.signature.callee == name)


@dataclass(frozen=True)
class CallTarget:
    """A poorly inferred call in the package's code."""

    code: Code
    site: Site
    around: SyntaxNode
    # The call's own expression, if it could be told from the others in `around`.
    call: SyntaxNode | None

    @property
    def file(self) -> str:
        return self.site.at.file

    @property
    def abstract_argument(self) -> SyntaxNode | None:
        call = self.call
        position = (self.site.argument or 0) - (3 if (self.site.call or "").startswith("Core.kwcall(") else 1)
        is_there = (
            call and 0 <= position < len(call.arguments) and all(a.kind != "..." for a in call.arguments)
        )
        return call.arguments[position] if call and is_there else None

    @property
    def facts(self) -> CallFacts | None:
        return self.code.facts(self.file, self.call) if self.call else None


@dataclass(frozen=True)
class MethodTarget:
    """A definition in the package's code, which stands for `count` causes such as this one."""

    code: Code
    cause: Cause
    definition: SyntaxNode
    count: int
