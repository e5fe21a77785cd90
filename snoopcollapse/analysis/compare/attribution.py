"""Decide whose change a difference is, from the packages and the lines that changed between two recordings."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import google_crc32c

from snoopcollapse.analysis.compare.call_sites import WeakLine
from snoopcollapse.analysis.graph.calls import holder
from snoopcollapse.analysis.model import Cause, Group, Place, Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.patterns import printed_types
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.capture.schema import PackageRow, Run
from snoopcollapse.text import unnumbered

# "vulnerable" means that the package added a poorly inferred call, and "piracy" that it added type piracy or
# overwrote a method. "ordinary" means that it added a method which matches poorly inferred calls elsewhere.
# "dependency" means that the change comes from a dependency or from Julia.
Owner = Literal["vulnerable", "piracy", "ordinary", "dependency"]


# Our own package is among the loaded ones, and an upgrade of it is nobody's change.
_RECORDER = "SnoopCollapse"


@dataclass(frozen=True)
class Recorded:
    """One side of a comparison."""

    report: Report
    # Each package's row in the capture, which has the checksums of its source.
    sources: dict[str, PackageRow]
    # The name of the capture's file, or of the git revision.
    name: str = ""


def crc32c(text: str) -> int:
    """Return the checksum that the recorder gives a source line."""
    return int(google_crc32c.value(text.encode(errors="replace")))


def _cause_key(cause: Cause) -> tuple[str, str]:
    return cause.package, unnumbered(cause.signature)


def _conditions(run: Run) -> tuple[object, ...]:
    return run.julia, run.engine, run.packages, run.preload, run.code


class Ownership:
    """Decides which package is responsible for a call or a method that is in `after` and not in `before`.

    To judge what has gone, swap the two recordings.
    """

    def __init__(
        self,
        before: Recorded,
        after: Recorded,
        package: str | None,
        reach: Reach,
        treat_as_own: Collection[str] = (),
    ) -> None:
        self.after, self.package, self._treat_as_own = after, package, treat_as_own
        self.reach, methods = reach, after.report.methods
        self._own_code = reach.weights(
            lambda i: package in (i.compiled_by, i.method is not None and methods[i.method].package)
        )
        changed = {
            name
            for name, row in after.sources.items()
            if row.kind == "package"
            and (not row.digest or name not in before.sources or before.sources[name].digest != row.digest)
        }
        old, new = before.report.run, after.report.run
        self.package_changed = package in changed
        self._others_changed = bool(changed - {package, _RECORDER}) or _conditions(old) != _conditions(new)
        self._is_comparable = (
            old.sites == new.sites in ("complete", "off")
            and before.report.graph.whole == after.report.graph.whole
        )
        self._has_grown = after.report.summary.left > before.report.summary.left
        self._is_new_package = package not in before.sources
        self._old_lines = frozenset(before.sources[package].lines if package in before.sources else ())
        known = set(map(_cause_key, before.report.causes))
        self.added = {
            n
            for n, cause in enumerate(after.report.causes)
            if _cause_key(cause) not in known and self._was_brought(cause)
        }

    def is_new_line(self, places: Iterable[Place]) -> bool:
        lines = (
            line for at in places if holder(at) == self.package for line in (at.source or "").splitlines()
        )
        return self._is_new_package or (
            bool(self._old_lines) and any(crc32c(line) not in self._old_lines for line in lines)
        )

    def _was_brought(self, cause: Cause) -> bool:
        """Return whether the package's own edit added this cause.

        A method that invalidated nothing before may have been there all along, until another package changed.
        """
        is_edited = cause.package == self.package and self.package_changed
        return is_edited and (not self._others_changed or self.is_new_line([definition_place(cause)]))

    def of_method(self, cause: Cause) -> Owner:
        # A capture that does not list the owners has them in the signature.
        named = printed_types.names_in(cause.signature)
        owners = cause.owners or [
            ".".join(name[:count]) for name in named for count in range(1, len(name) + 1)
        ]
        is_piracy = cause.piracy and not any(name in owners for name in self._treat_as_own)
        return "piracy" if is_piracy or cause.kind == "overwrite" else "ordinary"

    def brought(self, line: WeakLine) -> bool:
        """Return whether the package's own edit is why this call is now poorly inferred and invalidated."""
        if not (line.is_own and self.package_changed):
            return False
        if self.is_new_line(line.places):
            return True
        # An edit elsewhere, such as to a field's type, can make an unchanged line poorly inferred. So can a
        # change in a dependency.
        return not self._others_changed and (
            line.broken or (self._is_comparable and self._has_grown and not line.inner)
        )

    def of_growth(self, groups: Iterable[Group]) -> Owner:
        """Return whose change it is that these groups have grown, when the package added no poorly inferred call."""
        report, groups = self.after.report, list(groups)
        if not self.package_changed:
            return "dependency"
        if added := [c for group in groups for c in (*group.causes, *group.also_matching) if c in self.added]:
            return (
                "piracy" if all(self.of_method(report.causes[c]) == "piracy" for c in added) else "ordinary"
            )
        is_own = any(self._own_code[block] for block in self.reach.blocks(dependents(groups)))
        return "vulnerable" if is_own and not self._others_changed else "dependency"
