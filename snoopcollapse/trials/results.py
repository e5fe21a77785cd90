"""The results of `fix` and `heal`. Like the report's, these types are the JSON output as they stand."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from snoopcollapse.analysis.model import Place, Step

Tests = Literal["not run", "passed", "already failing", "unfinished"]
Strategy = Literal["signatures", "workload", "signatures and invalidations", "workload and invalidations"]


class Times(Struct, frozen=True):
    """The seconds of a load and a workload in a fresh process.

    The workload's second run compiles little, so it shows the code's speed.
    """

    load_seconds: float | None = None
    workload_seconds: float | None = None
    second_run_seconds: float | None = None

    @staticmethod
    def rounded(*seconds: float) -> "Times":
        return Times(*(round(each, 4) for each in seconds))

    @staticmethod
    def quickest(timings: Iterable["Times"]) -> "Times":
        """Return the least of each figure."""
        figures = zip(*map(astuple, timings), strict=True)
        return Times(*(None if None in seconds else min(seconds) for seconds in figures))

    @property
    def total(self) -> float:
        """The seconds from the start to the end of the first run."""
        return (self.load_seconds or 0) + (self.workload_seconds or 0)


class Price(Struct, frozen=True):
    """What precompiling one package takes, and the size of its cache."""

    seconds: float
    disk_bytes: int


class Measured(Times, frozen=True, kw_only=True):
    """The times and the counts of the package, before or after a patch."""

    lost: int
    # How many of the invalidated instances are recompiled when the load ends.
    healed: int


class PatchEdit(Struct, frozen=True):
    """An edit in the patch."""

    # Its line before the patch.
    at: Place
    remedy: str
    what: str
    keeps_behaviour: bool
    # Why it keeps behaviour, or what to review.
    why: str
    # Whether the package's tests ran its lines. This is null if they were not run, or if it has no lines of its
    # own.
    tested: bool | None = None
    # This edit alone. It applies after the edits before it.
    diff: str = ""
    # What it adds to the edits before it, for an example under a census.
    saved_seconds: float | None = None


class Dropped(Struct, frozen=True):
    """An edit that was tried and is not in the patch."""

    at: Place
    remedy: str
    what: str
    why: str


class UnderCensus(Struct, frozen=True):
    """The seconds of an example's first run once the methods of a census have loaded, which has this many
    `packages`.
    """

    packages: int
    before: float
    with_workload: float
    after: float


class Fixed(Struct, frozen=True):
    """The result of `fix`."""

    schema_version: int
    package: str
    julia: str
    # With `--precompile --audit`, these counts are those of loading the package alone.
    before: Measured
    after: Measured
    # A patch for `patch -p1` in the package's folder. It is empty if no edit helped.
    patch: str
    edits: tuple[PatchEdit, ...]
    dropped: tuple[Dropped, ...]
    # The plan for what is left, with the lines of the patched files.
    advice: tuple[Step, ...]
    tests: Tests
    test_failures: tuple[str, ...]
    applied: bool
    # What cut the search short, if anything did.
    stopped: str | None
    precompiles: int
    warnings: tuple[str, ...]
    # Why a patch that was to be applied was not.
    not_applied: str | None = None
    # With `--precompile`, what precompiling takes without the workload and, unless that was refused, with it.
    precompile_before: Price | None = None
    precompile_after: Price | None = None
    # Whether only the edits that are proved to keep behaviour were tried.
    only_proved: bool = False
    # How many method instances the package has precompiled.
    precompiled: int | None = None
    # Whether this is the result of `--precompile`.
    adds_workload: bool = False
    # The example's times with `--precompile --audit`.
    under_census: UnderCensus | None = None
    # Whether it `stopped` because Julia failed.
    crashed: bool = False


class Attempt(Struct, frozen=True):
    """One kind of startup package that was tried, with what it gave and its price.

    It has an `error` if it did not work.
    """

    strategy: Strategy
    times: Times
    precompile_seconds: float
    disk_bytes: int
    error: str | None = None


class Healed(Struct, frozen=True):
    """The result of `heal`."""

    schema_version: int
    name: str
    folder: str
    packages: tuple[str, ...]
    julia: str
    # For a script, `load_seconds` is Julia's start and the loading of its packages, and `workload_seconds` is all
    # the rest.
    before: Times
    after: Times
    # Whether the package gives back more than noise.
    paid: bool
    strategy: Strategy
    signatures: int
    precompile_seconds: float
    disk_bytes: int
    # How much of the workload's time before went on compiling invalidated code again.
    invalidation_seconds: float
    attempts: tuple[Attempt, ...]
    warnings: tuple[str, ...]
    # The command that starts Julia with the package. A script's own arguments go after it.
    command: tuple[str, ...] = ()
    script: str | None = None
    # If this is false, the script ran only once, and `after` and `saved_seconds` are what is expected.
    measured: bool = True
    saved_seconds: float = 0
    # The time that goes on compiling the script's own code, which only a package can cache.
    own_seconds: float = 0
    # Whether the second run printed what the first did. This is null if there was no second run.
    same_output: bool | None = None
