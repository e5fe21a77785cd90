"""The remedies. Each is declared once, with all its traits, in a file beside this one. Nothing else lists them."""

import functools
import importlib
import pkgutil

from snoopcollapse.analysis.names import plain
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, CallRemedy, MethodRemedy, WeakCall

# In place of a remedy's name, where the call was not found.
INSPECT = "inspect"


@functools.cache
def every() -> dict[str, CallRemedy | MethodRemedy]:
    """By name, in the order in which they are asked."""
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    declared = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, CallRemedy | MethodRemedy)
    ]
    return {
        remedy.name: remedy for remedy in sorted(declared, key=lambda remedy: (remedy.order, remedy.name))
    }


@functools.cache
def for_calls() -> dict[str, CallRemedy]:
    return {name: remedy for name, remedy in every().items() if isinstance(remedy, CallRemedy)}


@functools.cache
def for_methods() -> dict[str, MethodRemedy]:
    return {name: remedy for name, remedy in every().items() if isinstance(remedy, MethodRemedy)}


def changes_inference(name: str) -> bool:
    return name in for_calls() and for_calls()[name].changes_inference


def edits_the_call(case: WeakCall) -> bool:
    return any(remedy.is_at_the_call and remedy.sentence(case) for remedy in for_calls().values())


def for_call(case: WeakCall) -> tuple[CallRemedy, str] | None:
    """The first remedy that is true for `case`, and its sentence."""
    sentences = ((remedy, remedy.sentence(case)) for remedy in for_calls().values())
    return next(((remedy, plain(text)) for remedy, text in sentences if text is not None), None)


def for_method(case: AddedMethod) -> tuple[MethodRemedy, str] | None:
    sentences = ((remedy, remedy.sentence(case)) for remedy in for_methods().values())
    return next(((remedy, plain(text)) for remedy, text in sentences if text is not None), None)


def advice(case: WeakCall | AddedMethod) -> str:
    chosen = for_call(case) if isinstance(case, WeakCall) else for_method(case)
    return chosen[1] if chosen else ""
