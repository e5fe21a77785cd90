"""A `Vararg` method meets a call only where it has no arguments at all."""

from snoopcollapse.analysis.remedies.kinds import AddedMethod, Remedy, added


def _sentence(case: AddedMethod) -> str | None:
    if case.meets_only != "()":
        return None
    return "This meets the calls only at the empty tuple, (): narrow the Vararg to at least one item, as in Tuple{T, Vararg{T}}."


REMEDY = Remedy(
    AddedMethod,
    40,
    _sentence,
    added(
        "struct Bolt end; const Thing = Tuple{Vararg{Bolt}}; @noinline span(::Thing) = 0",
        "span(x)",
        "struct Nut end",
        "span(::Tuple{Vararg{Nut}}) = 1",
        "span(::Tuple{Nut, Vararg{Nut}}) = 1",
    ),
)
