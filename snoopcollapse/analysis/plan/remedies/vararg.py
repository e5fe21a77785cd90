"""The remedy for a `Vararg` method that matches a call only where that has no arguments at all."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, compare
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice


def _sentence(case: AddedMethod) -> str | None:
    if case.meets_only != "()":
        return None
    return (
        "This matches the poorly inferred calls only for the empty tuple, (): "
        "narrow the Vararg to at least one item, as in Tuple{T, Vararg{T}}."
    )


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    tuples = (
        node for node in target.definition.parts[0].walk() if node.kind == "curly" and node.name == "Tuple"
    )
    found = [
        t.parts[1]
        for t in tuples
        if len(t.parts) == 2 and t.parts[1].name == "Vararg" and len(t.parts[1].parts) == 2
    ]
    if len(found) == 1:
        splice = Splice(target.cause.file, found[0].start, found[0].start, f"{found[0].parts[1].text}, ")
        why = "A call with the empty tuple no longer reaches this method."
        yield Rewrite((splice,), "Narrow the Vararg to at least one item", False, why)


REMEDY = MethodRemedy(
    "vararg",
    _sentence,
    added(
        "struct Bolt end; const Thing = Tuple{Vararg{Bolt}}; @noinline span(::Thing) = 0",
        "span(x)",
        "struct Nut end",
        "span(::Tuple{Vararg{Nut}}) = 1",
        "span(::Tuple{Nut, Vararg{Nut}}) = 1",
    ),
    rewrites=_edit,
    judge=compare("Check what {at} gives for the empty tuple afterwards."),
    effect="narrows",
)
