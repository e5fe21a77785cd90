"""A source file as Julia's parser sees it. The trees of Julia 1.10 and 1.12 differ, and this hides that."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from snoopcollapse.capture.facts import Syntax

# These macros leave the calls inside them as they are written.
_TRANSPARENT = {
    *("inline", "noinline", "inbounds", "propagate_inbounds", "nospecializeinfer", "constprop", "doc"),
    *("static", "simd", "compile_workload", "setup_workload"),
}


@dataclass(eq=False)
class SyntaxNode:
    """An expression, and its bytes in `content`."""

    content: bytes = field(repr=False)
    kind: str
    start: int
    end: int
    line: int
    operator: int
    parent: "SyntaxNode | None" = field(repr=False)
    parts: list["SyntaxNode"] = field(default_factory=list, repr=False)

    @staticmethod
    def of(row: Syntax, content: bytes, parent: "SyntaxNode | None" = None) -> "SyntaxNode":
        node = SyntaxNode(content, row.kind, row.start, row.end, row.line, row.operator, parent)
        node.parts = [SyntaxNode.of(part, content, node) for part in row.parts]
        return node

    @property
    def text(self) -> str:
        return self.content[self.start : self.end].decode()

    def walk(self) -> Iterator["SyntaxNode"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def ancestors(self) -> Iterator["SyntaxNode"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def holds(self, other: "SyntaxNode") -> bool:
        return self.start <= other.start and other.end <= self.end

    def at(self, start: int, end: int) -> "SyntaxNode":
        """Return the innermost expression that holds these bytes."""
        return next((p.at(start, end) for p in self.parts if p.start <= start and end <= p.end), self)

    def bare(self) -> "SyntaxNode":
        return self.parts[0].bare() if self.kind == "parens" and len(self.parts) == 1 else self

    @property
    def name(self) -> str:
        """The last name in `Base.:(==)`, `Vector{Int}`, `:f` or `f`. For an interpolated name it is `$f`."""
        if not self.parts:
            return self.text
        if self.kind == "$":
            return "$" + self.parts[0].name
        if self.kind in (".", "quote", "inert", "parens"):
            return self.parts[-1].name
        return self.parts[0].name if self.kind in ("curly", "macrocall") else ""

    @property
    def callee(self) -> str:
        return self.parts[self.operator].name if self.kind == "call" else ""

    @property
    def arguments(self) -> list["SyntaxNode"]:
        """The positional arguments of a call."""
        others = (part for n, part in enumerate(self.parts) if n != self.operator)
        return [part for part in others if part.kind not in ("parameters", "=", "do")]

    @property
    def signature(self) -> "SyntaxNode | None":
        """The call on the left side, if this expression defines a method."""
        if self.kind not in ("function", "=") or not self.parts:
            return None
        left = self.parts[0]
        while left.kind in ("where", "::", "parens") and left.parts:
            left = left.parts[0]
        return left if left.kind == "call" else None

    @property
    def statement(self) -> "SyntaxNode":
        """The statement of the nearest block that this expression is in."""
        return next(
            n for n in (self, *self.ancestors()) if not n.parent or n.parent.kind in ("block", "toplevel")
        )

    @property
    def function(self) -> "SyntaxNode | None":
        """The outermost method definition around this expression."""
        return next((node for node in reversed([self, *self.ancestors()]) if node.signature), None)

    @property
    def is_plain(self) -> bool:
        """Whether this expression runs as it is written: no quote or macro takes it for data, and it is in no
        signature.
        """
        for node in self.ancestors():
            if node.kind in ("quote", "macro") or (
                node.kind == "macrocall" and node.name.lstrip("@") not in _TRANSPARENT
            ):
                return False
            if node.signature and node.parts[0].holds(self):
                return False
        return True

    @property
    def only_defines(self) -> bool:
        """Whether running this expression defines methods and does nothing else.

        That is never assumed of a package's macro.
        """
        if self.kind == "macrocall":
            return self.name.lstrip("@") in {*_TRANSPARENT, "eval"} - {"doc"} and self.parts[-1].only_defines
        if self.kind in ("block", "parens"):
            return all(part.only_defines for part in self.parts)
        return self.parts[-1].only_defines if self.kind == "for" else self.signature is not None

    def assigned(self) -> list["SyntaxNode"]:
        """Return the variables to which this expression itself assigns."""
        is_assignment = self.kind.endswith("=") and not self.kind.startswith(".") and not self.signature
        if not (self.parts and (is_assignment or self.kind == "in")):
            return []
        if self.parent and self.parent.kind in (
            "call",
            "parameters",
            "tuple",
        ):  # a keyword, or a field's name
            return []
        return list(self.parts[0].variables())

    def variables(self) -> Iterator["SyntaxNode"]:
        """Yield the variables that a pattern such as `a, (b::Int, c...)` binds."""
        if self.kind == "Identifier":
            yield self
        elif self.kind in ("tuple", "parens", "parameters", "..."):
            for part in self.parts:
                yield from part.variables()
        elif self.kind in ("::", "=") and len(self.parts) == 2:
            yield from self.parts[0].variables()

    @property
    def line_start(self) -> int:
        return self.content.rfind(b"\n", 0, self.start) + 1

    @property
    def line_end(self) -> int:
        """The offset just after the line on which this expression ends."""
        return self.content.find(b"\n", self.end) + 1 or len(self.content)

    @property
    def indent(self) -> str:
        line = self.content[self.line_start : self.start].decode()
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def starts_line(self) -> bool:
        return self.line_start + len(self.indent) == self.start

    @property
    def ends_line(self) -> bool:
        rest = self.content[self.end : self.line_end].strip()
        return not rest or (rest.startswith(b"#") and not rest.startswith(b"#="))

    @property
    def newline(self) -> str:
        return "\r\n" if self.content[: self.line_end].rpartition(b"\n")[0].endswith(b"\r") else "\n"
