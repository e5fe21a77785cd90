"""The remedy for `==` against a value that has only one form.

`===` is no generic function, so nothing can invalidate it.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.patterns import printed_types
from snoopcollapse.analysis.plan.remedies.kinds import CallRemedy, WeakCall, compare, weak
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def _sentence(case: WeakCall) -> str | None:
    function, arguments = printed_types.call_in((case.site and case.site.call) or case.call)
    kind = next((type_ for type_ in arguments if type_ in ("Symbol", "Nothing")), None)
    if function not in ("==", "!=") or len(arguments) != 2 or kind is None:
        return None
    what = "a Symbol" if kind == "Symbol" else "nothing"
    return f"Compare with {what} by {function}=, which calls no method, unless another type is meant to equal it."


def _literal(node: SyntaxNode) -> str | None:
    if node.kind == "quote" and node.parts and node.parts[0].kind == "Identifier":
        return "Symbol"
    return "Nothing" if node.text == "nothing" else None


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    call = target.call
    if not (call and call.callee in ("==", "!=") and call.operator == 1 and call.is_plain):
        return
    if (kind := next(filter(None, map(_literal, call.arguments)), None)) is None:
        return
    # The package's own types may be meant to equal it.
    for name in ("==", "!="):
        for _, definition in target.code.definitions(name):
            if any(part.name == kind for part in definition.parts[0].walk()) or (
                definition.signature
                and any(a.kind != "::" or a.parts[-1].name == "Any" for a in definition.signature.arguments)
            ):
                return
    operator, what = call.parts[1], "a Symbol" if kind == "Symbol" else "nothing"
    yield Rewrite(
        (Splice(target.file, operator.end, operator.end, "="),),
        f"Compare with {call.callee}=",
        False,
        f"It differs only for missing, and for a value of another package's type that is defined to equal {what}.",
    )


REMEDY = CallRemedy(
    "egal",
    _sentence,
    weak(
        "@noinline run(xs) = xs[1] == :skip\nprecompile(run, (Vector{Any},))",
        "==",
        "===",
        "struct Tag end; Base.:(==)(::Tag, ::Symbol) = rand(Bool)",
    ),
    rewrites=_edit,
    judge=compare("Check that {at} never gets missing, nor another type that is meant to be equal."),
    intrusion=2,
    is_at_the_call=True,
)
