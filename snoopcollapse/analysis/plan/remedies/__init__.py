"""The remedies. Each file beside this one and `kinds.py` is one: adding a remedy adds a file."""

import functools
import importlib
import pkgutil

from snoopcollapse.analysis.names import plain
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, WeakCall

# Those whose edits `fix` tries at a call, whatever the advice was: the least intrusive first.
AT_CALLS = ("lazy_string", "egal", "let", "assertion", "invokelatest", "max_methods")


@functools.cache
def every() -> dict[str, Remedy[WeakCall] | Remedy[AddedMethod]]:
    """By name, in the order in which they are tried."""
    names = (module.name for module in pkgutil.iter_modules(__path__) if module.name != "kinds")
    found = {name: importlib.import_module(f"{__name__}.{name}").REMEDY for name in names}
    return dict(sorted(found.items(), key=lambda item: (item[1].order, item[0])))


def choose(case: WeakCall | AddedMethod) -> tuple[str, str] | None:
    """The name and the sentence of the first remedy that is true for `case`."""
    for name, remedy in every().items():
        if (advice := remedy.advise(case)) is not None:
            return name, plain(advice)
    return None


def advice(case: WeakCall | AddedMethod) -> str:
    return chosen[1] if (chosen := choose(case)) else ""
