"""Make the splices that put a type assertion on an expression."""

from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def asserted(file: str, node: SyntaxNode, type_: str) -> tuple[Splice, ...]:
    """Return the splices that turn `node` into `node::type_`, with the brackets that its place needs."""
    inner = node.kind == "call" and (node.operator != 0 or not node.text.endswith(")"))
    before, after = outer_brackets(node)
    opening = before + ("(" if inner else "")
    ending = Splice(file, node.end, node.end, f"{')' if inner else ''}::{type_}{after}")
    return (Splice(file, node.start, node.start, opening), ending) if opening else (ending,)


def outer_brackets(node: SyntaxNode) -> tuple[str, str]:
    """Return the brackets to put around an assertion, if it needs any.

    Without them, `f(x)::T[1]` would index the type.
    """
    parent = node.parent
    leads = parent and parent.start == node.start and parent.content[node.end : node.end + 1] in b".[({'"
    return ("(", ")") if leads and parent and parent.end > node.end and parent.kind != "..." else ("", "")


def declared(file: str, node: SyntaxNode, type_: str) -> tuple[Splice, ...]:
    """Return the splice that gives a type to the declaration of a field, a global or an argument, in place of any
    that it has.
    """
    if node.kind == "::":
        return (Splice(file, node.parts[-1].start, node.parts[-1].end, type_),)
    return (Splice(file, node.end, node.end, f"::{type_}"),)
