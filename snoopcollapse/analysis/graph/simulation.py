"""Trying many edits on the report's graph, quickly.

A lost piece hangs on strands: its broken calls, and its calls of lost pieces. It is saved when the
last of them goes. Each piece remembers one strand that holds it, so trying an edit walks only the
pieces that the edit lets go of, not all that it touches.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from snoopcollapse.analysis.model import Report

NONE = -1
# A piece with so many strands is seldom freed, so another hold is sought for it before its callers are walked.
_MANY = 64


class Strand(NamedTuple):
    """`piece` makes the graph's broken `call`, or calls the lost `callee`. With neither, it is lost for no known cause."""

    piece: int
    call: int
    callee: int
    copy: int = 0


@dataclass(frozen=True)
class Cut:
    """Strands to cut, methods to delete, and methods to narrow so that they no longer meet a call at `()` or `Union{}`."""

    strands: frozenset[int] = frozenset()
    deleted: frozenset[int] = frozenset()
    narrowed: frozenset[int] = frozenset()

    @staticmethod
    def of(cuts: Iterable["Cut"]) -> "Cut":
        parts = [(cut.strands, cut.deleted, cut.narrowed) for cut in cuts]
        return Cut(*(frozenset[int]().union(*sets) for sets in zip(*parts, strict=True)))

    def removed(self) -> set[int]:
        """A method that meets a call only vacuously is ~method among that call's causes."""
        return {*self.deleted, *(~cause for cause in self.deleted | self.narrowed)}


@dataclass
class Outcome:
    """`held` has the pieces that the cut let go of but that hang on something else, each with that strand."""

    strands: set[int] = field(default_factory=set)
    freed: set[int] = field(default_factory=set)
    held: dict[int, int] = field(default_factory=dict)
    instances: list[int] = field(default_factory=list)


class Web:
    """The code that is still lost, after the cuts that have been made."""

    def __init__(
        self,
        report: Report,
        rebuilt: Collection[str] = (),
        copies: Callable[[Strand], int] = lambda _: 1,
    ) -> None:
        """The images of the packages in `rebuilt` are made again after an edit. A call that `copies` lines make is so many strands."""
        graph, self.report = report.graph, report
        self.pieces = pieces = graph.pieces
        plain = [Strand(call.piece, number, NONE) for number, call in enumerate(graph.calls)]
        plain += [
            Strand(caller, NONE, callee) for callee, piece in enumerate(pieces) for caller in piece.callers
        ]
        self.strands = plain + [s._replace(copy=n) for s in plain for n in range(1, copies(s))]
        self.down: list[list[int]] = [[] for _ in pieces]
        self.up: list[list[int]] = [[] for _ in pieces]
        # The causes that are left of each distinct set.
        self._left: dict[tuple[int, tuple[int, ...]], set[int]] = {}
        self._strands_of: dict[tuple[int, tuple[int, ...]], list[int]] = {}
        for number, (piece, call, callee, _) in enumerate(self.strands):
            self.down[piece].append(number)
            if callee != NONE:
                self.up[callee].append(number)
            else:
                self._strands_of.setdefault(self._key(call), []).append(number)
        self._sets_of: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
        for key in self._strands_of:
            self._left[key] = {~cause if cause in key[1] else cause for cause in graph.cause_sets[key[0]]}
            for cause in self._left[key]:
                self._sets_of.setdefault(cause, []).append(key)
        self._passing = {
            number
            for number, piece in enumerate(pieces)
            if piece.abstract and report.instances[piece.instance].compiled_by in rebuilt
        }
        self.gone: set[int] = set()
        self.holder: dict[int, int] = {}
        self._hold(
            [n for numbers in self._strands_of.values() for n in numbers],
            range(len(pieces)),
            self.holder,
            set(),
        )
        for number in range(len(pieces)):
            if number not in self.holder:
                self.down[number].append(len(self.strands))
                self.strands.append(Strand(number, NONE, NONE))
                self._hold([len(self.strands) - 1], range(len(pieces)), self.holder, set())
        self._counted = Counter(piece.instance for piece in pieces if piece.lost)

    def _key(self, call: int) -> tuple[int, tuple[int, ...]]:
        row = self.report.graph.calls[call]
        return row.causes, row.vacuous

    def causes_left(self, strand: int) -> set[int]:
        call = self.strands[strand].call
        return set() if call == NONE else self._left[self._key(call)]

    def all_causes_left(self) -> set[int]:
        live = (key for key, numbers in self._strands_of.items() if not self.gone.issuperset(numbers))
        return set[int]().union(*(self._left[key] for key in live))

    def _sets_with(self, causes: Iterable[int]) -> set[tuple[int, tuple[int, ...]]]:
        return {key for cause in causes for key in self._sets_of.get(cause, ())}

    def strands_broken_by(self, cut: Cut) -> list[int]:
        keys = self._sets_with(cut.removed())
        return [number for key in sorted(keys) for number in self._strands_of[key] if number not in self.gone]

    def wholly_cut(self, strands: Iterable[int]) -> tuple[tuple[int, ...], tuple[tuple[int, int], ...]]:
        """The broken calls and the (caller, callee) links among `strands` that no line makes any more."""
        cut = {self.strands[number][:3] for number in strands}
        cut -= {
            self.strands[n][:3]
            for piece in {s[0] for s in cut}
            for n in self.down[piece]
            if n not in self.gone
        }
        calls = sorted(call for _, call, _ in cut if call != NONE)
        return tuple(calls), tuple(sorted((piece, callee) for piece, call, callee in cut if call == NONE))

    def _hold(self, pending: list[int], among: Collection[int], held: dict[int, int], cut: set[int]) -> None:
        """Hang pieces on the `pending` strands, and their callers on them."""
        strands, gone = self.strands, self.gone
        for number in pending:
            piece = strands[number][0]
            if piece not in held and piece in among and number not in cut and number not in gone:
                held[piece] = number
                pending += self.up[piece]

    def _mended(self, cut: Cut) -> set[int]:
        removed = cut.removed()
        keys = self._sets_with(removed)
        mended = {n for key in keys if self._left[key] <= removed for n in self._strands_of[key]}
        return (mended | cut.strands) - self.gone

    def try_cut(self, cut: Cut) -> Outcome:
        strands, holder, gone = self.strands, self.holder, self.gone
        outcome = Outcome(self._mended(cut))
        loose = [strands[number][0] for number in outcome.strands if holder.get(strands[number][0]) == number]
        anchored: dict[int, int] = {}
        for piece in loose:
            if (
                len(self.down[piece]) >= _MANY
                and (anchor := self._anchor(piece, outcome.strands)) is not None
            ):
                anchored[piece] = anchor
                continue
            loose += [
                strands[n][0]
                for n in self.up[piece]
                if holder.get(strands[n][0]) == n and n not in outcome.strands
            ]
        loose = [piece for piece in loose if piece not in anchored] if anchored else loose
        among = set(loose)
        outcome.held |= anchored
        others = [
            number
            for piece in loose
            for number in self.down[piece]
            if (callee := strands[number][2]) not in among
            and number not in gone
            and (callee == NONE or callee in holder)
        ]
        self._hold(others, among, outcome.held, outcome.strands)
        outcome.freed = (among - outcome.held.keys()) | self._uncalled(outcome.strands)
        counts = Counter(self.pieces[piece].instance for piece in outcome.freed if self.pieces[piece].lost)
        outcome.instances = [
            instance for instance, count in counts.items() if count == self._counted[instance]
        ]
        return outcome

    def _anchor(self, piece: int, cut: set[int]) -> int | None:
        """A strand of `piece` that the cut leaves hanging on a broken call, if one of its last few does."""
        for number in islice(
            (n for n in reversed(self.down[piece]) if n not in self.gone and n not in cut), 3
        ):
            strand: int | None = number
            while strand is not None and strand not in cut:
                if (callee := self.strands[strand].callee) == NONE:
                    return number
                strand = self.holder.get(callee)
        return None

    def _uncalled(self, cut: set[int]) -> set[int]:
        """Code for abstract arguments is compiled only for its callers, so it goes when their calls do."""
        strands = self.strands

        def below(start: Iterable[int], among: Collection[int]) -> set[int]:
            found = {piece for piece in start if piece in among and piece in self.holder}
            pending = list(found)
            for piece in pending:
                for number in self.down[piece]:
                    callee = strands[number][2]
                    is_live = number not in cut and number not in self.gone and callee in self.holder
                    if is_live and callee in among and callee not in found:
                        found.add(callee)
                        pending.append(callee)
            return found

        region = below((strands[number][2] for number in cut), self._passing)
        called = (
            piece
            for piece in region
            if any(
                n not in cut and n not in self.gone and strands[n][0] not in region for n in self.up[piece]
            )
        )
        return region - below(called, region)

    def make(self, cut: Cut) -> Outcome:
        outcome = self.try_cut(cut)
        for cause in cut.removed():
            for key in self._sets_of.pop(cause, ()):
                self._left[key].discard(cause)
        self.gone |= outcome.strands
        self.holder.update(outcome.held)
        for piece in outcome.freed:
            del self.holder[piece]
            self.gone.update(self.down[piece])
            self._counted[self.pieces[piece].instance] -= self.pieces[piece].lost
        return outcome

    def count(self, instances: Iterable[int]) -> int:
        """Code that a package has compiled again is not there to be saved."""
        return sum(
            [row.lost for row in map(self.report.instances.__getitem__, instances) if row.healed_by is None]
        )

    def seconds(self, instances: Iterable[int]) -> float:
        return float(sum([self.report.instances[instance].recompile_seconds or 0 for instance in instances]))
