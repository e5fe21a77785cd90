"""A method is meant for the package's own type, but a `Union` in its signature also takes in others' types alone."""

import re

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare


def _sentence(case: AddedMethod) -> str | None:
    cause = case.cause
    own = re.search(rf"Union\{{[^()]*?\b{re.escape(cause.package)}\.(?:\w+\.)*(\w+)", cause.signature)
    if not (cause.piracy and own):
        return None
    return (
        f"The Union lets this match calls that have no {own[1]} in them, which is type piracy: split it into "
        f"methods in which one argument is always a {own[1]}."
    )


REMEDY = Remedy(
    AddedMethod,
    15,
    _sentence,
    added(
        "struct Bolt end; const Thing = Bolt; @noinline fit(a, b) = 0",
        "fit(x, x)",
        "struct Nut end; const Part = Union{Nut,Bolt}",
        "fit(::Part, ::Part) = 1",
        "fit(::Nut, ::Part) = 1; fit(::Bolt, ::Nut) = 1",
    ),
    judge=compare(
        "Calls with only others' types go back to their own methods. Check that you do not rely on yours."
    ),
)
