"""Judge edits, whatever their remedy, by loading the package with and without them and comparing the two."""

from collections.abc import Sequence
from dataclasses import replace

from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.capture.observation import Observation
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.text import plural
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.differences import BehaviourDifference, differences, is_proven, unsteady
from snoopcollapse.trials.fix.halving import halve

_UNPROVEN = "No difference was found, but Julia cannot prove that there is none."


class Judge:
    """Judges further edits to the package as it is with the edits in `base`.

    If they are `timed` afterwards, it leaves speed to that.
    """

    def __init__(self, copies: PackageCopies, base: Sequence[Rewrite], timed: bool) -> None:
        self._timed = timed
        self._copies, self._base = copies, tuple(base)
        self._asked: list[Rewrite] = []
        self._before: Observation | None = None
        self._unsteady: set[str] | None = None

    def _observe(self, edits: Sequence[Rewrite]) -> Observation:
        step = f"Judging {plural(len(edits), 'edit')}" if edits else "Inferring the calls as they are"
        subjects = {subject for edit in self._asked for subject in edit.subjects}
        return self._copies.load_and_infer(splices_of([*self._base, *edits]), subjects, step)

    def _compare(
        self, before: Observation, edits: Sequence[Rewrite]
    ) -> tuple[Observation, list[BehaviourDifference]]:
        try:
            after = self._observe(edits)
        except Failed as error:
            reason = self._copies.user.runner.for_result(error)
            return before, [
                BehaviourDifference(
                    f"With it the package did not precompile, load or run: {reason}", tuple(edits)
                )
            ]
        if self._unsteady is None and unsteady(before, after):
            self._unsteady = unsteady(before, self._observe([]))
        found = differences(before, after, edits, self._unsteady or set())
        return after, [each for each in found if not (each.is_only_speed and self._timed)]

    def rule(self, edits: Sequence[Rewrite]) -> tuple[list[Rewrite], dict[Rewrite, str]]:
        """Return the edits that pass together, and the reason for rejecting each other one.

        An edit that passes is marked for review unless it is proved.
        """
        known = {subject for edit in self._asked for subject in edit.subjects}
        self._asked += edits
        if self._before is None or any(not known.issuperset(edit.subjects) for edit in edits):
            self._before = self._observe([])
        before, passed, rejected = self._before, list[Rewrite](), dict[Rewrite, str]()

        def settle(part: Sequence[Rewrite]) -> bool:
            after, found = self._compare(before, [*passed, *part])
            if not found:
                passed.extend(_labelled(edit, is_proven(edit, before, after)) for edit in part)
                return True
            for sentence, suspects, _ in found:
                culprits = [edit for edit in part if edit in suspects] if len(part) > 1 else part
                if len(culprits) == 1:
                    rejected.setdefault(culprits[0], sentence)
            rest = [edit for edit in part if edit not in rejected]
            if rest and len(rest) < len(part):
                halve(rest, settle)
            return len(rest) < len(part)

        # Only removing a method changes what top-level code does. Halving finds which removal did.
        halve(sorted(edits, key=lambda edit: edit.removes_methods), settle)
        return passed, rejected


def _labelled(edit: Rewrite, proven: bool) -> Rewrite:
    return edit if proven or not edit.keeps_behaviour else replace(edit, keeps_behaviour=False, why=_UNPROVEN)
