"""The remedy for a value that comes from a call whose result Julia cannot infer: assert its type."""

import re
from collections.abc import Iterator

from snoopcollapse.analysis.model import Judged
from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.remedies.kinds import AT_A_CALL, CallRemedy, WeakCall, weak
from snoopcollapse.analysis.rewrite.asserting import asserted
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode

# Only these types are asserted. A type's parameters can follow the data, `nothing` and `missing` are only one of
# two cases, and a type from Main exists only in this run.
_NAMEABLE = re.compile(r"(?!.*\b(Nothing|Missing|Main)\b)[\w.]{1,40}")
_FUTURE = "A method that is added later and returns another type would throw."


def _sentence(case: WeakCall) -> str | None:
    if case.reason is None or not case.because("return"):
        return None
    if case.narrowed:
        return (
            f"All the methods of {shorten(case.reason.subject, 36)} return {case.narrower}, "
            "but they are too many for inference to follow: assert that type."
        )
    return f"{shorten(case.reason.subject, 36)} returns {case.type}: assert its result's type, or guard it with isa."


def _judge(case: WeakCall) -> Judged:
    if case.narrowed:
        return case.agrees(f"{case.checked} {_FUTURE}")
    return AT_A_CALL(case)


def _sources(target: CallTarget) -> Iterator[SyntaxNode]:
    """Yield the expressions at which the value's type could be asserted.

    Those are the argument itself, the expression that was assigned to it, and the call whose result is abstract.
    """
    if (call := target.call) and (argument := target.abstract_argument):
        yield (value := argument.bare())
        body = call.function.parts[-1].walk() if call.function else ()
        given = [node for node in body if any(variable.text == value.text for variable in node.assigned())]
        if len(given) == 1 and given[0].kind == "=" and given[0].parts[0].text == value.text:
            yield given[0].parts[-1].bare()
    if (node := _returning(target)) is not None:
        yield node


def _returning(target: CallTarget) -> SyntaxNode | None:
    """Return the call whose abstract result is the value, or None if the value comes from anywhere else.

    A read of a field or a container gets no assertion, since those are often meant to hold many types.
    """
    reason = target.site.reason
    node = (
        target.code.exactly(reason.at)
        if reason and reason.kind == "return" and reason.at and reason.at.file == target.file
        else None
    )
    return node if node and node.kind == "call" else None


def _is_value(node: SyntaxNode) -> bool:
    parent = node.parent
    is_taken = parent and (
        parent.kind in ("::", "do") or (parent.kind.endswith("=") and parent.parts[0] is node)
    )
    return node.kind == "call" and node.parts[-1].kind != "do" and node.is_plain and not is_taken


def _proven(function: str) -> str:
    return f"Every method of {function} returns that type today. {_FUTURE}"


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    code, file, origin, narrowed = target.code, target.file, target.site.origin, target.site.narrowed
    node = code.exactly(origin.at) if origin and origin.kind == "return" and origin.at else None
    if node and _is_value(node) and narrowed and narrowed.is_sound:
        type_ = code.spelled(narrowed.type, node.callee)
        yield Rewrite(asserted(file, node, type_), f"Assert ::{type_}", False, _proven(node.callee))
    for node in filter(_is_value, _sources(target)):
        if (facts := code.facts(file, node)) is None:
            continue
        if facts.proven:
            yield Rewrite(
                asserted(file, node, facts.proven), f"Assert ::{facts.proven}", False, _proven(facts.name)
            )
        # Where the types going in differ between specializations, one that was never run may give another.
        elif node is _returning(target) and facts.signatures == 1 and facts.static:
            types = None if code.seen is None else code.seen.get((file, node.start, node.end), set())
            if types is None:
                yield Rewrite((), "Assert a type", False, "", guess=Splice(file, node.start, node.end, ""))
            elif len(types) == 1 and _NAMEABLE.fullmatch(seen := code.spelled(min(types), node.callee)):
                why = "It is the only type that was seen here while the package precompiled and the workload ran. Any other now throws."
                yield Rewrite(asserted(file, node, seen), f"Assert ::{seen}", False, why)


REMEDY = CallRemedy(
    "assertion",
    _sentence,
    weak(
        "@noinline pick(n) = Base.inferencebarrier(Square())\nrun(n) = area(pick(n))\nprecompile(run, (Int,))",
        "area(pick(n))",
        "area(pick(n)::Square)",
    ),
    judge=_judge,
    rewrites=_edit,
    intrusion=4,
)
