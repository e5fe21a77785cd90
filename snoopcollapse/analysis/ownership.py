"""Whose change a difference is, judged by which packages' sources changed between two recordings."""

from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis import graph
from snoopcollapse.analysis.model import Cause, Group, Report, Site
from snoopcollapse.capture.schema import PackageRow
from snoopcollapse.text import unnumbered

# This package's code became vulnerable; it added piracy or an overwrite; it added an ordinary
# method that hits weak code elsewhere; or the change comes from a dependency or Julia.
Owner = Literal["vulnerable", "piracy", "ordinary", "dependency"]


# Our own package is among the loaded ones, and an upgrade of it is nobody's change.
_RECORDER = "SnoopCollapse"


@dataclass(frozen=True)
class Recorded:
    """A report, with the fingerprints of its packages' sources."""

    report: Report
    sources: dict[str, PackageRow]


def crc32c(text: str) -> int:
    """The checksum that Julia gives each source line; Python's zlib has only the other CRC."""
    value = 0xFFFFFFFF
    for byte in text.encode(errors="replace"):
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value ^ 0xFFFFFFFF


def _cause_key(cause: Cause) -> tuple[str, str]:
    return cause.package, unnumbered(cause.signature)


class Ownership:
    """Judges what `after` has and `before` lacks. Swap them to judge gains."""

    def __init__(self, before: Recorded, after: Recorded, package: str | None) -> None:
        self.after, self.package = after, package
        changed = {
            name
            for name, row in after.sources.items()
            if row.kind == "package"
            and (not row.digest or name not in before.sources or before.sources[name].digest != row.digest)
        }
        self.package_changed = package in changed
        old, new = before.report.run, after.report.run
        self.others_changed = bool(changed - {package, _RECORDER}) or (
            old.julia,
            old.engine,
            old.packages,
            old.preload,
            old.code,
        ) != (
            new.julia,
            new.engine,
            new.packages,
            new.preload,
            new.code,
        )
        self.old_causes = {_cause_key(cause) for cause in before.report.causes}
        self.package_is_new = package not in before.sources
        self.old_lines = (
            frozenset(before.sources[package].lines) if package in before.sources else frozenset()
        )

    def _new_causes(self, group: Group) -> list[Cause]:
        causes = (self.after.report.causes[index] for index in (*group.causes, *group.also_matching))
        return [cause for cause in causes if _cause_key(cause) not in self.old_causes]

    def new_piracy(self, group: Group) -> list[Cause]:
        """The package's new pirating or overwriting methods, one for each source line."""
        if not self.package_changed:
            return []
        guilty = (
            c
            for c in self._new_causes(group)
            if c.package == self.package and (c.piracy or c.kind == "overwrite")
        )
        return list({(cause.file, cause.line): cause for cause in guilty}.values())

    def _is_own(self, dependents: set[int], sites: list[Site]) -> bool:
        """Whether the package makes one of these calls, compiled it, or fed it its abstract value."""
        report = self.after.report
        if any(site.origin and site.origin.at and site.origin.at.package == self.package for site in sites):
            return True
        for instance in (report.instances[index] for index in dependents):
            method = None if instance.method is None else report.methods[instance.method]
            if self.package in (instance.compiled_by, method and method.package):
                return True
        return False

    def of_call(self, group: Group, dependents: set[int], site: Site | None) -> Owner:
        if not self.package_changed:
            return "dependency"
        if self.new_piracy(group) and group.blame != "inference":
            return "piracy"
        if self._is_own(dependents, [site] if site else []) and group.blame == "inference":
            return "vulnerable" if not self.others_changed or self._is_new_code(group, site) else "dependency"
        return self._of_causes(group)

    def _is_new_code(self, group: Group, site: Site | None) -> bool:
        """Both the package and something else changed: did the call appear, or only its cause?"""
        if self.package_is_new or not self._new_causes(group):
            return True
        places = [site.at, *(reason.at for reason in (site.reason, site.origin) if reason)] if site else []
        lines = [
            line for p in places if p and p.package == self.package for line in (p.source or "").splitlines()
        ]
        return bool(self.old_lines) and any(crc32c(line) not in self.old_lines for line in lines)

    def _of_causes(self, group: Group) -> Owner:
        return (
            "ordinary"
            if any(cause.package == self.package for cause in self._new_causes(group))
            else "dependency"
        )

    def of_growth(self, groups: list[Group]) -> Owner:
        """More is lost at calls that both sides have."""
        if not self.package_changed:
            return "dependency"
        if any(self._of_causes(group) == "ordinary" for group in groups):
            return "ordinary"
        weak = [edge for group in groups if group.blame == "inference" for edge in group.edges]
        is_own = self._is_own(graph.direct(weak), [site for edge in weak for site in edge.sites])
        return "vulnerable" if is_own and not self.others_changed else "dependency"
