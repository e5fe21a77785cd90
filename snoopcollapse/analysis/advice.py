"""The remedies, a sentence each."""

from snoopcollapse.analysis.names import shorten
from snoopcollapse.capture.schema import ReasonKind, Run

_REMEDIES: dict[ReasonKind, str] = {
    "argument": "Argument {subject} is inferred as {type}: pass a concrete type, or assert one in this call.",
    "nospecialize": "Argument {subject} is @nospecialize: remove that, or make the call with invokelatest.",
    "field": "Field {subject} is declared {type}: give it a concrete type or a type parameter.",
    "container": "Container {subject} is a {type}: narrow its element type, or assert what you take out.",
    "parameter": "Field {subject} has a type parameter, but the value is a {type}: build it with a concrete one.",
    "captured": "The captured variable {subject} is inferred as {type}: assert a concrete type inside the closure.",
    "box": "Variable {subject} is reassigned and captured, so it is boxed: rebind it with let, or use a Ref.",
    "global": "Global {subject} is not constant: declare it const, or give it a concrete type.",
    "value": "{type} is built from a value known only at run time: pass that as a Val, or assert a type.",
    "passed": "That call of {subject} passes a value inferred as {type}: assert a concrete type there.",
    "return": "{subject} returns {type}: make it type-stable, or assert its result's type.",
}

NO_REASON = "Its inferred code does not show why: assert a concrete type, or make the call with invokelatest."
NO_LINE = "The call's line was not found, so this is the method's. Inspect it with @code_warntype."
NOT_SEARCHED = "Call sites were not searched for here, so this is the method's line."
PIRACY = "The package owns neither this function nor an argument's type: move the method to one that does."
OVERWRITE = "This replaces an existing method: remove it, or narrow it to a type of your own."


def without_line(run: Run) -> str:
    return NO_LINE if run.sites == "complete" else NOT_SEARCHED


def remedy(kind: ReasonKind, subject: str, type_: str) -> str:
    sentence = _REMEDIES[kind].format(
        subject=shorten(subject, 36) if kind == "return" else subject, type=shorten(type_, 30)
    )
    return sentence.replace("Container  is", "The container is").replace("Variable  is", "A variable is")
