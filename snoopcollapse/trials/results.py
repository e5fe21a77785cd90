"""What `fix` and `heal` answer. Like the report, this is the JSON output as it stands."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from snoopcollapse.analysis.model import Place, Step

Tests = Literal["not run", "passed", "already failing", "unfinished"]
Strategy = Literal["signatures", "workload", "signatures and invalidations", "workload and invalidations"]


class Times(Struct, frozen=True):
    """Seconds in a fresh process. The second run of the workload compiles little, so shows its speed."""

    load_seconds: float | None = None
    workload_seconds: float | None = None
    second_run_seconds: float | None = None

    @staticmethod
    def rounded(*seconds: float) -> "Times":
        return Times(*(round(each, 4) for each in seconds))

    @staticmethod
    def quickest(timings: Iterable["Times"]) -> "Times":
        """The least of each figure."""
        figures = zip(*map(astuple, timings), strict=True)
        return Times(*(None if None in seconds else min(seconds) for seconds in figures))

    @property
    def total(self) -> float:
        """From the start to the end of the first run."""
        return (self.load_seconds or 0) + (self.workload_seconds or 0)


class Price(Struct, frozen=True):
    """What precompiling one package takes, and the size of its cache."""

    seconds: float
    disk_bytes: int


class Measured(Times, frozen=True, kw_only=True):
    """`healed` of the invalidated instances are recompiled when the load ends."""

    lost: int
    healed: int


class PatchEdit(Struct, frozen=True):
    """An edit in the patch, at its line before the patch. `why` says why it keeps behaviour, or what to review.

    It is `tested` if the package's tests ran its lines; null if they were not run, or it has no lines of its own.
    `diff` has this edit alone, and applies after those before it.
    `saved_seconds` is what it adds to the edits before it, for an example under a census.
    """

    at: Place
    remedy: str
    what: str
    keeps_behaviour: bool
    why: str
    tested: bool | None = None
    diff: str = ""
    saved_seconds: float | None = None


class Dropped(Struct, frozen=True):
    """An edit that was tried and is not in the patch."""

    at: Place
    remedy: str
    what: str
    why: str


class UnderCensus(Struct, frozen=True):
    """The seconds of an example's first run, once the methods of so many packages have loaded."""

    packages: int
    before: float
    with_workload: float
    after: float


class Fixed(Struct, frozen=True):
    """`patch` is for `patch -p1` in the package's folder, and empty if no edit helped.

    `advice` is the plan for what is left, with the lines of the patched files. `stopped` says what cut the search short,
    and `not_applied` why a patch that was to be applied was not.
    If `only_proved`, no edit for review was tried. The package has so many method instances `precompiled`.

    With `--precompile` it `adds_workload`, and has the two prices unless that was refused. With `--audit` too it has
    `under_census`. The counts are then those of loading it alone.
    """

    schema_version: int
    package: str
    julia: str
    before: Measured
    after: Measured
    patch: str
    edits: tuple[PatchEdit, ...]
    dropped: tuple[Dropped, ...]
    advice: tuple[Step, ...]
    tests: Tests
    test_failures: tuple[str, ...]
    applied: bool
    stopped: str | None
    precompiles: int
    warnings: tuple[str, ...]
    not_applied: str | None = None
    precompile_before: Price | None = None
    precompile_after: Price | None = None
    only_proved: bool = False
    precompiled: int | None = None
    adds_workload: bool = False
    under_census: UnderCensus | None = None
    # Whether it `stopped` because Julia failed.
    crashed: bool = False


class Attempt(Struct, frozen=True):
    """One kind of startup package: what it gave, and its price. It has an `error` if it did not work."""

    strategy: Strategy
    times: Times
    precompile_seconds: float
    disk_bytes: int
    error: str | None = None


class Healed(Struct, frozen=True):
    """`invalidation_seconds` of the workload's time before went on compiling invalidated code again.

    `command` starts Julia with the package; a script's own arguments go after it. For a script, `load_seconds`
    is Julia's start and loading the script's packages, and `workload_seconds` all the rest.

    If it is not `measured`, the script ran only once, and `after` and `saved_seconds` are what is expected.
    `own_seconds` go on compiling the script's own code, which only a package can cache.
    """

    schema_version: int
    name: str
    folder: str
    packages: tuple[str, ...]
    julia: str
    before: Times
    after: Times
    paid: bool
    strategy: Strategy
    signatures: int
    precompile_seconds: float
    disk_bytes: int
    invalidation_seconds: float
    attempts: tuple[Attempt, ...]
    warnings: tuple[str, ...]
    command: tuple[str, ...] = ()
    script: str | None = None
    measured: bool = True
    saved_seconds: float = 0
    own_seconds: float = 0
    # Whether the second run printed what the first did. Null if there was none.
    same_output: bool | None = None
