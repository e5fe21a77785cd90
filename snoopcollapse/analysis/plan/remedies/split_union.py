"""The remedy for a method that is meant for the package's own type, but whose `Union` also matches calls without
that type.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.patterns import printed_types
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, compare
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import Code, MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode

_GO_BACK = "Calls with only others' types go back to their own methods. Check that you do not rely on yours."


def _sentence(case: AddedMethod) -> str | None:
    cause = case.cause
    unions = printed_types.unions_in(cause.signature) if cause.piracy else ()
    own = next((name for union in unions for name in printed_types.types_of(cause.package, union)), None)
    if own is None:
        return None
    return (
        f"The Union lets this match calls that have no {own} in them, which is type piracy: split it into "
        f"methods in which one argument is always a {own}."
    )


def _names_own(code: Code, node: SyntaxNode, own: set[str], depth: int = 3) -> bool:
    """Return whether a type's text has one of the `own` names in it, or a constant that stands for such a type."""
    names = {part.text for part in node.walk() if part.kind == "Identifier"}
    constants = (
        n.parts[0] for tree in code.trees.values() for n in tree.walk() if n.kind == "const" and n.parts
    )
    aliased = (
        c.parts[1] for c in constants if c.kind == "=" and len(c.parts) == 2 and c.parts[0].name in names
    )
    return bool(names & own) or (
        depth > 0 and any(_names_own(code, type_, own, depth - 1) for type_ in aliased)
    )


def _union(members: list[SyntaxNode]) -> str:
    return members[0].text if len(members) == 1 else f"Union{{{','.join(member.text for member in members)}}}"


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    """Yield an edit that splits the method into copies.

    There is one copy for each argument that can be the first to have the package's own type, so no two copies
    match the same call.
    """
    definition, cause = target.definition, target.cause
    own = set(printed_types.types_of(cause.package, cause.signature))
    signature, mixed = definition.signature, list[tuple[SyntaxNode, str, str]]()
    if (
        signature is None
        or definition.statement is not definition
        or len(signature.arguments) != len(signature.parts) - 1
    ):
        return
    for type_ in (argument.parts[-1] for argument in signature.arguments if argument.kind == "::"):
        members = type_.parts[1:] if type_.kind == "curly" and type_.name == "Union" else []
        ours = [member for member in members if _names_own(target.code, member, own)]
        if 0 < len(ours) < len(members):
            mixed.append((type_, _union(ours), _union([member for member in members if member not in ours])))
    content, copies = definition.content, []
    for first, (type_, ours_text, _) in enumerate(mixed):
        text, at = "", definition.start
        for node, new in (*((earlier, theirs) for earlier, _, theirs in mixed[:first]), (type_, ours_text)):
            text, at = text + content[at : node.start].decode() + new, node.end
        copies.append(text + content[at : definition.end].decode())
    indent = content[content.rfind(b"\n", 0, definition.start) + 1 : definition.start].decode()
    if copies and not indent.strip():
        newline = "\r\n" if b"\r\n" in content else "\n"
        splice = Splice(cause.file, definition.start, definition.end, (newline + indent).join(copies))
        yield Rewrite(
            (splice,), "Split the Union, so that one argument is always the package's own", False, _GO_BACK
        )


REMEDY = MethodRemedy(
    "split_union",
    _sentence,
    added(
        "struct Bolt end; const Thing = Bolt; @noinline fit(a, b) = 0",
        "fit(x, x)",
        "struct Nut end",
        "fit(::Union{Nut,Bolt}, ::Union{Nut,Bolt}) = 1",
        "fit(::Nut, ::Union{Nut,Bolt}) = 1; fit(::Bolt, ::Nut) = 1",
    ),
    rewrites=_edit,
    judge=compare(_GO_BACK),
    effect="removes",
)
