"""The last resort, for a call that is abstract for no reason that shows.

A call through `invokelatest` cannot be invalidated.
"""

import re
from collections.abc import Iterator

from snoopcollapse.analysis.names import called_function
from snoopcollapse.analysis.plan.remedies.kinds import CallRemedy, WeakCall, weak
from snoopcollapse.analysis.rewrite.asserting import outer_brackets
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode
from snoopcollapse.capture.facts import CallFacts


def _sentence(case: WeakCall) -> str | None:
    if case.because("barrier"):
        return (
            "The value's type is hidden from inference on purpose, but Julia still compiles this call against "
            "the methods that it knows: make the call with Base.invokelatest, and assert its result."
        )
    if case.because("mixed"):
        why = case.subject(
            "Field {} has to hold values of many types", "The argument is a type that is chosen at run time"
        )
        return f"{why}, so no assertion helps: make the call with Base.invokelatest, and assert its result."
    if case.because("passed"):
        return f"That call passes a value inferred as {case.type}: assert a concrete type there."
    return "No narrower type or origin was found. As a last resort, make the call with Base.invokelatest, and assert its result."


def _cut_loose(file: str, call: SyntaxNode) -> list[Splice] | None:
    """Return the splices that put a call through `invokelatest`.

    For an operator, the caller adds the closing bracket.
    """
    callee, content, lead = call.parts[call.operator], call.content, "Base.invokelatest("
    if call.operator == 1:
        left, right = call.parts[0], call.parts[-1]
        if len(call.parts) != 3 or content[left.end : right.start].decode().strip(" ") != callee.text:
            return None
        if callee.text == "|>" and right.kind == "Identifier":
            return [
                Splice(file, left.start, left.start, f"{lead}{right.text}, "),
                Splice(file, left.end, right.end, ""),
            ]
        return [
            Splice(file, left.start, left.start, f"{lead}{callee.text}, "),
            Splice(file, left.end, right.start, ", "),
        ]
    if content[callee.end : callee.end + 1] != b"(" or not re.fullmatch(r"[\w!.{}, ]+", callee.text):
        return None
    comma = "," if len(call.parts) > 1 and call.parts[1].kind != "parameters" else ""
    if gap := re.match(rb"\r?\n[ \t]*", content[callee.end + 1 : call.end]):
        return [Splice(file, callee.start, callee.end + 1, f"{lead}{gap[0].decode()}{callee.text}{comma}")]
    return [Splice(file, callee.start, callee.end + 1, f"{lead}{callee.text}{comma and ', '}")]


def _is_unused(node: SyntaxNode) -> bool:
    block = node.parent
    if block is None or block.kind != "block":
        return False
    return node is not block.parts[-1] or bool(block.parent and block.parent.kind in ("for", "while"))


def _why(facts: CallFacts) -> str:
    cost = (
        "The call is now dispatched at run time, and is not inlined."
        if facts.static
        else "The call is dynamic in every specialization that exists today."
    )
    return f"{cost} It will also see methods that are defined while its caller runs."


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    node = target.code.exactly(target.site.at)
    return _of_indexing(target, node) if node and node.kind == "ref" else _of_call(target)


def _of_indexing(target: CallTarget, indexing: SyntaxNode) -> Iterator[Rewrite]:
    """Yield the edit for `x[i]` or `x[i] = v`, if Julia infers nothing of the result or the result is not used."""
    outer, name = indexing.parent, called_function(target.site.call or "")
    facts = target.code.facts(target.file, indexing, name)
    if not (outer and facts and facts.signatures and indexing.is_plain):
        return
    if any(part.text in ("end", "begin") for part in indexing.walk()):
        return
    container, *indices = (part.text for part in indexing.parts)
    if name == "setindex!" and outer.kind == "=" and outer.parts[0] is indexing and _is_unused(outer):
        whole, arguments = outer, [container, outer.parts[-1].text, *indices]
    elif name == "getindex" and facts.result == "" and not _is_assigned(indexing):
        whole, arguments = indexing, [container, *indices]
    else:
        return
    splice = Splice(
        target.file, whole.start, whole.end, f"Base.invokelatest(Base.{name}, {', '.join(arguments)})"
    )
    yield Rewrite((splice,), f"Call {name} with invokelatest", False, _why(facts), needs_timing=True)


def _is_assigned(node: SyntaxNode) -> bool:
    return any(outer.kind.endswith("=") and outer.parts[0].holds(node) for outer in node.ancestors())


def _of_call(target: CallTarget) -> Iterator[Rewrite]:
    call, facts = target.call, target.facts
    if not (call and call.parent and facts and facts.signatures and call.is_plain):
        return
    if "do" in (call.parent.kind, call.parts[-1].kind) or (splices := _cut_loose(target.file, call)) is None:
        return
    result = "" if _is_unused(call) or call.parent.kind == "::" else facts.result
    # The result of a static call follows from its arguments. So it is asserted only if the call is also made on
    # abstract ones.
    if facts.static and result and not facts.methods:
        return
    if result is None:  # the calls that use the result would become dynamic
        return
    before, after = outer_brackets(call) if result else ("", "")
    splices[0] = splices[0]._replace(text=before + splices[0].text)
    if ending := (")" if call.operator == 1 else "") + (result and f"::{result}{after}"):
        last = splices.pop() if splices[-1].end == call.end else Splice(target.file, call.end, call.end, "")
        splices.append(last._replace(text=ending))
    why = _why(facts)
    if result:
        why += f" Its result is inferred as {result} today; a future method that returns another type would throw."
    piped = call.callee == "|>" and call.parts[-1].kind == "Identifier"
    what = f"Call {call.parts[-1].text if piped else call.callee} with invokelatest"
    yield Rewrite(tuple(splices), what, False, why, needs_timing=facts.static)


REMEDY = CallRemedy(
    "invokelatest",
    _sentence,
    weak(
        "run(xs) = area(Core.compilerbarrier(:type, Square()))\nprecompile(run, (Int,))",
        "area(Core",
        "Base.invokelatest(area, Core",
    ),
    rewrites=_edit,
    intrusion=5,
)
