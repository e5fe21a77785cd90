"""Write the sentences about a call that every view shares. Each remedy's own advice is in `remedies`."""

from msgspec.structs import replace

from snoopcollapse.analysis.model import Cause, Site
from snoopcollapse.analysis.names import called_function, plain, shorten
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, WeakCall
from snoopcollapse.capture.schema import Run

NO_LINE = "The call's line was not found, so this is the method's. Inspect it with @code_warntype."
NOT_SEARCHED = "Call sites were not searched for here, so this is the method's line."


def without_line(run: Run) -> str:
    return NO_LINE if run.sites == "complete" else NOT_SEARCHED


def for_site(site: Site, call: str = "") -> str:
    return remedies.advice(WeakCall(call, site, site.origin or site.reason))


def for_cause(cause: Cause) -> str:
    return remedies.advice(AddedMethod(cause))


def for_added(cause: Cause, count: int, is_piracy: bool) -> str:
    """Return the advice for `count` methods like `cause` that a change has added."""
    sentence = remedies.advice(
        AddedMethod(replace(cause, piracy=cause.piracy and is_piracy), count, cause.meets_only)
    )
    if (
        cause.piracy
        and is_piracy
        and (family := next((name for name in cause.owners if "." not in name), "Base")) != "Base"
    ):
        return f'{sentence} If {family} is part of your package\'s family, add `treat_as_own = ["{family}"]` to snoopcollapse.toml.'
    return sentence or why_kept(cause) + " The fix then belongs in the poorly inferred calls that it matches."


def why_kept(cause: Cause) -> str:
    """Explain why a method has no remedy. The text says that it is needed only if it can name a call that needs it."""
    deletion = AddedMethod(cause).deletion
    if deletion.verdict == "differs":
        return f"It is needed. Without it: {deletion.evidence}"
    return "Julia could not tell whether your type needs this method."


def which_argument(site: Site, call: str = "") -> str:
    """Name a call's abstract argument, by its position in the call as it is written."""
    position = site.argument or 0
    if (site.call or call).startswith(
        "Core.kwcall("
    ) and position:  # its first two are the keywords and the function
        return ["the set of keywords", "the function itself", f"argument {position - 2}"][
            min(position, 3) - 1
        ]
    return f"argument {position}" if position else "the function itself"


def about_call(call: str, site: Site | None, width: int = 90) -> str:
    """Say which argument of a call is abstract, and what Julia inferred it as."""
    if site is None or site.inferred is None:
        return plain(shorten(call, width))
    text = site.call or call
    name, which = called_function(text), which_argument(site, call)
    name = "a function with keywords" if name == "kwcall" else name
    start = f"In the call of {'a closure' if name.startswith('#') else name}, {which} is inferred as "
    return start + plain(shorten(site.inferred, max(width - len(start), 20)))
