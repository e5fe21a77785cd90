"""Simulate an edit, to find what is still invalidated once some calls and methods are gone.

The graph's `pieces` are its invalidated `CodeInstance`s. Each is invalidated through backedges: its calls that a
cause matches, and its calls of other invalidated code. It is saved when the last of those goes. The simulation
remembers the backedge through which each one is invalidated first. So trying an edit walks only the code whose
first backedge the edit removes.

The order of events matters for one kind of call. Inside a cycle, code names its callee's method instance and not
the callee's code. Julia does not follow such an unchecked call when it verifies a package image, but it does when
the callee is invalidated later. So if the cause that rejects the callee at load is removed, a later cause reaches
further. Each cause therefore has a moment, which is the number of such callees that had loaded before it.
"""

import copy
import operator
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

from snoopcollapse.analysis.model import Instance, Report

NONE = -1
# Code with this many backedges is seldom saved. So the simulation looks for another backedge that invalidates it,
# before it walks its callers.
_MANY = 64
_KEPT = 32

_Number = TypeVar("_Number", int, float)


class Backedge(NamedTuple):
    """One way in which a `CodeInstance` is invalidated.

    If `call` and `callee` are both NONE, the cause is unknown.
    """

    # The position of the invalidated code in the graph's `pieces`.
    node: int
    # The position of a call that a cause matches, in the graph's `calls`.
    call: int
    # The position of the invalidated code that it calls.
    callee: int
    # A call that several source lines make has a backedge for each, numbered from 0.
    copy: int = 0
    unchecked: bool = False


@dataclass(frozen=True)
class Cut:
    """What an edit takes out of the graph."""

    backedges: frozenset[int] = frozenset()
    # The causes that are deleted.
    deleted: frozenset[int] = frozenset()
    # The causes that are narrowed, so that they no longer match the calls which list them as `vacuous`.
    narrowed: frozenset[int] = frozenset()

    @staticmethod
    def of(cuts: Iterable["Cut"]) -> "Cut":
        parts = [(cut.backedges, cut.deleted, cut.narrowed) for cut in cuts]
        return Cut(*(frozenset[int]().union(*sets) for sets in zip(*parts, strict=True)))

    def removed(self) -> frozenset[int]:
        """Return the causes that go.

        A call that a method matches only vacuously lists it as `~method`, so those go too.
        """
        return self.deleted.union(map(operator.invert, self.deleted | self.narrowed))


@dataclass
class Outcome:
    """What a cut would change."""

    backedges: set[int] = field(default_factory=set)
    # The code that is valid after the cut.
    freed: set[int] = field(default_factory=set)
    # The code that loses its first backedge but is still invalidated, each with the backedge that now comes
    # first.
    held: dict[int, int] = field(default_factory=dict)
    # The method instances that are saved.
    instances: list[int] = field(default_factory=list)
    # The method instances that an earlier cut saved, and that are invalidated again.
    undone: list[int] = field(default_factory=list)
    moments: dict[int, int] = field(default_factory=dict)
    # The code that nothing calls any more, so that it is no longer compiled.
    uncalled: set[int] = field(default_factory=set)


# A set of causes is known by its position in `cause_sets` and by its vacuous members.
_Key = tuple[int, tuple[int, ...]]


def _open_to_later_causes(report: Report) -> list[int]:
    """Return the callees of unchecked calls that a cause can reach after they have loaded.

    No other unchecked call ever invalidates its caller.
    """
    graph = report.graph
    last = [max((report.causes[cause].world for cause in causes), default=0) for causes in graph.cause_sets]
    latest: dict[int, int] = {}
    for call in sorted(graph.calls, key=lambda call: -last[call.causes]):
        pending = [call.piece]
        for number in pending:
            if number not in latest:
                latest[number] = last[call.causes]
                pending += graph.pieces[number].callers + graph.pieces[number].unchecked
    return [n for n, node in enumerate(graph.pieces) if node.unchecked and latest.get(n, 0) > node.world]


class Simulation:
    """Tracks the code that is still invalidated, as cuts are made one after another."""

    def __init__(
        self,
        report: Report,
        rebuilt: Collection[str] = (),
        copies: Callable[[Backedge], int] = lambda _: 1,
    ) -> None:
        """Start from the recording as it is.

        The packages in `rebuilt` precompile again after an edit. `copies` gives the number of source lines that
        make a backedge's call, and each line gets a backedge of its own.
        """
        graph, self.report = report.graph, report
        self.nodes = nodes = graph.pieces
        plain = [Backedge(call.piece, number, NONE) for number, call in enumerate(graph.calls)]
        plain += [
            Backedge(caller, NONE, callee) for callee, node in enumerate(nodes) for caller in node.callers
        ]
        self.backedges = plain + [s._replace(copy=n) for s in plain for n in range(1, copies(s))]
        self.backedges += [
            Backedge(caller, NONE, callee, 0, True)
            for callee in _open_to_later_causes(report)
            for caller in nodes[callee].unchecked
        ]
        self.down: list[list[int]] = [[] for _ in nodes]
        self.up: list[list[int]] = [[] for _ in nodes]
        self._up_unchecked: dict[int, list[int]] = {}
        self._backedges_of: dict[_Key, list[int]] = {}
        for number, (node, call, callee, _, unchecked) in enumerate(self.backedges):
            self.down[node].append(number)
            if unchecked:
                self._up_unchecked.setdefault(callee, []).append(number)
            elif callee != NONE:
                self.up[callee].append(number)
            else:
                self._backedges_of.setdefault(self._key(call), []).append(number)
        loads = sorted({nodes[callee].world for callee in self._up_unchecked})
        self._last_moment = len(loads)
        # The moment of invalidation matters only for these callees, and for the code that they call.
        self._timed, pending = set(self._up_unchecked), list(self._up_unchecked)
        for node in pending:
            fresh = {self.backedges[number].callee for number in self.down[node]} - self._timed - {NONE}
            self._timed |= fresh
            pending += fresh
        self._loaded = {callee: bisect_left(loads, nodes[callee].world) for callee in self._up_unchecked}
        self._cause_moments = [bisect_left(loads, cause.world) for cause in report.causes]
        # These hold the causes that are left of each set, and the moment of the earliest one.
        self._left: dict[_Key, set[int]] = {}
        self._first: dict[_Key, int] = {}
        self._sets_of: dict[int, list[_Key]] = {}
        for key in self._backedges_of:
            self._left[key] = {~cause if cause in key[1] else cause for cause in graph.cause_sets[key[0]]}
            self._first[key] = self._earliest(self._left[key])
            for cause in self._left[key]:
                self._sets_of.setdefault(cause, []).append(key)
        self._passing = {
            number
            for number, node in enumerate(nodes)
            if (node.abstract or node.compiled_for) and report.instances[node.instance].compiled_by in rebuilt
        }
        self._passing_callees = {
            node: [
                (number, backedge.callee)
                for number in self.down[node]
                if (backedge := self.backedges[number]).callee in self._passing and not backedge.unchecked
            ]
            for node in self._passing
        }
        for number in self._passing:
            for caller in self._passing.intersection(nodes[number].compiled_for):
                self._passing_callees[caller].append((NONE, number))
        # This is the code that edits have left with no caller, so that it is no longer compiled.
        self._not_compiled: set[int] = set()
        # `_severed` has the backedges that edits have cut. `gone` has those and the backedges of all code that is
        # saved.
        self._severed: set[int] = set()
        self.gone: set[int] = set()
        self._tried: dict[Cut, Outcome] = {}
        start, everything = Outcome(), range(len(nodes))
        self._hold(
            [(self._first[key], n) for key, ns in self._backedges_of.items() for n in ns], everything, start
        )
        for number in everything:
            if number not in start.held:
                self.down[number].append(len(self.backedges))
                self.backedges.append(Backedge(number, NONE, NONE))
                self._hold([(self._last_moment, len(self.backedges) - 1)], everything, start)
        self.holder, self._moments = start.held, start.moments
        self._counted = Counter(node.instance for node in nodes if node.lost)

    def copy(self) -> "Simulation":
        """Return a simulation in which other cuts can be made.

        It shares with this one everything that no cut changes.
        """
        other = copy.copy(self)
        for name in (
            "_first",
            "_sets_of",
            "_severed",
            "gone",
            "_tried",
            "holder",
            "_moments",
            "_counted",
            "_not_compiled",
        ):
            setattr(other, name, getattr(self, name).copy())
        other._left = {key: causes.copy() for key, causes in self._left.items()}
        return other

    def _earliest(self, causes: Iterable[int]) -> int:
        return min((self._cause_moments[max(cause, ~cause)] for cause in causes), default=self._last_moment)

    def _key(self, call: int) -> _Key:
        row = self.report.graph.calls[call]
        return row.causes, row.vacuous

    def causes_left(self, backedge: int) -> set[int]:
        call = self.backedges[backedge].call
        return set() if call == NONE else self._left[self._key(call)]

    def all_causes_left(self) -> set[int]:
        live = (key for key, numbers in self._backedges_of.items() if not self.gone.issuperset(numbers))
        return set[int]().union(*(self._left[key] for key in live))

    def _sets_with(self, causes: frozenset[int]) -> set[_Key]:
        """Return the sets that have any of these causes.

        Thousands of causes can be in a few sets, and then it is quicker to ask each set.
        """
        if len(causes) > len(self._left):
            return {key for key, left in self._left.items() if not left.isdisjoint(causes)}
        return {key for cause in causes for key in self._sets_of.get(cause, ())}

    def backedges_broken_by(self, cut: Cut) -> list[int]:
        keys = self._sets_with(cut.removed())
        return [
            number for key in sorted(keys) for number in self._backedges_of[key] if number not in self.gone
        ]

    def wholly_cut(self, backedges: Iterable[int]) -> tuple[tuple[int, ...], tuple[tuple[int, int], ...]]:
        """Return the calls and the (caller, callee) links among `backedges` that no source line makes any more."""
        cut = {self.backedges[number][:3] for number in backedges}
        cut -= {
            self.backedges[n][:3]
            for node in {s[0] for s in cut}
            for n in self.down[node]
            if n not in self.gone and not self.backedges[n].unchecked
        }
        calls = sorted(call for _, call, _ in cut if call != NONE)
        return tuple(calls), tuple(sorted((node, callee) for node, call, callee in cut if call == NONE))

    def _hold(self, start: Iterable[tuple[int, int]], among: Collection[int], outcome: Outcome) -> None:
        """Mark the code in `among` that the backedges of `start` invalidate, and then its callers.

        Each item of `start` is a moment and a backedge.
        """
        backedges, severed, held, cut = self.backedges, self._severed, outcome.held, outcome.backedges
        by_moment: dict[int, list[int]] = {}
        for moment, number in start:
            by_moment.setdefault(moment if backedges[number][0] in self._timed else 0, []).append(number)
        for moment, pending in sorted(by_moment.items()):
            for number in pending:
                node = backedges[number][0]
                if node not in held and node in among and number not in cut and number not in severed:
                    held[node], outcome.moments[node] = number, moment if node in self._timed else 0
                    pending += self.up[node]
                    if moment > self._loaded.get(node, moment):
                        pending += self._up_unchecked[node]

    def _moment(self, number: int, delayed: dict[_Key, int]) -> int | None:
        """Return the moment at which a backedge invalidates its code if the callee stays as it is, or None if it
        never does.
        """
        _, call, callee, _, unchecked = self.backedges[number]
        if call != NONE:
            return delayed.get(key := self._key(call), self._first[key])
        moment = self._last_moment if callee == NONE else self._moments.get(callee)
        return None if unchecked and (moment or 0) <= self._loaded[callee] else moment

    def _changes(self, cut: Cut) -> tuple[set[int], dict[_Key, int]]:
        """Return the backedges that a cut ends, and the new moment of each set of causes that it only delays."""
        removed, ended, delayed = cut.removed(), set(cut.backedges), {}
        for key in self._sets_with(removed):
            if self._left[key] <= removed:
                ended.update(self._backedges_of[key])
            elif (
                self._last_moment and (moment := self._earliest(self._left[key] - removed)) > self._first[key]
            ):
                delayed[key] = moment
        return ended, delayed

    def try_cut(self, cut: Cut) -> Outcome:
        """Return what a cut would change, without making it.

        The latest answers are kept, since the planner asks again.
        """
        if cut not in self._tried:
            if len(self._tried) >= _KEPT:
                del self._tried[next(iter(self._tried))]
            self._tried[cut] = self._outcome(cut)
        return self._tried[cut]

    def _outcome(self, cut: Cut) -> Outcome:
        ended, delayed = self._changes(cut)
        outcome = Outcome(ended - self.gone)
        outcome.uncalled = self._uncalled(outcome.backedges)
        later = (
            n for key in delayed for n in self._backedges_of[key] if self.backedges[n].node in self._timed
        )
        loose = self._let_go(outcome, outcome.backedges.union(later) if delayed else outcome.backedges)
        if not (loose or outcome.uncalled):
            return outcome
        self._hold_again(loose, outcome, delayed)
        if self._reaches_further(outcome):
            outcome = Outcome(ended - self._severed, uncalled=outcome.uncalled)
            loose = [node for node in range(len(self.nodes)) if node not in outcome.uncalled]
            self._hold_again(loose, outcome, delayed, with_callees=False)
        outcome.freed = {p for p in loose if p not in outcome.held and p in self.holder} | outcome.uncalled
        change = Counter(self.nodes[node].instance for node in outcome.freed if self.nodes[node].lost)
        change.subtract(self.nodes[node].instance for node in self._again(outcome) if self.nodes[node].lost)
        outcome.instances = [i for i, count in change.items() if 0 < count == self._counted[i]]
        outcome.undone = [i for i, count in change.items() if count < 0 == self._counted[i]]
        return outcome

    def _again(self, outcome: Outcome) -> set[int]:
        return {node for node in outcome.held if node not in self.holder}

    def _let_go(self, outcome: Outcome, changed: set[int]) -> list[int]:
        """Return the code that was first invalidated through one of the `changed` backedges, directly or as a
        caller.
        """
        backedges, holder = self.backedges, self.holder
        loose = [backedges[number][0] for number in changed if holder.get(backedges[number][0]) == number]
        for node in loose:
            if len(self.down[node]) >= _MANY and (anchor := self._anchor(node, changed)) is not None:
                outcome.held[node] = anchor
                continue
            above = self.up[node] + self._up_unchecked[node] if node in self._loaded else self.up[node]
            loose += [backedges[n][0] for n in above if holder.get(backedges[n][0]) == n and n not in changed]
        return [node for node in loose if node not in outcome.held]

    def _hold_again(
        self,
        loose: list[int],
        outcome: Outcome,
        delayed: dict[_Key, int],
        with_callees: bool = True,
    ) -> None:
        """Find the backedges that still invalidate the `loose` code.

        Those are its calls that a cause matches and, if `with_callees` is true, its calls of code that stays
        invalidated.
        """
        among, backedges, holder = set(loose), self.backedges, self.holder
        start = [
            (moment, number)
            for node in loose
            for number in self.down[node]
            if (
                (callee := backedges[number][2]) == NONE
                or (with_callees and callee not in among and callee in holder)
            )
            and (moment := self._moment(number, delayed)) is not None
        ]
        self._hold(start, among, outcome)

    def _reaches_further(self, outcome: Outcome) -> bool:
        """Return whether an unchecked call lets the cut affect code whose first backedge it did not remove."""
        for callee in self._loaded.keys() & outcome.uncalled:
            if any(self.holder.get(self.backedges[n].node) == n for n in self._up_unchecked[callee]):
                return True
        for callee in self._loaded.keys() & outcome.moments.keys():
            moment = outcome.moments[callee]
            for number in self._up_unchecked[callee] if moment > self._loaded[callee] else ():
                caller = self.backedges[number].node
                if number not in self._severed and self._moments.get(caller, moment + 1) > moment:
                    return True
        return False

    def _anchor(self, node: int, changed: set[int]) -> int | None:
        """Return another backedge that invalidates `node` as early as before and that the cut leaves alone.

        Only the last few backedges are tried, so None does not prove that there is none.
        """
        for number in islice(
            (n for n in reversed(self.down[node]) if n not in self.gone and n not in changed), 3
        ):
            moment = self._moment(number, {})
            backedge = (
                number if moment == self._moments[node] or (moment and node not in self._timed) else None
            )
            while backedge is not None and backedge not in changed:
                if (callee := self.backedges[backedge].callee) == NONE:
                    return number
                backedge = self.holder.get(callee)
        return None

    def _uncalled(self, cut: set[int]) -> set[int]:
        """Return the code that is no longer compiled once these backedges are cut.

        Julia compiles code for abstract arguments only for its callers, so that code goes when their calls do.
        """
        backedges, gone = self.backedges, self.gone

        def below(start: Iterable[int], among: set[int]) -> set[int]:
            found = {node for node in among.intersection(start) if node in self.holder}
            pending = list(found)
            for node in pending:
                for number, callee in self._passing_callees[node]:
                    is_live = number not in cut and number not in gone and callee in self.holder
                    if is_live and callee in among and callee not in found:
                        found.add(callee)
                        pending.append(callee)
            return found

        if not (region := below([backedges[number][2] for number in cut], self._passing)):
            return region
        called = (
            node
            for node in region
            if any(
                n not in cut and n not in self.gone and backedges[n][0] not in region for n in self.up[node]
            )
            or any(n not in region and n not in self._not_compiled for n in self.nodes[node].compiled_for)
        )
        return region - below(called, region)

    def make(self, cut: Cut) -> Outcome:
        outcome, (ended, delayed) = self.try_cut(cut), self._changes(cut)
        self._tried = {}
        for cause in cut.removed():
            for key in self._sets_of.pop(cause, ()):
                self._left[key].discard(cause)
        self._first |= delayed
        self._severed.update(ended, *(self.down[node] for node in outcome.uncalled))
        self.gone |= ended
        self._not_compiled |= outcome.uncalled
        for node in self._again(outcome):
            self.gone -= set(self.down[node]) - self._severed
            self._counted[self.nodes[node].instance] += self.nodes[node].lost
        self.holder |= outcome.held
        self._moments |= outcome.moments
        for node in outcome.freed:
            del self.holder[node], self._moments[node]
            self.gone.update(self.down[node])
            self._counted[self.nodes[node].instance] -= self.nodes[node].lost
        return outcome

    def _gain(self, outcome: Outcome, weigh: Callable[[Instance], _Number]) -> _Number | int:
        """Return the weight of the instances that are saved, less the weight of those that are invalidated again."""
        rows = self.report.instances
        return sum([weigh(rows[i]) for i in outcome.instances] + [-weigh(rows[i]) for i in outcome.undone])

    def count(self, outcome: Outcome) -> int:
        """Return how many method instances a cut saves. Code that a package has already recompiled does not count."""
        return self._gain(outcome, lambda row: row.lost if row.healed_by is None else 0)

    def load_seconds(self, outcome: Outcome) -> float:
        return float(self._gain(outcome, lambda row: row.load_seconds))

    def seconds(self, outcome: Outcome) -> float:
        return float(self._gain(outcome, lambda row: row.recompile_seconds or 0.0))
