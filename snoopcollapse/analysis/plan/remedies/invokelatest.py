"""What is left: a call that is abstract for no reason that shows. `invokelatest` cuts any call loose."""

import re
from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import OR_CUT, Remedy, WeakCall, weak
from snoopcollapse.analysis.rewrite.asserting import outer_brackets
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import Node


def _sentence(case: WeakCall) -> str | None:
    if case.because("passed"):
        return f"That call passes a value inferred as {case.type}: assert a concrete type there. {OR_CUT}"
    return "Its inferred code does not show why: assert a concrete type, or make the call with invokelatest."


def _cut_loose(file: str, call: Node) -> list[Splice] | None:
    """Without the closing bracket of an operator's call."""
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


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    call, facts = target.call, target.facts
    if not (call and call.parent and facts and facts.signatures and not facts.static and call.is_plain):
        return
    if "do" in (call.parent.kind, call.parts[-1].kind) or (splices := _cut_loose(target.file, call)) is None:
        return
    block = call.parent
    is_unused = block.kind == "block" and (
        call is not block.parts[-1] or bool(block.parent and block.parent.kind in ("for", "while"))
    )
    result = "" if is_unused or block.kind == "::" else facts.result
    if result is None:  # the calls that use the result would become dynamic
        return
    before, after = outer_brackets(call) if result else ("", "")
    splices[0] = splices[0]._replace(text=before + splices[0].text)
    if ending := (")" if call.operator == 1 else "") + (result and f"::{result}{after}"):
        last = splices.pop() if splices[-1].end == call.end else Splice(target.file, call.end, call.end, "")
        splices.append(last._replace(text=ending))
    why = "The call is dynamic in every specialization that exists today. "
    why += "It will also see methods that are defined while its caller runs."
    if result:
        why += f" Its result is inferred as {result} today; a future method that returns another type would throw."
    piped = call.callee == "|>" and call.parts[-1].kind == "Identifier"
    yield Rewrite(
        tuple(splices), f"Call {call.parts[-1].text if piped else call.callee} with invokelatest", False, why
    )


REMEDY = Remedy(
    WeakCall,
    60,
    _sentence,
    weak(
        "run(xs) = area(Core.compilerbarrier(:type, Square()))\nprecompile(run, (Int,))",
        "area(Core",
        "Base.invokelatest(area, Core",
    ),
    at_call=_edit,
)
