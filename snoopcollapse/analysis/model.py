"""The report: plain, immutable and flat. It is the JSON output, and its JSON Schema, as it stands.

Numbers in `causes`, `also_matching`, `dependents`, `callers` and `method` are positions in the
report's tables.
"""

from typing import Final, Literal

from msgspec import Struct

from snoopcollapse.capture.schema import Fate, PackageKind, Range, ReasonKind, Run
from snoopcollapse.capture.trace import CauseKind

SCHEMA_VERSION: Final = 1
UNATTRIBUTED: Final = "unattributed"

EdgeKind = Literal["instance", "signature", "binding", "unknown"]
BlameKind = Literal["piracy", "overwrite", "redefinition", "late_method", "inference", "unknown"]


class Package(Struct, frozen=True):
    name: str
    kind: PackageKind
    version: str | None
    uuid: str | None = None


class Method(Struct, frozen=True, gc=False):
    name: str
    module: str
    package: str
    file: str
    line: int
    signature: str


class Cause(Struct, frozen=True, gc=False):
    """A method inserted, overwritten or deleted, or a binding changed (which has no file)."""

    kind: CauseKind
    name: str
    module: str
    package: str
    file: str
    line: int
    signature: str
    piracy: bool
    source: str | None = None
    range: Range | None = None


class Instance(Struct, frozen=True, gc=False):
    """A method instance. `lost` is 1, or 0 for a link that held no code, or more for unnamed callers."""

    method: int | None
    signature: str
    lost: int
    compiled_by: str | None
    callers: tuple[int, ...]
    recompile_seconds: float | None


class Place(Struct, frozen=True):
    """A source line. `file` is relative to the package, or `@Other/path` inside another."""

    package: str
    function: str
    file: str
    line: int
    source: str | None
    range: Range | None = None


class Reason(Struct, frozen=True):
    """Why a value is abstract, and the remedy."""

    kind: ReasonKind
    subject: str
    type: str
    at: Place | None
    advice: str


class Site(Struct, frozen=True):
    """A line that makes the broken call. `origin` follows an abstract argument into the callers."""

    dependent: int
    at: Place
    argument: int | None
    inferred: str | None
    reason: Reason | None
    origin: Reason | None


class Edge(Struct, frozen=True):
    """The call that stopped being valid, and its direct dependents."""

    kind: EdgeKind
    call: str
    concrete: bool
    dependents: tuple[int, ...]
    sites: tuple[Site, ...]


class Victim(Struct, frozen=True):
    """The owner of some of a group's direct dependents, and the package that compiled them if another."""

    package: str
    kind: PackageKind
    compiled_by: str | None
    dependents: int


class Flood(Struct, frozen=True):
    """Many methods generated from few source lines; `file` and `line` are the busiest one's."""

    package: str
    methods: int
    lines: int
    file: str
    line: int


class Group(Struct, frozen=True):
    """Edges with exactly the same causes. `recompile_seconds` is null without a workload."""

    id: str
    rank: int
    lost: int
    title: str
    blame: BlameKind
    causes: tuple[int, ...]
    also_matching: tuple[int, ...]
    edges: tuple[Edge, ...]
    victims: tuple[Victim, ...]
    flood: Flood | None
    recompile_seconds: float | None


class Fix(Struct, frozen=True):
    """A line worth changing. Kind "method": the call was not found, so `at` is its method's line."""

    kind: Literal["call", "method", "piracy", "overwrite"]
    at: Place
    call: str
    saves_at_most: int
    groups: tuple[str, ...]
    site: Site | None
    advice: str


class Flow(Struct, frozen=True):
    """How much of the code that `victim` owns or compiled was lost to causes in `cause`."""

    cause: str
    victim: str
    lost: int


class Piece(Struct, frozen=True, gc=False):
    """One piece of an instance's code. If it is not `lost`, it only carries a loss on to its `callers`."""

    instance: int
    lost: bool
    fate: Fate
    compile_seconds: float | None
    callers: tuple[int, ...]


class BrokenCall(Struct, frozen=True, gc=False):
    """A call that a piece makes. It stays broken while any cause in `cause_sets[causes]` remains."""

    piece: int
    call: str
    causes: int


class Graph(Struct, frozen=True):
    """Every path to every loss if it is `whole`. If not, savings that are computed from it are upper bounds."""

    whole: bool = False
    pieces: tuple[Piece, ...] = ()
    calls: tuple[BrokenCall, ...] = ()
    cause_sets: tuple[tuple[int, ...], ...] = ()


class Workload(Struct, frozen=True):
    """`seconds` is the lost instances' share; the two after it are Julia's own timers."""

    code: str
    error: str | None
    recompiled: int
    seconds: float
    julia_compile_seconds: float
    julia_recompile_seconds: float


class Summary(Struct, frozen=True):
    """`without_code` counts the further instances that the log names but that held no code."""

    lost: int
    causes: int
    groups: int
    unattributed: int
    without_code: int
    exact: bool
    partial: bool


class Brief(Struct, frozen=True):
    """The summary-only form of a report. `unfiltered` is the whole run's summary, after a filter."""

    schema_version: int
    summary: Summary
    unfiltered: Summary | None
    warnings: tuple[str, ...]
    run: Run
    workload: Workload | None


class Report(Brief, frozen=True):
    """What a recording lost, and why."""

    groups: tuple[Group, ...]
    fixes: tuple[Fix, ...]
    flows: tuple[Flow, ...]
    packages: tuple[Package, ...]
    causes: tuple[Cause, ...]
    methods: tuple[Method, ...]
    instances: tuple[Instance, ...]
    graph: Graph = Graph()
