"""The remedies, in the order in which they are asked.

The first one that has advice for a case is that case's remedy.
"""

from snoopcollapse.analysis.names import plain
from snoopcollapse.analysis.plan.remedies import (
    advice_for_calls,
    advice_for_methods,
    assertion,
    catch_all,
    derived,
    egal,
    inherited,
    invokelatest,
    lazy_string,
    let,
    max_methods,
    narrower_origin,
    optional,
    repeats,
    split_union,
    two_argument_hash,
    vararg,
)
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, CallRemedy, MethodRemedy, WeakCall

# This stands in place of a remedy's name where the call was not found.
INSPECT = "inspect"

# An edit to the call itself comes first, then one at the value's origin, and then those that help with any call.
_FOR_CALLS = [
    lazy_string.REMEDY,
    advice_for_calls.MAIN_BINDING,
    egal.REMEDY,
    assertion.REMEDY,
    advice_for_calls.CAPTURED,
    narrower_origin.CONSTANT,
    advice_for_calls.CONTAINER,
    narrower_origin.FIELD,
    advice_for_calls.KEYWORDS,
    let.REMEDY,
    advice_for_calls.NOSPECIALIZE,
    advice_for_calls.PARAMETER,
    narrower_origin.RECURSION,
    advice_for_calls.VALUE,
    max_methods.REMEDY,
    advice_for_calls.ARGUMENT,
    advice_for_calls.STUB,
    invokelatest.REMEDY,
]
# A method that is not the package's to define comes first, then one that can go, and then one that has to change.
_FOR_METHODS = [
    advice_for_methods.OVERWRITE,
    split_union.REMEDY,
    advice_for_methods.PIRACY,
    advice_for_methods.SHOW_TYPE,
    two_argument_hash.REMEDY,
    catch_all.COMPANION,
    catch_all.FORWARDS,
    advice_for_methods.CONTRADICTION,
    derived.REMEDY,
    inherited.REMEDY,
    repeats.REMEDY,
    advice_for_methods.BOTTOM,
    vararg.REMEDY,
    catch_all.BROAD,
    advice_for_methods.CONVERSION,
    optional.REMEDY,
]

FOR_CALLS = {remedy.name: remedy for remedy in _FOR_CALLS}
FOR_METHODS = {remedy.name: remedy for remedy in _FOR_METHODS}


def changes_inference(name: str) -> bool:
    return name in FOR_CALLS and FOR_CALLS[name].changes_inference


def edits_the_call(case: WeakCall) -> bool:
    return any(remedy.is_at_the_call and remedy.sentence(case) for remedy in FOR_CALLS.values())


def for_call(case: WeakCall) -> tuple[CallRemedy, str] | None:
    """Return the first remedy that applies to `case`, and its advice."""
    sentences = ((remedy, remedy.sentence(case)) for remedy in FOR_CALLS.values())
    return next(((remedy, plain(text)) for remedy, text in sentences if text is not None), None)


def for_method(case: AddedMethod) -> tuple[MethodRemedy, str] | None:
    sentences = ((remedy, remedy.sentence(case)) for remedy in FOR_METHODS.values())
    return next(((remedy, plain(text)) for remedy, text in sentences if text is not None), None)


def advice(case: WeakCall | AddedMethod) -> str:
    chosen = for_call(case) if isinstance(case, WeakCall) else for_method(case)
    return chosen[1] if chosen else ""
