"""The rows of a tree, which every view draws.

A row is a method with its specializations. It is made from branches, which fold.py finds: a branch is some
specializations of one method, with their callers. Rows are made only when they are asked for.

Calls in which nobody can edit anything get no rows of their own. A chain of Julia's own methods on the way to a
package is one row, called a run. The methods that Julia makes for keywords and default arguments share the row of
the method that was written.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from snoopcollapse.analysis.model import Edge, Group, Report, Site
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.trees.call_lines import CallLine, CallLineFinder
from snoopcollapse.analysis.trees.fold import Branch, Folder, MatchedCall

# This is a branch, and the branch that it calls.
_Caller = tuple[Branch, Branch]
_FindLines = Callable[[], list[CallLine]]


@dataclass
class _Above:
    """The callers of some branches of one method."""

    # The branches themselves. They are kept alive here, since the cache goes by the ids of their lists.
    heads: list[Branch]
    # The methods that Julia made for that method's keywords and default arguments.
    wrappers: list[Branch]
    make_callers: Callable[[], list["Row"]]
    made: list["Row"] | None = None

    def callers(self) -> list["Row"]:
        if self.made is None:
            self.made = self.make_callers()
        return self.made


@dataclass(eq=False)
class Row:
    """One line of a tree."""

    # A "call" is what the new methods match, a "method" is a caller, and a "run" stands for many of Julia's own
    # methods. A run's last child is "inside", and has those methods one by one.
    kind: Literal["call", "method", "run", "inside"]
    # This counts the row's own instances and those of all the rows below it.
    lost: int
    grow: Callable[[], list["Row"]]
    # For a method: its specializations, and then each method that Julia made for it. For a run: its methods,
    # beginning with those that lead to its first child.
    branches: Sequence[Branch] = ()
    find_lines: Callable[[], list[CallLine]] = list
    edges: Sequence[Edge] = ()
    # Whether the method is a package's or the user's, and not Julia's own.
    is_editable: bool = False
    # Whether its line is one to look at: it makes the invalidated call, or it is the first that can be edited.
    is_first: bool = False
    # Whether it is Julia's own, and so are all its callers.
    is_dead_end: bool = False

    @cached_property
    def children(self) -> list["Row"]:
        return self.grow()

    @cached_property
    def lines(self) -> list[CallLine]:
        """The lines at which this method makes the call of the row above."""
        return self.find_lines()

    @property
    def instances(self) -> list[int]:
        """The method instances that this row itself stands for."""
        return (
            [index for branch in self.branches for index in branch.instances] if self.kind == "method" else []
        )

    @property
    def own(self) -> int:
        return sum(branch.own for branch in self.branches) if self.kind == "method" else 0

    def way_to_a_package(self) -> list["Row"]:
        """Return the rows below this one, down to the first that can be edited.

        There are none if this row can be, or if no row can.
        """
        for child in () if self.is_editable or self.is_dead_end or self.kind == "inside" else self.children:
            if (further := child.way_to_a_package()) or child.is_editable:
                return [child, *further]
        return []


def _joined(alike: Sequence[Branch]) -> Branch:
    """Join several branches of one method into one."""
    if len(alike) == 1:
        return alike[0]
    return Branch(
        alike[0].method,
        [index for branch in alike for index in branch.instances],
        sum(branch.lost for branch in alike),
        sum(branch.own for branch in alike),
        sorted((caller for branch in alike for caller in branch.children), key=lambda caller: -caller.lost),
    )


def _region(heads: Sequence[Branch], belongs: Callable[[Branch], bool]) -> tuple[list[Branch], list[_Caller]]:
    """Walk up through the callers of `heads`, as far as they pass the test `belongs`.

    This returns the branches that were walked, and the callers at which the walk stopped.
    """
    inside, leaving = [*heads], list[_Caller]()
    for branch in inside:  # grows as it is read
        for caller in branch.children:
            if belongs(caller):
                inside.append(caller)
            else:
                leaving.append((caller, branch))
    return inside, leaving


class Trees:
    """Makes the trees of one report.

    If `only` is given, they count just those instances. If `whole` is true, each method has a row, and so has each
    call that the new methods match.
    """

    def __init__(self, report: Report, only: Collection[int] | None = None, whole: bool = False) -> None:
        self._report, self._whole = report, whole
        self._folder, self._lines = Folder(report, only), CallLineFinder(report)
        self._julias = {package.name for package in report.packages if package.kind in ("base", "stdlib")}
        # The key is a method and the ids of its lists of callers, which groups can share.
        self._above: dict[tuple[int | None, ...], _Above] = {}

    def of(self, groups: Sequence[Group]) -> list[Row]:
        """Return the top rows of one tree for all these groups."""
        return [self._call(call) for call in self._folder.fold(groups, self._whole)]

    def along(self, edge: Edge, path: Sequence[int]) -> list[Row]:
        """Return the rows of one path from a call through its callers."""
        callers: list[Branch] = []
        for index in reversed(path):
            callers = [Branch(self._report.instances[index].method, [index], children=callers)]
        rows = [self._call(MatchedCall([edge], children=callers))]
        while rows[-1].children:
            rows.append(rows[-1].children[0])
        return rows

    def _call(self, call: MatchedCall) -> Row:
        def direct_callers() -> list[Row]:
            sites = call.sites()
            return [
                self._direct(branch, [site for index in branch.instances for site in sites.get(index, ())])
                for branch in call.children
            ]

        return Row("call", call.lost, direct_callers, edges=call.edges)

    def _direct(self, branch: Branch, sites: list[Site]) -> Row:
        lines = partial(self._lines.of_broken_call, branch.instances, sites)
        # If the abstract value begins in this method, the line is worth reading even where it is Julia's.
        begins_here = any(site.reason and site.reason.kind != "argument" for site in sites)
        row = self._method([branch], lines) if begins_here else self._row([branch], lines)
        row.is_first = row.kind == "method"
        return row

    def _in_julia(self, branch: Branch) -> bool:
        return branch.method is not None and self._report.methods[branch.method].package in self._julias

    def _callers(self, leaving: Sequence[_Caller], is_past_a_package: bool) -> list[Row]:
        """Return a row for each method among some callers, with the largest first."""
        by_method: dict[int | Branch, list[_Caller]] = {}
        for caller, callee in leaving:
            by_method.setdefault(caller if caller.method is None else caller.method, []).append(
                (caller, callee)
            )
        rows = [
            self._row([caller for caller, _ in alike], self._between(alike)) for alike in by_method.values()
        ]
        for row in rows:
            row.is_first = row.is_editable and not is_past_a_package
        return sorted(rows, key=lambda row: -row.lost)

    def _between(self, calls: Sequence[_Caller]) -> _FindLines:
        return lambda: self._lines.between(
            [index for caller, _ in calls for index in caller.instances],
            [index for _, callee in calls for index in callee.instances],
        )

    def _row(self, heads: list[Branch], lines: _FindLines) -> Row:
        if self._whole or not self._in_julia(heads[0]):
            return self._method(heads, lines)
        inside, leaving = _region(heads, self._in_julia)
        if not leaving:
            return self._dead_end(_joined(heads), lines)
        if all(branch.method == heads[0].method for branch in inside):
            return self._method(heads, lines)
        callees = {caller: branch for branch in inside for caller in branch.children}
        path = [max(leaving, key=lambda call: call[0].lost)[1]]
        while path[-1] in callees:
            path.append(callees[path[-1]])

        def children() -> list[Row]:
            return [*self._callers(leaving, False), self._inside(heads, inside, lines)]

        invalidated = sum(head.lost for head in heads)
        return Row("run", invalidated, children, [*dict.fromkeys([*reversed(path), *inside])], lines)

    def _inside(self, heads: list[Branch], inside: list[Branch], lines: _FindLines) -> Row:
        """Return the row that holds a run's own methods. Its count leaves out the packages' code that calls them."""
        copies: dict[Branch, Branch] = {}
        for branch in reversed(inside):  # callers first
            callers = sorted(
                (copies[each] for each in branch.children if each in copies), key=lambda c: -c.lost
            )
            invalidated = branch.own + sum(caller.lost for caller in callers)
            copies[branch] = Branch(branch.method, branch.instances, invalidated, branch.own, callers)
        top = _joined([copies[head] for head in heads])
        return Row("inside", top.lost, lambda: [self._dead_end(top, lines)], inside)

    def _dead_end(self, branch: Branch, lines: _FindLines) -> Row:
        def callers() -> list[Row]:
            return [self._dead_end(caller, self._between([(caller, branch)])) for caller in branch.children]

        return Row("method", branch.lost, callers, [branch], lines, is_dead_end=True)

    def _method(self, heads: list[Branch], lines: _FindLines) -> Row:
        first = _joined(heads)
        is_editable = not self._in_julia(first)
        key = (first.method, *(id(head.children) for head in heads))
        if key not in self._above:
            inside, leaving = _region(heads, partial(self._is_written_with, first))
            callers = partial(self._callers, leaving, is_editable)
            self._above[key] = _Above(heads, inside[len(heads) :], callers)
        above = self._above[key]
        return Row(
            "method", first.lost, above.callers, [first, *above.wrappers], lines, is_editable=is_editable
        )

    def _is_written_with(self, branch: Branch, caller: Branch) -> bool:
        """Return whether one definition gives both methods, as one with keywords or default arguments does."""
        if self._whole or branch.method is None or caller.method is None:
            return False
        one, other = (self._report.methods[each] for each in (branch.method, caller.method))
        return one.line > 0 and definition_place(one) == definition_place(other)
