"""Work out what Julia would do to load some packages: which cache it would take for each, and which it would
precompile.

A cache needs the very builds of its dependencies that it was made with, and a process has room for one build of
each.
"""

from collections.abc import Sequence

from snoopcollapse.errors import InputError
from snoopcollapse.recording.protocol.caches import CachedPackage, CacheFile, Caches, PackageKey, ReadCaches
from snoopcollapse.text import listing, near
from snoopcollapse.trials.project import Project


class Loading:
    """The outcome of loading some packages.

    `taken` has the cache of each package that loads from one. `order` has every package after all that it needs.
    """

    def __init__(self, caches: Caches) -> None:
        self.caches = caches
        self.packages = {package.key: package for package in caches.packages}
        self.by_build = {
            (package.key, cache.build): cache for package in caches.packages for cache in package.caches
        }
        self.taken: dict[PackageKey, CacheFile] = {}
        self.stale: set[PackageKey] = set()
        self.order: dict[PackageKey, CachedPackage] = {}
        self._extensions: dict[PackageKey, list[CachedPackage]] = {}
        self._brought: dict[PackageKey, list[PackageKey]] = {}
        # These are the packages whose dependencies some stale package is already known to bring.
        self._explored: set[PackageKey] = set()
        for package in caches.packages:
            for trigger in package.needs if package.parent else ():
                self._extensions.setdefault(trigger, []).append(package)
        for key in caches.wanted:
            self._load(key)

    def required(self, cache: CacheFile) -> list[tuple[PackageKey, str]]:
        """Return the builds that a cache needs, each after its package's key."""
        builds = (self.caches.builds[number] for number in cache.requires)
        return [(key, build) for key, build in builds if key in self.packages]

    def is_available(self, key: PackageKey, build: str) -> bool:
        if key in self.taken or key in self.stale:
            return key in self.taken and self.taken[key].build == build
        return (key, build) in self.by_build and self.by_build[key, build].is_valid

    def _usable(self, package: CachedPackage) -> CacheFile | None:
        for cache in sorted(package.caches, key=lambda cache: (not cache.has_code, -cache.used)):
            if cache.is_valid and all(self.is_available(*build) for build in self.required(cache)):
                return cache
        return None

    def _brings(self, key: PackageKey) -> list[PackageKey]:
        """Return the packages that Julia loads, or else precompiles, as it precompiles this one."""
        if key not in self._brought:
            package = self.packages[key]
            found = [need for need in package.needs if need not in package.unused]
            for other in found if self.caches.precompiles_all_listed else ():
                if other not in self._explored:
                    self._explored.add(other)
                    found += self.packages[other].needs
            self._brought[key] = found
        return self._brought[key]

    def _load(self, wanted: PackageKey) -> None:
        """Load a package after its dependencies.

        This does not recurse, since a chain of dependencies may be too long for that.
        """
        pending = [wanted]
        while pending:
            key = pending[-1]
            package = self.packages[key]
            if key in self.order:
                pending.pop()
            elif key not in self.stale and (cache := self._usable(package)):
                pending.pop()
                for other, build in [*self.required(cache), (key, cache.build)]:
                    self.taken.setdefault(other, self.by_build[other, build])
                    pending += self._arrive(other)
            else:
                self.stale.add(key)
                waiting = (
                    need for need in self._brings(key) if need not in self.order and need not in self.stale
                )
                if (need := next(waiting, None)) is None:
                    pending.pop()
                pending += [need] if need else self._arrive(key)

    def _arrive(self, key: PackageKey) -> list[PackageKey]:
        """Note that a package has loaded, and return the extensions that can load now."""
        if key in self.order:
            return []
        self.order[key] = self.packages[key]
        waiting = self._extensions.get(key, ())
        return [extension.key for extension in waiting if all(need in self.order for need in extension.needs)]

    def waits(self) -> dict[PackageKey, set[PackageKey]]:
        """Return what must be precompiled before each package: its dependencies, and the extensions that those
        trigger.
        """
        bits = {key: 1 << position for position, key in enumerate(self.order)}
        below: dict[PackageKey, int] = {}
        waits: dict[PackageKey, set[PackageKey]] = {}
        triggers: dict[PackageKey, int] = {}
        for key, package in self.order.items():
            waits[key], below[key] = {need for need in package.needs if need in below}, 0
            for need in waits[key]:
                below[key] |= below[need] | bits[need]
            own = sum(bits[need] for need in waits[key])
            # An extension loads only those other extensions that have fewer of the same triggers.
            reach = own if package.parent else below[key]
            waits[key] |= {
                extension
                for extension, needed in triggers.items()
                if needed & reach == needed and not (package.parent and needed == own)
            }
            if package.parent:
                triggers[key] = own
        return waits


def read(user: Project, names: Sequence[str]) -> Loading:
    """Ask Julia about the caches of these packages, or of the whole project."""
    caches = user.ask(ReadCaches(names), "Reading the cache files")
    if caches.unknown:
        raise InputError(
            f"The project {caches.project} has no package {listing(caches.unknown)}.",
            near(caches.unknown[0], caches.known) + "Give --project the project in which you load it.",
        )
    if caches.absent:
        raise InputError(
            f"The project {caches.project} needs {listing(caches.absent)}, which is not installed.",
            "Run `using Pkg; Pkg.instantiate()` in that project.",
        )
    return Loading(caches)
