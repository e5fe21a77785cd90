"""What a capture file holds. Rows refer to each other by position, from 0.

A struct that is `array_like` is written as an array of its fields, in order. Worlds are counted from the start of the
recording.
"""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from snoopcollapse.capture.facts import Syntax

FORMAT: Final = "snoopcollapse-capture"
VERSION: Final = 2

Index = Annotated[int, Meta(ge=0, lt=2**31)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
EdgeKind = Literal["i", "t"]
PackageKind = Literal["base", "stdlib", "package", "main"]
ReasonKind = Literal[
    "argument",
    "nospecialize",
    "field",
    "container",
    "box",
    "global",
    "value",
    "return",
    "passed",
    "parameter",
    "captured",
    "recursion",
    "keywords",
    "barrier",
    "mixed",
]
Use = Literal["repeats", "derived", "broad", "optional", "conversion", "needed"]
Verdict = Literal["same", "differs", "unknown"]
Nowhere = Literal["()", "Union{}"]
CopyKind = Literal["keywords", "length", "closure", "stream", "value", "type"]
Fate = Literal["dropped", "rejected", "unseen", "earlier"]


class Gap(Struct, frozen=True):
    """A part that a capture lacks, and why."""

    part: str
    reason: str
    # Whether Julia's process ended before it came to this part. Otherwise the part failed.
    cut_short: bool = False


class Run(Struct, frozen=True):
    """How the recording was made."""

    julia: str
    engine: str
    project: str | None = None
    packages: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    code: str | None = None
    already_loaded: tuple[str, ...] = ()
    newly_loaded: int | None = None
    flags: tuple[str, ...] = ()
    precompiled: tuple[str, ...] = ()
    error: str | None = None
    sites: Literal["off", "complete", "out_of_time", "incomplete"] = "off"
    timings: dict[str, float] = {}
    # Where the code that was rejected at load was read from.
    source: Literal["log", "images"] = "log"
    # Why the log was used, on a Julia that has a quicker way and when the user did not ask for it.
    why_log: str | None = None
    missing: tuple[Gap, ...] = ()
    named: tuple[str, ...] = ()
    mine: tuple[str, ...] = ()
    # The abilities that passed the self-check, on a Julia that needed one.
    self_check: tuple[str, ...] | None = None

    def gap(self, part: str) -> Gap | None:
        return next((gap for gap in self.missing if gap.part == part), None)

    @property
    def why_partial(self) -> str | None:
        """The reason why some invalidated code is not counted, or None if all of it is."""
        gap = self.gap("log") or self.gap("graph" if self.source == "images" else "rejected")
        return self.error if self.error is not None else gap.reason if gap else None


class PackageRow(Struct, frozen=True):
    name: str
    kind: PackageKind
    version: str | None = None
    digest: str = ""
    lines: tuple[int, ...] = ()
    uuid: str | None = None
    studied: bool | None = None
    developed: bool = False
    folder: str | None = None
    bare: bool = False


class MethodRow(Struct, frozen=True, array_like=True, gc=False):
    name: str
    module: str
    package: Index
    file: str
    line: int
    signature: str
    piracy: bool = False
    world: Index = 0
    removed: Index | None = None
    owners: tuple[str, ...] = ()
    # The names of the arguments. One is empty if the author gave it none.
    arguments: tuple[str, ...] = ()


class InstanceRow(Struct, frozen=True, array_like=True, gc=False):
    method: Index | None
    signature: str
    compiled_by: Index | None = None
    had_code: bool = True
    # The positions of the arguments whose types are abstract. The function itself is at 0.
    abstract: tuple[Index, ...] = ()


class CallLines(Struct, frozen=True, array_like=True, gc=False):
    """The lines of one method that name the function of another, which it calls."""

    caller: Index
    callee: Index
    lines: Annotated[tuple[int, ...], Meta(min_length=1)]
    # The text of the first line.
    source: str | None


class BindingRow(Struct, frozen=True, array_like=True):
    name: str
    module: str
    package: Index
    redefined: bool


class Log(Struct, frozen=True):
    """One of Julia's logs. Each letter in `kinds` says which table the value at that position refers to.

    The letters are `i` for an instance, `c` code, `m` a method, `t` a type, `b` a binding, `l` a list, `s` a tag,
    `?` an unknown object, `n` a plain number and `0` nothing.
    """

    kinds: str
    values: list[int]


class EdgeRow(Struct, frozen=True, array_like=True):
    kind: EdgeKind
    value: Index
    concrete: bool
    matching: Index
    deleted: Index


class Range(Struct, frozen=True, array_like=True, gc=False):
    """Some bytes of a file, counted from 0, up to and without `end`."""

    start: Index
    end: Index
    # If this is false, the range is that of the statements around the expression.
    exact: bool


class StandingRow(Struct, frozen=True, array_like=True, gc=False):
    """What a cause is for, and the method that would take its calls."""

    use: Use
    detail: str
    fallback: Index | None


class Overlap(Struct, frozen=True, array_like=True, gc=False):
    """A method that matches an edge, though for none of the types that it was written for."""

    kind: EdgeKind
    value: Index
    method: Index
    at: Nowhere


class NameSource(Struct, frozen=True, array_like=True, gc=False):
    """The place in its file at which a generated method gets its name: an item of a list, or the head of a loop."""

    line: int
    source: str | None
    range: Range


class Definition(Struct, frozen=True, array_like=True, gc=False):
    """The place at which a cause is written."""

    method: Index
    source: str | None
    range: Range | None
    standing: StandingRow | None = None
    name_source: NameSource | None = None


class NarrowedMethod(Struct, frozen=True, array_like=True, gc=False):
    """A narrower type for an argument that takes anything."""

    # The argument's position, from 1.
    argument: Index
    # The common supertype of the types for which the method's code works.
    type: str
    # The invalidated calls that the method would no longer match.
    spared: tuple[tuple[EdgeKind, Index], ...]


class VerdictRow(Struct, frozen=True, array_like=True, gc=False):
    """Julia's verdict on deleting some methods."""

    methods: list[Index]
    verdict: Verdict
    evidence: str
    # Whether the verdict holds for any argument.
    proven: bool
    # For a verdict of `same` that is not proven, the number of calls that were compared.
    calls: int = 0
    # For each method, a fallback to which Julia would send its calls.
    takers: tuple[Index | None, ...] = ()
    # A function whose method in the same package the fallback calls.
    derived_through: str | None = None
    # The supertype, if the methods give another type than its parameter.
    contradicts: str | None = None
    # The method that takes anything, if these were judged as going together with it.
    catch_all: Index | None = None
    narrowed: NarrowedMethod | None = None


class CodeNodeRow(Struct, frozen=True, array_like=True, gc=False):
    """A `CodeInstance` that cannot be used."""

    instance: Index
    fate: Fate
    holds_code: bool
    microseconds: Annotated[int, Meta(ge=0, le=10**12)]
    # The last world in which it was valid, or the one in which it was loaded.
    world: Index
    callees: list[Index]
    abstract: bool = False
    unchecked: list[Index] = []


class CallRow(Struct, frozen=True, array_like=True, gc=False):
    """An invalidated call, with the positions of the lists of methods that invalidate it."""

    piece: Index
    kind: Literal["i", "t", "b"]
    value: Index
    added: Index
    deleted: Index
    # If the call failed at load, the list of methods that Julia's log would name.
    named: Index | None


class GraphRows(Struct, frozen=True):
    whole: bool
    pieces: list[CodeNodeRow]
    calls: list[CallRow]


class LineRow(Struct, frozen=True):
    """A line in the source of an instance's method."""

    instance: Index
    file: str
    line: int
    source: str | None
    range: Range | None = None
    # If the line declares a field or a global, the name of the struct or of the global.
    within: str | None = None


class Narrowed(Struct, frozen=True, array_like=True, gc=False):
    """A narrower type for the origin of an abstract value, and what Julia infers for one call with it."""

    type: str
    # Whether every value that the package puts there has this type already.
    is_certain: bool
    # Whether the call is then no longer invalidated.
    is_sound: bool


class Excerpt(Struct, frozen=True, array_like=True):
    """Some whole lines of a package's file, from the byte at `start`, and the expressions in them."""

    package: str
    file: str
    start: Annotated[int, Meta(ge=0, le=2**26)]
    text: str
    nodes: list[Syntax]


class ReasonRow(Struct, frozen=True):
    """The reason why a value is abstract, and the line at which it becomes so."""

    kind: ReasonKind
    subject: str
    type: str
    at: LineRow | None


class SiteRow(Struct, frozen=True):
    """A line that makes an invalidated call. Argument 0 is the function itself."""

    at: LineRow
    argument: int | None = None
    inferred: str | None = None
    reason: ReasonRow | None = None
    origin: ReasonRow | None = None
    call: str | None = None
    methods: Index | None = None
    narrowed: Narrowed | None = None


class SearchRow(Struct, frozen=True, array_like=True):
    """The lines at which one direct dependent makes one invalidated call."""

    kind: EdgeKind
    value: Index
    dependent: Index
    sites: tuple[SiteRow, ...]


class SourceLine(Struct, frozen=True, array_like=True):
    package: str
    file: str
    line: int
    source: str | None


class CopiesRow(Struct, frozen=True):
    """The specializations of a method that was compiled several times."""

    count: Index
    differ_in: CopyKind
    # Some of the parts in which the specializations differ.
    examples: tuple[str, ...] = ()
    # The argument in which most of them differ.
    argument: str | None = None
    # The part of their time that went on the method itself, and not on its callees.
    body_seconds: Seconds = 0
    # All the time that the costliest of them took.
    costliest_seconds: Seconds = 0
    # Whether the method has to be specialized, as it is generated or calls the function that it gets in a loop.
    are_needed: bool = False


class FirstCallRow(Struct, frozen=True, array_like=True):
    """A method that was compiled for the first time, with all that was compiled for it."""

    package: str
    call: str
    seconds: Seconds
    why: str | None
    # The line at which it is written.
    at: SourceLine | None = None
    # The user's line that led to the call.
    reached_from: SourceLine | None = None
    copies: CopiesRow | None = None


class TimeSplit(Struct, frozen=True):
    """How long a workload took apart from loading, and how much of that was compiling."""

    seconds: Seconds
    # The seconds that went on compiling the workload's own code.
    own: Seconds
    # By package, the seconds that went on compiling for the first time.
    first: dict[str, Seconds]
    # The costliest methods of each package. `counts` says how many each package has in all.
    calls: list[FirstCallRow]
    counts: dict[str, Index] = {}


class Load(Struct, frozen=True):
    """A line of `@time_imports`. An extension has a `parent`. The times after `seconds` are parts of it."""

    package: str
    parent: str | None
    seconds: Seconds
    init_seconds: Seconds | None
    compile_seconds: Seconds
    recompile_seconds: Seconds


class DependencyUse(Struct, frozen=True):
    """How much a package uses one of its dependencies."""

    dependency: str
    # How many lines use it.
    count: Index
    # How many of those lines define methods of its functions or for its types, which an extension could hold.
    methods: Index
    # The first few of the lines. Those that define such methods come last.
    lines: tuple[SourceLine, ...]
    # The dependency's names that the package's source has.
    names: tuple[str, ...] = ()
    imported_at: SourceLine | None = None


class Dependent(Struct, frozen=True):
    """A package with its dependencies, or an extension with its package and its triggers."""

    name: str
    needs: tuple[str, ...]
    is_extension: bool
    # How much it uses each dependency. This is filled in only for some of the packages that were asked for, or
    # that are the user's own.
    uses: tuple[DependencyUse, ...] = ()
    # The line of its `module` statement.
    module_at: SourceLine | None = None


class LoadedPackage(Dependent, frozen=True):
    """A package or an extension whose load was timed. `init` is the line of its `__init__`."""

    is_cached: bool = True
    init: SourceLine | None = None
    # Its own methods that took longest to compile while the packages loaded.
    compiled: tuple[SourceLine, ...] = ()
    # The line that keeps it from being cached, and the method that this overwrites, with its module.
    uncached_at: SourceLine | None = None
    overwrites: tuple[str, str] | None = None
    version: str | None = None
    # The version that the project has, if another was loaded already.
    wanted: str | None = None
    # The preference that switches off its workload, or those of all packages.
    switched_off_by: str | None = None
    # Each `@require` block, after the package that it waits for.
    requires: tuple[tuple[str, SourceLine], ...] = ()


class LoadTimes(Struct, frozen=True):
    """The times of a load in a process that recorded nothing."""

    julia: Seconds | None
    load: Seconds
    loads: tuple[Load, ...] = ()
    # The packages that had to precompile first, each with the reason.
    precompiled: tuple[tuple[str, str], ...] = ()
    precompile_seconds: Seconds = 0
    packages: tuple[LoadedPackage, ...] = ()
    # The packages that were asked for.
    roots: tuple[str, ...] = ()
    # By package, the seconds of the code that other packages run once it has loaded.
    callbacks: dict[str, Seconds] = {}


class CommandWords(Struct, frozen=True):
    """The command line of a recording, so that a report can suggest another command for the same job."""

    words: tuple[str, ...] = ()
    script: str | None = None
    # One item for each of a script's own arguments. They can hold secrets, so they are written empty, and never
    # shown.
    arguments: tuple[str, ...] = ()


class Harm(Struct, frozen=True):
    """A group that the audited package causes in a plain recording.

    It has the group's title, the line of its first cause in the package, and how much of Julia's own code it
    invalidates.
    """

    title: str
    file: str
    line: int
    lost: Index


class OwnHarm(Struct, frozen=True):
    """What a package's own methods invalidate in Base and the standard libraries."""

    lost: Index
    causes: tuple[Harm, ...]
    # The version of Julia on which the packages of the census were measured, for comparison.
    julia: str


class Audit(Struct, frozen=True):
    """What a capture has if it is an audit."""

    # The packages of the census, with their versions.
    packages: dict[str, str]
    digest: str
    # Each method that stands for a shape, with the positions of the packages that have that shape.
    triggers: list[tuple[Index, list[Index]]]
    # How many method instances each audited package has precompiled.
    precompiled: dict[str, Index]
    harm: OwnHarm | None = None
    # How much of Julia's own code each package of the census invalidates.
    peers: dict[str, Index] = {}


class WorkloadRow(Struct, frozen=True):
    code: str
    error: str | None
    compile_seconds: Seconds
    recompile_seconds: Seconds
    costs: list[tuple[Index, Seconds]]
    split: TimeSplit | None = None


class Capture(Struct, frozen=True):
    format: str
    version: int
    run: Run
    packages: list[PackageRow]
    methods: list[MethodRow]
    instances: list[InstanceRow]
    logs: list[Log]
    # The instance of each `CodeInstance`.
    codes: list[Index] = []
    # The signatures of calls.
    types: list[str] = []
    bindings: list[BindingRow] = []
    # Lists of methods. Each different list is here once.
    lists: list[list[Index]] = []
    # The tags of Julia's logs, and the types of unknown objects.
    texts: list[str] = []
    # A method, and the redefined bindings in its source.
    globals: list[tuple[Index, list[Index]]] = []
    # A deleted method, and the method that is now in its place.
    removed: list[tuple[Index, Index | None]] = []
    edges: list[EdgeRow] = []
    searches: list[SearchRow] = []
    workload: WorkloadRow | None = None
    graph: GraphRows | None = None
    definitions: list[Definition] = []
    overlaps: list[Overlap] = []
    # The invalidated methods that ran only while their package precompiled.
    building: list[Index] = []
    # An instance, and the package whose image has valid code for it.
    healed: list[tuple[Index, Index]] = []
    verdicts: list[VerdictRow] = []
    startup: LoadTimes | None = None
    # The words from which the next command is written.
    job: CommandWords | None = None
    audit: Audit | None = None
    call_lines: list[CallLines] = []
    # An invalidated instance and its seconds, for each time that Julia compiled one again during the recording.
    load_costs: list[tuple[Index, Seconds]] = []
    # A method of each definition that there was no time to judge.
    unjudged: list[Index] = []
    excerpts: list[Excerpt] = []
    dependencies: list[Dependent] = []
    # Each pair is an instance, and one that Julia inferred for a call in it and then kept with no backedge.
    abandoned_calls: list[tuple[Index, Index]] = []
