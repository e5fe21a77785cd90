"""The remedy for a method whose fallback, such as a supertype's method, gives just the same result."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, by_deleting
from snoopcollapse.analysis.rewrite.deleting import deletion
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget


def _sentence(case: AddedMethod) -> str | None:
    if case.use != "inherited":
        return None
    fallback = f"The fallback, {case.fallback}," if case.fallback else "The fallback"
    return f"{fallback} gives the same on the calls that were tried: if it does on all, {case.delete}."


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    if found := deletion(target):
        why = f"Its calls go to the fallback. {AddedMethod(target.cause).deletion.evidence} Check your other types."
        yield Rewrite(*found, False, why)


REMEDY = MethodRemedy(
    "inherited",
    _sentence,
    added(
        "abstract type Thing end; @noinline legs(::Thing) = 2 + 2",
        "legs(x)",
        "struct Cat <: Thing end",
        "legs(::Cat) = 4",
    ),
    rewrites=_edit,
    judge=by_deleting,
    effect="removes",
)
