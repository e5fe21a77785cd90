"""The types of the report. They are plain, immutable and flat, and they are the JSON output and its schema as they
stand.

The numbers in `causes`, `also_matching`, `dependents`, `callers` and `method` are positions in the report's
tables.
"""

from typing import Final, Literal

from msgspec import Struct

from snoopcollapse.capture.schema import (
    CallLines,
    CopyKind,
    Dependent,
    Excerpt,
    Fate,
    Load,
    NameSource,
    Narrowed,
    Nowhere,
    OwnHarm,
    PackageKind,
    Range,
    ReasonKind,
    Run,
    Use,
    Verdict,
)
from snoopcollapse.capture.trace import CauseKind

SCHEMA_VERSION: Final = 1
UNATTRIBUTED: Final = "unattributed"

EdgeKind = Literal["instance", "signature", "binding", "unknown"]
CureKind = Literal[
    "nospecialize",
    "vector",
    "workload",
    "heal",
    "extension",
    "require",
    "dependency",
    "init",
    "never_cached",
    "workload_off",
    "clash",
]
BlameKind = Literal["piracy", "overwrite", "redefinition", "late_method", "undefined", "inference", "unknown"]


class Package(Struct, frozen=True):
    """A package that was loaded."""

    name: str
    kind: PackageKind
    version: str | None
    uuid: str | None = None
    # Whether the recorder searched for all the calls at which this package could be edited.
    studied: bool | None = None
    # Whether it is dev'ed, and so not the copy that Pkg installed.
    developed: bool = False
    # Its folder, as a path from the folder in which the recording was made.
    folder: str | None = None


class Method(Struct, frozen=True, gc=False):
    """A method whose code was invalidated, or that is a cause's fallback."""

    name: str
    module: str
    package: str
    file: str
    line: int
    signature: str
    # Whether its package calls it only while precompiling.
    building: bool = False
    # The names of the arguments. One is empty if the author gave it none, and an older capture has none at all.
    arguments: tuple[str, ...] = ()


class Standing(Struct, frozen=True, gc=False):
    """What Julia found out about deleting a cause."""

    # What the method is for, such as an interface or a copy of its fallback.
    use: Use
    detail: str
    # The method that would take its calls.
    fallback: Method | None
    # The verdict on deleting it. This is null if Julia was not asked.
    verdict: Verdict | None = None
    evidence: str = ""
    # Whether the verdict holds for any argument.
    proven: bool = False
    # For a verdict of `same` that is not proven, the number of calls that were compared.
    calls: int = 0
    # A function whose method in the same package the fallback calls.
    derived_through: str | None = None
    # The supertype, if the method gives another type than its parameter.
    contradicts: str | None = None
    # The method that takes anything, if this one goes with it or is it. The verdict is then on deleting them together.
    catch_all: Method | None = None
    # The position of an argument that takes anything, and the narrower type for which the method's code works.
    narrowed: tuple[int, str] | None = None
    # Whether there was no time to judge it.
    is_unjudged: bool = False


class Cause(Struct, frozen=True, gc=False):
    """A method that was inserted, overwritten or deleted, or a binding that was changed.

    A binding has no file. A binding with no name stands for all the names that were looked up in its module and
    are undefined there.
    """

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
    standing: Standing | None = None
    meets_only: Nowhere | None = None
    world: int = 0
    # The packages, types and functions in its signature. The method is no piracy for a package that owns any one
    # of them.
    owners: tuple[str, ...] = ()
    name_source: NameSource | None = None
    arguments: tuple[str, ...] = ()


class Instance(Struct, frozen=True, gc=False):
    """A method instance that was invalidated, or through which an invalidation passed."""

    method: int | None
    signature: str
    # This is 1 for invalidated code, 0 for an instance that had never been compiled, and more where it stands for
    # unnamed callers.
    lost: int
    compiled_by: str | None
    callers: tuple[int, ...]
    recompile_seconds: float | None
    # The package whose image has a new copy of it, so that it is compiled again when the load ends.
    healed_by: str | None = None
    # The positions of the arguments whose types are abstract. The function itself is at 0.
    abstract: tuple[int, ...] = ()
    # How long Julia took to compile it again while the packages loaded. Julia keeps that from 1.12 on.
    load_seconds: float = 0


class Place(Struct, frozen=True):
    """A source line."""

    package: str
    function: str
    # The path from the package's folder. A file of another package is written as `@Other/path`.
    file: str
    line: int
    source: str | None
    range: Range | None = None


class Reason(Struct, frozen=True):
    """Why a value is abstract, and what to do about it."""

    kind: ReasonKind
    subject: str
    type: str
    at: Place | None
    advice: str
    # Whether `at` is where the field or the global is declared, and not where it is read.
    is_declaration: bool = False


class Site(Struct, frozen=True):
    """A source line that makes a call which was invalidated."""

    dependent: int
    at: Place
    argument: int | None
    inferred: str | None
    # Why the argument is abstract, as far as the calling method shows.
    reason: Reason | None
    # Where the abstract value begins, which may be in another method.
    origin: Reason | None
    # The call as Julia inferred it.
    call: str | None = None
    # How many methods that call matched.
    methods: int | None = None
    narrowed: Narrowed | None = None


class Edge(Struct, frozen=True):
    """A call that stopped being valid, with the method instances that make it."""

    kind: EdgeKind
    call: str
    concrete: bool
    dependents: tuple[int, ...]
    sites: tuple[Site, ...]


class Victim(Struct, frozen=True):
    """A package that owns some of a group's direct dependents."""

    package: str
    kind: PackageKind
    # The package that compiled them, if that is another one.
    compiled_by: str | None
    dependents: int


class GeneratedMethods(Struct, frozen=True):
    """Many methods that a few source lines generate.

    `file` and `line` are those of the line that generates the most.
    """

    package: str
    methods: int
    lines: int
    file: str
    line: int


class Hole(Struct, frozen=True):
    """Some places in a pattern that vary together. Each item of `values` has one text for each of the `names`."""

    names: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]


class Pattern(Struct, frozen=True):
    """What some signatures have in common, with a hole wherever they differ."""

    # Text and a hole's name in turn. It begins and ends with text, and a name can occur more than once.
    parts: tuple[str, ...]
    holes: tuple[Hole, ...]
    # For each signature, the position of its value in each hole. It is null if every combination occurs once.
    rows: tuple[tuple[int, ...], ...] | None
    count: int
    # The line on which the methods are written.
    at: Place | None = None


class Group(Struct, frozen=True):
    """The invalidated calls that have exactly the same causes."""

    id: str
    rank: int
    lost: int
    title: str
    blame: BlameKind
    causes: tuple[int, ...]
    also_matching: tuple[int, ...]
    edges: tuple[Edge, ...]
    victims: tuple[Victim, ...]
    flood: GeneratedMethods | None
    # Its share of the time that the workload spent on compiling again. This is null without a workload.
    recompile_seconds: float | None
    healed: int = 0
    # Whether the invalidation is the point of the package that causes it. Most of the code is then recompiled,
    # and that package either compiled it or offers nothing else.
    on_purpose: bool = False
    # The signatures of `causes`. Only the JSON of `show` and of `--top` has them.
    patterns: tuple[Pattern, ...] = ()
    # Its share of the time that Julia took to compile invalidated code again while the packages loaded.
    load_seconds: float = 0


class Fix(Struct, frozen=True):
    """A line that is worth changing."""

    # "method" means that the call was not found, so that `at` is the line of its method.
    kind: Literal["call", "method", "piracy", "overwrite"]
    at: Place
    call: str
    saves_at_most: int
    groups: tuple[str, ...]
    site: Site | None
    advice: str


class Flow(Struct, frozen=True):
    """How much of the code that the package `victim` owns or compiled was invalidated by the package `cause`."""

    cause: str
    victim: str
    lost: int


class CodeNode(Struct, frozen=True, gc=False):
    """One `CodeInstance` that cannot be used. A method instance can have several."""

    instance: int
    # If this is false, it holds no code, and only passes an invalidation on to its `callers`.
    lost: bool
    fate: Fate
    compile_seconds: float | None
    callers: tuple[int, ...]
    # Whether its arguments are abstract. No call at run time ends in such code: it was compiled only for its
    # callers.
    abstract: bool = False
    # The last world in which it was valid, or the one in which it was loaded.
    world: int = 0
    # The callers whose calls Julia does not follow when it verifies their image. They are invalidated only if
    # this code is valid when it loads, and is invalidated later.
    unchecked: tuple[int, ...] = ()
    # If nothing calls it, these are the `pieces` for whose calls Julia compiled it before it gave up on those
    # calls.
    compiled_for: tuple[int, ...] = ()


class BrokenCall(Struct, frozen=True, gc=False):
    """A call that a cause matches. It stays invalidated while any cause in `cause_sets[causes]` remains."""

    # The position of the code that makes the call, in the graph's `pieces`.
    piece: int
    call: str
    causes: int
    # The causes that would not match the call if they were narrowed, such as those that match it only for `()`.
    vacuous: tuple[int, ...] = ()
    sites: tuple[int, ...] = ()


class Link(Struct, frozen=True, gc=False):
    """The source lines at which one method instance calls another."""

    caller: int
    callee: int
    sites: tuple[int, ...]


class Graph(Struct, frozen=True):
    """The invalidated code, and the calls through which it was invalidated."""

    # Whether the graph has every path to every invalidation. If it has not, the savings that come from it are
    # upper bounds.
    whole: bool = False
    pieces: tuple[CodeNode, ...] = ()
    calls: tuple[BrokenCall, ...] = ()
    cause_sets: tuple[tuple[int, ...], ...] = ()
    links: tuple[Link, ...] = ()
    sites: tuple[Site, ...] = ()


class Judged(Struct, frozen=True, kw_only=True):
    """A verdict on whether the program does the same after an edit."""

    verdict: Verdict = "unknown"
    # What was checked, or what the user should compare.
    evidence: str = ""
    # Whether a verdict of `same` holds for any argument, and for speed.
    proved: bool = False
    # For any other `same`, the number of calls that were compared. It is 0 if they were not counted.
    compared_calls: int = 0
    # How many poorly inferred calls Julia inferred again with the edit in place, and found no longer invalidated.
    checked_calls: int = 0


class ChangedLines(Struct, frozen=True):
    """Some lines of source as they are, and as they should be. `after` is empty for a deletion."""

    before: tuple[str, ...]
    after: tuple[str, ...]


class Edit(Judged, frozen=True):
    """A change to the source at one place."""

    at: Place
    # An edit to a "victim" changes code that was invalidated, one to a "cause" changes a new method, and one to a
    # "dependency" changes what a package loads.
    side: Literal["victim", "cause", "dependency"]
    remedy: str
    advice: str
    # What is at that place now.
    about: str
    # The poorly inferred calls that the edit mends.
    calls: tuple[Site, ...]
    # It is null where the edit is not known to the letter.
    change: ChangedLines | None = None


class Cuts(Struct, frozen=True):
    """What a step takes out of the graph."""

    # The positions of the causes that it deletes.
    deleted: tuple[int, ...]
    # The positions of the causes that it narrows, so that they no longer match the calls which list them as
    # `vacuous`.
    narrowed: tuple[int, ...]
    # The positions of the graph's calls that it removes.
    calls: tuple[int, ...]
    # The calls between `pieces` that it removes, each as a caller and a callee.
    links: tuple[tuple[int, int], ...]


class Step(Edit, frozen=True, kw_only=True):
    """One step of the plan: an edit, and what it saves beyond the steps before it.

    The verdict is that of the step's most doubtful edit.
    """

    saves: int
    # If this is false, `saves` is an upper bound.
    exact: bool
    # Whether the edit may also stop Julia from compiling invalidated code that nothing calls.
    or_more: bool
    # The seconds that the workload gets back.
    seconds: float | None
    # The seconds that the saved code once took to compile.
    compile_seconds: float | None
    # How many of the saved instances are code that users do not run.
    unused: int
    why_unused: Literal["precompiling", "compiler"] | None
    # The other edits, without which this one does not help.
    also: tuple[Edit, ...]
    groups: tuple[str, ...]
    cuts: Cuts
    # What it saves with no step before it.
    saves_alone: int = 0
    # In an audit, the packages that would invalidate what it saves. The worst comes first.
    triggers: tuple[str, ...] = ()
    # The positions of the instances that it saves.
    saved: tuple[int, ...] = ()
    # Its place in the whole plan, from 1, which a filter leaves as it is.
    number: int = 0
    # The seconds that loading the packages gets back.
    load_seconds: float = 0


class KeptMethod(Struct, frozen=True):
    """A definition in `mine` that invalidates code, and that no step takes away."""

    at: Place
    about: str
    # The most that deleting it could save after the plan.
    invalidates: int
    # The call that would break without it. It is null if Julia could not tell.
    needed_for: str | None


class Outlook(Struct, frozen=True):
    """The totals of the plan, and what it leaves."""

    # The packages that the plan is for.
    mine: tuple[str, ...] = ()
    # How many method instances all the steps save.
    planned: int = 0
    # How many method instances no edit in `mine` can save.
    upstream: int = 0
    # The functions whose methods in `mine` are causes, and without which a call would break.
    needed: tuple[str, ...] = ()
    unstudied: tuple[str, ...] = ()
    # If `mine` has no step, the first step that another package could take.
    dependency: tuple[Step, ...] = ()
    # How many invalidated instances are of a method in `mine`, or were precompiled by `mine`.
    own_lost: int = 0
    # The first few methods of `mine` that have no step. Those that invalidate most come first.
    kept: tuple[KeptMethod, ...] = ()
    # How many of the definitions in `mine` there was no time to judge.
    unjudged: int = 0


class Family(Struct, frozen=True):
    """The groups whose causes one loop generates. `lost` counts each method instance once."""

    id: str
    lost: int
    title: str
    at: Place
    groups: tuple[str, ...]


class Workload(Struct, frozen=True):
    """What the workload spent on compiling invalidated code again."""

    code: str
    error: str | None
    recompiled: int
    # The time that went on the invalidated instances.
    seconds: float
    # This and the next field are Julia's own timers.
    julia_compile_seconds: float
    julia_recompile_seconds: float


class Summary(Struct, frozen=True):
    """The totals of a report."""

    lost: int
    causes: int
    groups: int
    unattributed: int
    # How many more instances the log names that had never been compiled.
    without_code: int
    exact: bool
    partial: bool
    # How many of the invalidated instances are recompiled when the load ends.
    healed: int = 0
    # How long Julia took to compile invalidated code again while the packages loaded.
    load_seconds: float = 0

    @property
    def left(self) -> int:
        """The number of method instances that are invalidated and not recompiled."""
        return self.lost - self.healed


class Time(Struct, frozen=True):
    """The seconds of one run in a fresh Julia. The six parts sum to `total`."""

    total: float
    julia: float
    load: float
    recompile: float
    first_compile: float
    own_compile: float
    run: float


class FirstCall(Struct, frozen=True):
    """A method that was compiled for the first time, with all that was compiled for it."""

    call: str
    seconds: float
    # Why it was not cached, if that shows.
    why: str | None
    at: Place | None = None
    # The user's line that led to the call.
    reached_from: Place | None = None
    # How many specializations of it were compiled.
    copies: int = 1
    differ_in: CopyKind | None = None
    # Some of the parts in which those specializations differ.
    examples: tuple[str, ...] = ()
    cure: CureKind | None = None
    # The seconds that its `cure` saves.
    saves: float = 0


class FirstCompile(Struct, frozen=True):
    """The first-time compiling that calls into one package set off."""

    package: str
    seconds: float
    # The calls that cost most.
    calls: tuple[FirstCall, ...]
    # How many further calls there are.
    more: int = 0


class Cure(Struct, frozen=True):
    """A change to a package, or to the project, that makes each start quicker."""

    kind: CureKind
    package: str
    at: Place | None
    finding: str
    advice: str
    # The seconds that it saves at each start.
    saves: float
    # The other lines that have to change with the one `at`.
    lines: tuple[Place, ...] = ()
    # Whether this is doing without a dependency that is in use, for little gain. Only the whole list has such a
    # change.
    is_minor: bool = False


class NextCommand(Struct, frozen=True):
    """The command to run next, and the most seconds that it can save at each start."""

    command: tuple[str, ...]
    seconds: float | None
    # Whether the script's own arguments go after a `--`. They are not kept, since they can hold secrets.
    needs_arguments: bool = False


class Breakdown(Struct, frozen=True):
    """The details behind the six parts of `time`."""

    script: str | None
    # Whether the load's time is that of the recording, and so too long.
    load_is_recorded: bool
    loads: tuple[Load, ...]
    first_compile: tuple[FirstCompile, ...]
    # Julia's reason for each package that had to precompile first.
    precompiled: dict[str, str]
    next: NextCommand | None
    cures: tuple[Cure, ...] = ()
    # How long the user has just waited for precompiling.
    precompile_seconds: float = 0


class Census(Struct, frozen=True):
    """The packages that an audit is against, and what they would invalidate."""

    packages: tuple[str, ...]
    versions: tuple[str, ...]
    digest: str
    # The `packages`, and then the standard libraries that they load.
    sources: tuple[str, ...]
    # For each cause, the positions of the sources that have such a method.
    triggers: tuple[tuple[int, ...], ...]
    # How many method instances each source would invalidate.
    exposure: dict[str, int]
    # How many method instances each audited package has precompiled.
    precompiled: dict[str, int]
    harm: OwnHarm | None
    # The `harm` of each package in the census, for comparison.
    peers: dict[str, int]


class Timed(Struct, frozen=True, kw_only=True):
    time: Time | None = None


class Brief(Timed, frozen=True):
    """The summary of a report, without its tables."""

    schema_version: int
    summary: Summary
    # After a filter, the summary of the whole recording.
    unfiltered: Summary | None
    warnings: tuple[str, ...]
    run: Run
    workload: Workload | None


class Report(Brief, frozen=True):
    """What a recording invalidated, and why."""

    groups: tuple[Group, ...]
    fixes: tuple[Fix, ...]
    flows: tuple[Flow, ...]
    packages: tuple[Package, ...]
    causes: tuple[Cause, ...]
    methods: tuple[Method, ...]
    instances: tuple[Instance, ...]
    graph: Graph = Graph()
    plan: tuple[Step, ...] = ()
    outlook: Outlook = Outlook()
    families: tuple[Family, ...] = ()
    # Why `ci` gives this report in place of a diff.
    not_compared: str | None = None
    breakdown: Breakdown | None = None
    census: Census | None = None
    # The lines at which methods call each other. Each `caller` and `callee` is a position in `methods`.
    call_lines: tuple[CallLines, ...] = ()
    # The source and the syntax of the lines at which a step can be.
    excerpts: tuple[Excerpt, ...] = ()
    dependencies: tuple[Dependent, ...] = ()

    def __repr__(self) -> str:
        """Show only the summary. The tables run to megabytes, which no terminal or notebook should be given."""
        return f"Report({self.summary!r}, with the fields {', '.join(self.__struct_fields__)})"
