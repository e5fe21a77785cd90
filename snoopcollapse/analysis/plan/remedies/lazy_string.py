"""The remedy for an error's message that is built where it is thrown, so that its printing is compiled into the
caller.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import SHAPES, CallRemedy, RemedyExample, WeakCall, compare
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode

# These errors of Base's keep any AbstractString as their message. Another might convert it, or refuse it.
_TAKE_ANY_STRING = (
    "error",
    "ArgumentError",
    "AssertionError",
    "DimensionMismatch",
    "DomainError",
    "ErrorException",
    "OverflowError",
)


def _sentence(case: WeakCall) -> str | None:
    if not case.builds_error_message:
        return None
    return (
        "This builds an error's message, and so depends on the code that prints its parts. "
        'Write it as LazyString("text ", x), which needs Julia 1.8 and prints only when the error is shown.'
    )


def _parts(message: SyntaxNode) -> list[str] | None:
    """Return the arguments of a `string` call that would give the same text as the message."""
    if message.callee == "string":
        return [part.text for part in message.parts[1:]]
    if message.kind != "string" or message.text.startswith('"""'):  # which lose their indentation
        return None
    return [f'"{part.text}"' if part.kind == "String" else part.bare().text for part in message.parts]


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    message = target.code.exactly(target.site.at)
    if not (message and message.parent and message.is_plain) or (parts := _parts(message)) is None:
        return
    if not any(outer.callee in ("throw", "error") for outer in message.ancestors()):
        return
    arguments = ", ".join(parts)
    if target.code.oldest_julia >= (1, 8) and message.parent.callee in _TAKE_ANY_STRING:
        what, text = "Make the error's message a LazyString", f"LazyString({arguments})"
        why = "Its parts are printed when the error is shown, and it is no longer a String."
    else:
        what, text = (
            "Build the error's message with invokelatest",
            f"Base.invokelatest(string, {arguments})::String",
        )
        why = "It runs only when the error is thrown. A LazyString needs Julia 1.8, and an error that takes one."
    yield Rewrite((Splice(target.file, message.start, message.end, text),), what, False, why)


REMEDY = CallRemedy(
    "lazy_string",
    _sentence,
    RemedyExample(
        f'{SHAPES}\n@noinline Base.print(io::IO, ::Shape) = print(io, "a shape")',
        'run(xs) = (x = xs[1]; isbits(x) || throw(ArgumentError("not plain: $x")))\nprecompile(run, (Vector{Shape},))',
        'struct Circle <: Shape end; Base.print(io::IO, ::Circle) = print(io, "a circle")',
        ('"not plain: $x"', 'LazyString("not plain: ", x)'),
    ),
    rewrites=_edit,
    judge=compare("Check that what {at} prints does not change before the error is shown."),
    intrusion=1,
    is_at_the_call=True,
)
