"""What `precompile` found, as plain data. These types are its JSON."""

from typing import Literal

from msgspec import Struct

CauseKind = Literal[
    "file",
    "touched",
    "preference",
    "flags",
    "version",
    "loaded",
    "cpu",
    "julia",
    "moved",
    "evicted",
    "rebuilt",
    "dependencies",
    "damaged",
    "new",
    "depot",
    "unknown",
]


class StaleCause(Struct, frozen=True):
    """One change that makes packages precompile. A package can follow from two such changes."""

    kind: CauseKind
    # The first package that the change touches.
    package: str
    detail: str
    advice: str
    # All the packages that precompile because of it.
    packages: tuple[str, ...]
    # Their CPU time, counting only those that `--time` has ever timed.
    seconds: float | None = None


class LatestRound(Struct, frozen=True):
    """The last time that Julia precompiled some of these packages."""

    ended: str
    packages: tuple[str, ...]
    # These are inferred from the times at which files changed.
    causes: tuple[StaleCause, ...]


class SlowLine(Struct, frozen=True):
    """A top-level statement, and how long it ran while its package precompiled."""

    package: str
    file: str
    line: int
    source: str
    seconds: float


class PackageTime(Struct, frozen=True):
    """How long one package takes to precompile."""

    package: str
    cpu_seconds: float
    # The time by the clock.
    seconds: float
    # When it would start, if there were a core for each package.
    start: float
    # The CPU time that is saved if a preference switches its workload off. It is null if the package asks for no
    # such preference.
    workload_seconds: float | None
    is_cached: bool


class PrecompileTime(Struct, frozen=True):
    """How long precompiling takes from an empty depot."""

    cpu_seconds: float
    seconds: float
    cores: int
    # The costliest package comes first.
    packages: tuple[PackageTime, ...]
    critical_path: tuple[str, ...]
    critical_seconds: float
    # The wait that each number of cores would give.
    by_cores: dict[int, float]
    lines: tuple[SlowLine, ...]


class WorkloadUse(Struct, frozen=True):
    """What one package's precompile workload costs, and what it gives a script."""

    package: str
    # The time that it takes to precompile.
    cpu_seconds: float
    # The seconds of compiling that it spares each run of the script.
    spares: float
    is_switched_off: bool


class FirstResult(Struct, frozen=True):
    """The wait for a script's first result from an empty depot: the CPU time of precompiling, and then the
    script's run.
    """

    precompile_seconds: float
    run_seconds: float

    @property
    def total(self) -> float:
        return self.precompile_seconds + self.run_seconds


class Workloads(Struct, frozen=True):
    """What a script needs of its packages' workloads."""

    script: str
    uses: tuple[WorkloadUse, ...]
    before: FirstResult
    after: FirstResult
    # Whether the script's two runs were timed. Precompiling always is.
    measured: bool
    # If they were, whether both printed the same.
    same_output: bool | None
    # The packages that take long, and never ask for the preference.
    unswitchable: tuple[str, ...]
    # A patch for the project's folder. It is empty if no workload should go.
    patch: str


class Precompiling(Struct, frozen=True):
    """The result of `precompile`."""

    schema_version: int
    julia: str
    project: str | None
    # How many packages and extensions were checked.
    checked: int
    # Those that will precompile at the next load, for the `causes` below.
    stale: tuple[str, ...]
    causes: tuple[StaleCause, ...]
    latest: LatestRound | None
    warnings: tuple[str, ...]
    # The CPU time of the `stale` packages, counting only those that `--time` has ever timed.
    seconds: float | None = None
    time: PrecompileTime | None = None
    workloads: Workloads | None = None
