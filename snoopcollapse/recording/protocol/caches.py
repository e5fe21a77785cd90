"""The jobs about cache files.

Each job stands after the type of its reply.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from snoopcollapse.recording.protocol.asking import Job
from snoopcollapse.recording.protocol.recording import PackageLoad
from snoopcollapse.recording.protocol.settings import Exact


class PackageKey(NamedTuple):
    """The name and the UUID that together identify a package, as Julia's `PkgId` does."""

    name: str
    uuid: str | None


class FileChange(NamedTuple):
    """How a source file differs from what a cache was made from.

    A file that is only `touched` has the content that it had.
    """

    path: Exact
    how: Literal["missing", "never there", "changed", "touched"]


class PreferenceChange(NamedTuple):
    """How a preference differs from what a cache was made with. `old` is null where it cannot be told."""

    name: str
    old: str | None
    new: str


class FileTime(NamedTuple):
    path: Exact
    time: float


class CacheFile(Struct, frozen=True):
    """One cache file of a package."""

    path: Exact
    built: float
    used: float
    # Whether Julia takes it, provided that the builds which it `requires` can be had.
    is_valid: bool = False
    # Whether it is a standard library's, in the depot that is part of Julia. Under conda the user's caches are there too.
    came_with_julia: bool = False
    build: str = ""
    # The builds of its dependencies that it was made with, as positions in `Caches.builds`.
    requires: tuple[int, ...] = ()
    has_code: bool = False
    # The preferences that the package read while it precompiled.
    asks: tuple[str, ...] = ()
    newest_source: FileTime | None = None

    # The fields from here on say why it is not valid. This one is true if it cannot be read, or fails its own
    # checksum.
    is_damaged: bool = False
    # The version of the Julia that wrote it, if that is another build.
    julia: str | None = None
    # Each option that it was made with, and the one in its place now.
    flags: tuple[tuple[str, str], ...] = ()
    cpu: str | None = None
    # The source that it was made from, if that is not the package's now, and its version.
    source: Exact | None = None
    source_is_there: bool = False
    version: str | None = None
    changes: tuple[FileChange, ...] = ()
    # The names that it imports and that now mean another package, or none.
    gone: tuple[str, ...] = ()
    preferences: tuple[PreferenceChange, ...] = ()

    @property
    def is_unexplained(self) -> bool:
        """Whether Julia rejects it for a reason that is not among these fields."""
        reasons = (self.julia, self.flags, self.cpu, self.source, self.changes, self.gone, self.preferences)
        return not (self.is_valid or self.is_damaged or any(reasons))


class CachedPackage(Struct, frozen=True):
    """A package or an extension, with its cache files."""

    key: PackageKey
    source: Exact
    version: str | None
    # Its dependencies. An extension needs its parent and its triggers.
    needs: tuple[PackageKey, ...]
    caches: tuple[CacheFile, ...]
    # If it has no cache for this Julia, the other versions of Julia that have one.
    julias: tuple[str, ...]
    # The package that an extension belongs to.
    parent: str | None = None
    # Those of `needs` that its source does not import on this machine. They are known only where that matters.
    unused: tuple[PackageKey, ...] = ()
    # Whether it is a standard library whose cache is in Julia's own depot, and that depot is not on DEPOT_PATH.
    has_hidden_cache: bool = False

    @property
    def name(self) -> str:
        return self.key.name


class Caches(Struct, frozen=True):
    """The cache files of the `wanted` packages, and of all that loads with them."""

    project: Exact | None
    wanted: tuple[PackageKey, ...]
    # The names that no environment has.
    unknown: tuple[str, ...]
    known: list[str]
    # The packages that are listed, but not on the disk.
    absent: tuple[str, ...]
    packages: tuple[CachedPackage, ...]
    # Each build that a cache requires, as a package's key and the build's id.
    builds: tuple[tuple[PackageKey, str], ...]
    # The project files and manifests of the environments.
    files: tuple[FileTime, ...]
    depots: tuple[Exact, ...]
    # The depot that is part of Julia, with the caches of its standard libraries.
    bundled_depot: Exact
    # Whether this Julia goes on using a cache when a preference that was not set becomes `false`.
    overlooks_false: bool
    # Whether loading a stale package precompiles all the stale ones below it in the manifest, imported or not.
    precompiles_all_listed: bool
    cpu: str
    # How many caches of one package Julia keeps.
    most_files: int


class ReadCaches(Job[Caches], frozen=True):
    """Read the cache files of the `named` packages, or of the whole project if none are named."""

    named: Sequence[str]


class SlowStatement(Struct, frozen=True):
    """A top-level statement that took long while its package precompiled."""

    file: str
    line: int
    seconds: float


class Worker(Struct, frozen=True):
    """The process that precompiled one package."""

    seconds: float
    # A process that wrote no cache does not report its CPU time, so this is then its time by the clock.
    cpu_seconds: float
    # This is null if the process failed, and false if the package cannot be precompiled.
    is_cached: bool | None
    statements: list[SlowStatement]
    printed: str


class ToPrecompile(Struct, frozen=True):
    """A package or an extension that is to be precompiled."""

    name: str
    uuid: str | None
    is_extension: bool
    # The positions, from 0, of the earlier ones that have to be precompiled before it.
    waits_for: Sequence[int]


class TimePrecompiling(Job[list[Worker]], frozen=True):
    """Precompile packages into the first depot, and time each."""

    order: Sequence[ToPrecompile]


class TimeSignatures(Job[list[float]], frozen=True):
    loads: Sequence[PackageLoad]
    signatures: Sequence[str]
