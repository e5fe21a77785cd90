"""Make the splices that take a method out of a file, or one function out of the loop that generates it."""

from snoopcollapse.analysis.model import Cause
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.rewrite.source import Code, MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def deletion(target: MethodTarget, twin: str = "") -> tuple[tuple[Splice, ...], str] | None:
    """Return the splices that delete a method, and a description of them.

    The result is None if they would also delete methods that Julia has not judged. If the method's loop
    generates the same methods for the function `twin`, all of them count as judged.
    """
    signature, name = target.definition.signature, function_label(target.cause.name)
    if signature is None or any(part.kind in ("=", "parameters") for part in signature.parts):
        return None  # defaults and keywords make several methods
    whole = target.definition
    while whole.parent and whole.parent.kind in ("macrocall", "doc"):
        whole = whole.parent
    loops = [node for node in whole.ancestors() if node.kind == "for"]
    if signature.callee.startswith("$"):
        found = (_out_of_loop(target, loop, signature.callee, twin) for loop in loops)
        splices = next(filter(None, found), None) if loops else without_name(target.code, target.cause, twin)
        return (splices and (splices, f"Drop {name} from the functions that this loop generates")) or None
    if loops or whole.statement is not whole or not (whole.starts_line and whole.ends_line):
        return None
    if whole.kind == "doc":  # the function's documentation would go with it
        return None
    content, end = whole.content, whole.line_end
    blank = whole.newline.encode()
    end += (
        len(blank)
        if content[: whole.line_start].endswith(blank * 2) and content.startswith(blank, end)
        else 0
    )
    return (Splice(target.cause.file, whole.line_start, end, ""),), f"Delete this method of {name}"


def _items(listed: SyntaxNode) -> list[SyntaxNode]:
    return (
        listed.parts[1:] if listed.kind == "ref" else listed.parts if listed.kind in ("tuple", "vect") else []
    )


def _out_of_loop(target: MethodTarget, loop: SyntaxNode, callee: str, twin: str) -> tuple[Splice, ...] | None:
    ranges = (
        n for n in loop.parts[0].walk() if n.kind in ("=", "in") and n.parts and n.parts[0].text == callee[1:]
    )
    if (head := next(ranges, None)) is None:
        return None
    source, name = head.parts[-1], function_label(target.cause.name)
    listed = _constant(target, source) or source
    names = [item.name for item in _items(listed)]
    defined = [node.signature for node in loop.parts[-1].walk() if node.signature and node.function is node]
    if len(names) < 2 or names.count(name) != 1 or any(other.callee != callee for other in defined):
        return None
    is_nested = loop.parts[0].text != head.text or any(n.kind == "for" for n in loop.parts[-1].walk())
    if twin not in names and (target.count < len(defined) or is_nested):
        return None
    item, file = _items(listed)[names.index(name)], target.cause.file
    if listed is source:
        return _without_item(file, listed, item)
    # Other code may use the list too, so the list stays and the loop skips the name.
    first = loop.parts[-1].parts[0]
    if not (twin and first.starts_line and item.kind == "quote"):
        return None
    line = f"{first.indent}{callee[1:]} === :({name}) && continue  # derived from {twin}{first.newline}"
    return (Splice(file, first.line_start, first.line_start, line),)


def without_name(code: Code, cause: Cause, twin: str | None = None) -> tuple[Splice, ...] | None:
    """Return the splices that take a generated method's name out of its list.

    If `twin` is given, the list must have that name too.
    """
    source, tree = cause.name_source, code.trees.get(cause.file)
    item = tree.at(source.range.start, source.range.end) if source and tree else None
    items = _items(item.parent) if item and item.parent else []
    if not (item and item.parent and item in items and len(items) > 1):
        return None
    return (
        _without_item(cause.file, item.parent, item)
        if twin in (None, *(other.name for other in items))
        else None
    )


def _without_item(file: str, listed: SyntaxNode, item: SyntaxNode) -> tuple[Splice, ...] | None:
    if item.starts_line and item.content[item.end : item.line_end].strip() == b",":
        return (Splice(file, item.line_start, item.line_end, ""),)
    items = _items(listed)
    at = items.index(item)
    start, end = (item.start, items[at + 1].start) if item is not items[-1] else (items[at - 1].end, item.end)
    if b"#" in item.content[start:end]:
        return None
    # A tuple of one needs a comma.
    kept, is_pair = items[at - 1], len(items) == 2 and listed.kind == "tuple"
    has_comma = item.content[items[-1].end : listed.end].lstrip().startswith(b",")
    comma = [Splice(file, kept.end, kept.end, ",")] if is_pair and not has_comma else []
    return tuple(sorted([Splice(file, start, end, ""), *comma]))


def _constant(target: MethodTarget, name: SyntaxNode) -> SyntaxNode | None:
    """Return the expression to which the package's constant of this name is set, if there is just one."""
    nodes = (node for tree in target.code.trees.values() for node in tree.walk() if node.kind == "const")
    settings = [
        n.parts[0].parts[-1]
        for n in nodes
        if n.parts[0].kind == "=" and n.parts[0].parts[0].text == name.text
    ]
    return settings[0] if len(settings) == 1 else None
