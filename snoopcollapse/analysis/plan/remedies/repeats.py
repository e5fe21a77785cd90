"""The remedy for a method that does just what a more general one does."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, by_deleting
from snoopcollapse.analysis.rewrite.deleting import deletion
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget


def _sentence(case: AddedMethod) -> str | None:
    if case.use != "repeats":
        return None
    condition = "" if case.deletion.proved else "if that takes all its calls, and is as fast, "
    return f"This repeats the fallback, {case.fallback}: {condition}{case.delete}."


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    if found := deletion(target):
        why = f"Its calls go to {AddedMethod(target.cause).fallback}, which has the same code."
        # A loop or a macro around the method may do more than define it, which the judge would not see.
        around = (node for node in target.definition.ancestors() if node.kind in ("for", "macrocall"))
        if all(node.only_defines for node in around):
            yield Rewrite(*found, True, why)
        else:
            yield Rewrite(*found, False, f"{why} Check what else the loop or the macro around it does.")


REMEDY = MethodRemedy(
    "repeats",
    _sentence,
    added(
        "abstract type Thing end; mass(x::Thing) = x.kg",
        "mass(x)",
        "struct Sack <: Thing; kg::Int; end",
        "mass(x::Sack) = x.kg",
    ),
    rewrites=_edit,
    judge=by_deleting,
    effect="removes",
)
