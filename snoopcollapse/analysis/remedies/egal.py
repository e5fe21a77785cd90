"""`==` against a value that has only one form: `===` is no generic function, so nothing can break it."""

import re

from snoopcollapse.analysis.names import unqualified
from snoopcollapse.analysis.remedies.kinds import Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    call = unqualified((case.site and case.site.call) or case.call)
    found = re.fullmatch(r"\(?(==|!=)\)?\((?:::(Symbol|Nothing), .*|.*, ::(Symbol|Nothing))\)", call)
    if not found:
        return None
    what = "a Symbol" if "Symbol" in found.groups() else "nothing"
    return f"Compare with {what} by {found[1]}=, which calls no method, unless another type is meant to equal it."


REMEDY = Remedy(
    WeakCall,
    10,
    _sentence,
    weak(
        "@noinline run(xs) = xs[1] == :skip\nprecompile(run, (Vector{Any},))",
        "==",
        "===",
        "struct Tag end; Base.:(==)(::Tag, ::Symbol) = false",
    ),
)
