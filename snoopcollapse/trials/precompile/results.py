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
    """One change. `package` is the first that it touches, and `packages` are all that precompile because of it.

    One package can follow from two causes. `seconds` is their CPU time, for those that `--time` has ever timed.
    """

    kind: CauseKind
    package: str
    detail: str
    advice: str
    packages: tuple[str, ...]
    seconds: float | None = None


class LatestRound(Struct, frozen=True):
    """The `packages` that precompiled last, until `ended`. The causes are read from the times of files."""

    ended: str
    packages: tuple[str, ...]
    causes: tuple[StaleCause, ...]


class SlowLine(Struct, frozen=True):
    """A top-level statement, and how long it ran while its package precompiled."""

    package: str
    file: str
    line: int
    source: str
    seconds: float


class PackageTime(Struct, frozen=True):
    """`seconds` is by the clock, from `start` if there were a core for each package.

    `workload_seconds` is the CPU time that goes if a preference switches its workload off, and null if it asks for none.
    """

    package: str
    cpu_seconds: float
    seconds: float
    start: float
    workload_seconds: float | None
    is_cached: bool


class PrecompileTime(Struct, frozen=True):
    """Precompiling from an empty depot, the costliest package first. `by_cores` has the wait that so many cores would give."""

    cpu_seconds: float
    seconds: float
    cores: int
    packages: tuple[PackageTime, ...]
    critical_path: tuple[str, ...]
    critical_seconds: float
    by_cores: dict[int, float]
    lines: tuple[SlowLine, ...]


class WorkloadUse(Struct, frozen=True):
    """A workload takes `cpu_seconds` to precompile, and spares each run of the script `spares` seconds of compiling."""

    package: str
    cpu_seconds: float
    spares: float
    is_switched_off: bool


class FirstResult(Struct, frozen=True):
    """From an empty depot: the CPU time of precompiling, and then the script's run."""

    precompile_seconds: float
    run_seconds: float

    @property
    def total(self) -> float:
        return self.precompile_seconds + self.run_seconds


class Workloads(Struct, frozen=True):
    """What a script needs of its packages' workloads. `patch` applies in the project's folder, and is empty if none should go.

    Precompiling is always measured. The two runs are if `measured`, and then `same_output` compares them.
    The `unswitchable` packages take long and never ask for the preference.
    """

    script: str
    uses: tuple[WorkloadUse, ...]
    before: FirstResult
    after: FirstResult
    measured: bool
    same_output: bool | None
    unswitchable: tuple[str, ...]
    patch: str


class Precompiling(Struct, frozen=True):
    """Of so many `checked` packages and extensions, the `stale` ones will precompile at the next load, for these `causes`."""

    schema_version: int
    julia: str
    project: str | None
    checked: int
    stale: tuple[str, ...]
    causes: tuple[StaleCause, ...]
    latest: LatestRound | None
    warnings: tuple[str, ...]
    # The CPU time of the `stale` ones, for those that `--time` has ever timed.
    seconds: float | None = None
    time: PrecompileTime | None = None
    workloads: Workloads | None = None
