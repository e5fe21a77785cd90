"""Sentences about a call that every view shares. The remedies' own are in `remedies`."""

from snoopcollapse.analysis import remedies
from snoopcollapse.analysis.model import Cause, Site
from snoopcollapse.analysis.names import called_function, plain, shorten
from snoopcollapse.analysis.remedies.kinds import AddedMethod, WeakCall
from snoopcollapse.capture.schema import Run

NO_LINE = "The call's line was not found, so this is the method's. Inspect it with @code_warntype."
NOT_SEARCHED = "Call sites were not searched for here, so this is the method's line."


def without_line(run: Run) -> str:
    return NO_LINE if run.sites == "complete" else NOT_SEARCHED


def for_site(site: Site, call: str = "") -> str:
    return remedies.advice(WeakCall(call, site, site.origin or site.reason))


def for_cause(cause: Cause) -> str:
    return remedies.advice(AddedMethod(cause))


def about_call(call: str, site: Site | None, width: int = 90) -> str:
    """Which argument was inferred as what."""
    if site is None or site.inferred is None:
        return plain(shorten(call, width))
    which = "the function itself" if site.argument == 0 else f"argument {site.argument}"
    name = called_function(site.call or call)
    start = f"In the call of {'a closure' if name.startswith('#') else name}, {which} is inferred as "
    return start + plain(shorten(site.inferred, max(width - len(start), 20)))
