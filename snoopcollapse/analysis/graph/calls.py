"""Find the source lines at which the graph's calls are made."""

from collections.abc import Collection

from snoopcollapse.analysis.graph.simulation import NONE, Backedge
from snoopcollapse.analysis.model import Place, Reason, Report, Site
from snoopcollapse.analysis.names import function_label

Line = tuple[str, str, int]


def holder(at: Place) -> str:
    """Return the package whose files hold a line.

    If another package's macro wrote the line, that is the macro's package.
    """
    return at.file[1:].partition("/")[0] if at.file.startswith("@") else at.package


def line_of(at: Place) -> Line:
    return at.package, at.file, at.line


def blamed_line(site: Site, mine: Collection[str], may_guess: bool) -> tuple[Place, Reason | None] | None:
    """Return the line in the packages `mine` at which a call's abstract value begins, and the reason for it.

    The origin of an argument was found in only one of the method's callers. So it is used only if `may_guess` is
    true.
    """
    is_own = holder(site.at) in mine
    if is_own and site.narrowed and not site.narrowed.is_sound:
        return site.at, None  # the call is abstract for another reason too
    is_argument = site.reason is not None and site.reason.kind in ("argument", "nospecialize")
    for reason in (
        site.origin if may_guess or not is_argument else None,
        None if is_argument else site.reason,
    ):
        if reason and reason.at and holder(reason.at) in mine and (is_own or reason is site.origin):
            return reason.at, reason
    return (site.at, site.reason) if is_own else None


class Sites:
    """Looks up the source lines that make each backedge's call."""

    def __init__(self, report: Report) -> None:
        self._graph = report.graph
        self._links = {(link.caller, link.callee): link.sites for link in report.graph.links}

    def of(self, backedge: Backedge) -> tuple[int, ...]:
        graph = self._graph
        if backedge.call != NONE:
            return graph.calls[backedge.call].sites
        if backedge.callee == NONE or backedge.unchecked or not self._links:
            return ()
        return self._links.get(
            (graph.pieces[backedge.node].instance, graph.pieces[backedge.callee].instance), ()
        )


def is_generated(report: Report, calling: int, called: int | None, site: Site | None) -> bool:
    """Return whether Julia generated this call, to sort keywords or fill in defaults.

    Such a call has no line to edit.
    """
    caller = report.instances[calling]
    if caller.signature.startswith("Core.kwcall(") and site and site.reason and not site.reason.subject:
        return True
    callee = None if called is None else report.instances[called].method
    if caller.method is None or callee is None or callee == caller.method:
        return False
    outer, inner = report.methods[caller.method], report.methods[callee]
    return (outer.file, outer.line, function_label(outer.name)) == (
        inner.file,
        inner.line,
        function_label(inner.name),
    )
