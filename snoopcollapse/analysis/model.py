"""The report: plain, immutable and flat. It is the JSON output, and its JSON Schema, as it stands.

Numbers in `causes`, `also_matching`, `dependents`, `callers` and `method` are positions in the
report's tables.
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
    """If it was `studied`, all the calls at which it could act were searched for. A `developed` one is not Pkg's copy.

    Its `folder` is given from the one in which the recording was made.
    """

    name: str
    kind: PackageKind
    version: str | None
    uuid: str | None = None
    studied: bool | None = None
    developed: bool = False
    folder: str | None = None


class Method(Struct, frozen=True, gc=False):
    """It is `building` if its package calls it only while precompiling."""

    name: str
    module: str
    package: str
    file: str
    line: int
    signature: str
    building: bool = False
    # The names of the arguments. One is empty if the author gave it none, and an older capture has none at all.
    arguments: tuple[str, ...] = ()


class Standing(Struct, frozen=True, gc=False):
    """What a cause is good for, and the method that would take its calls.

    The `verdict` is on deleting it, and null if Julia was not asked. A `proven` one holds for any argument, and any
    other `same` for so many `calls`.
    """

    use: Use
    detail: str
    fallback: Method | None
    verdict: Verdict | None = None
    evidence: str = ""
    proven: bool = False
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
    """A method inserted, overwritten or deleted, or a binding changed (which has no file).

    A binding with no name stands for all the names that were looked up in its module, and are undefined there.

    Any one of `owners`, which are packages and their types and functions, would make `piracy` none if it were its own.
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
    owners: tuple[str, ...] = ()
    name_source: NameSource | None = None
    arguments: tuple[str, ...] = ()


class Instance(Struct, frozen=True, gc=False):
    """A method instance. `lost` is 1, or 0 for a link that had never been compiled, or more for unnamed callers.

    It is recompiled when the load ends if it was `healed_by` a package whose image has a new copy.
    """

    method: int | None
    signature: str
    lost: int
    compiled_by: str | None
    callers: tuple[int, ...]
    recompile_seconds: float | None
    healed_by: str | None = None
    # The positions of the arguments whose types are abstract. The function itself is at 0.
    abstract: tuple[int, ...] = ()
    # How long Julia took to compile it again while the packages loaded. Julia keeps that from 1.12 on.
    load_seconds: float = 0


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
    # Whether `at` is where the field or the global is declared, and not where it is read.
    is_declaration: bool = False


class Site(Struct, frozen=True):
    """A line that makes the broken call. `reason` stays within its method, and `origin` is where the value begins.

    `call` is what the line calls, as inferred, and `methods` how many methods that met.
    """

    dependent: int
    at: Place
    argument: int | None
    inferred: str | None
    reason: Reason | None
    origin: Reason | None
    call: str | None = None
    methods: int | None = None
    narrowed: Narrowed | None = None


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


class GeneratedMethods(Struct, frozen=True):
    """Many methods generated from few source lines; `file` and `line` are the busiest one's."""

    package: str
    methods: int
    lines: int
    file: str
    line: int


class Hole(Struct, frozen=True):
    """Places in a pattern that vary together. Each item of `values` has a text for each of the `names`."""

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
    """Edges with exactly the same causes. `recompile_seconds` is null without a workload.

    It is `on_purpose` if most of the invalidated code is recompiled, and the package of its causes either
    compiled that itself or offers nothing else.
    """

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
    recompile_seconds: float | None
    healed: int = 0
    on_purpose: bool = False
    # The signatures of `causes`. Only the JSON of `show` and of `--top` has them.
    patterns: tuple[Pattern, ...] = ()
    # Its share of the time that Julia took to compile invalidated code again while the packages loaded.
    load_seconds: float = 0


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
    """How much of the code that `victim` owns or compiled was invalidated to causes in `cause`."""

    cause: str
    victim: str
    lost: int


class Piece(Struct, frozen=True, gc=False):
    """One piece of an instance's code. If it is not `lost`, it only carries a loss on to its `callers`.

    No call at run time ends in an `abstract` one: it was compiled only for its callers. `world` is its last
    valid one, or the one in which it was loaded. Its `unchecked` callers go down with it only if it is
    valid when it loads and is dropped later: Julia does not follow their calls when it verifies them.
    """

    instance: int
    lost: bool
    fate: Fate
    compile_seconds: float | None
    callers: tuple[int, ...]
    abstract: bool = False
    world: int = 0
    unchecked: tuple[int, ...] = ()
    # If nothing calls it, the pieces for whose calls Julia compiled it before it gave up on them.
    compiled_for: tuple[int, ...] = ()


class BrokenCall(Struct, frozen=True, gc=False):
    """A call that a piece makes. It stays broken while any cause in `cause_sets[causes]` remains.

    The `vacuous` ones among them would not match it if they were narrowed, as those do that meet it only at `()`.
    """

    piece: int
    call: str
    causes: int
    vacuous: tuple[int, ...] = ()
    sites: tuple[int, ...] = ()


class Link(Struct, frozen=True, gc=False):
    """The lines at which one instance calls another."""

    caller: int
    callee: int
    sites: tuple[int, ...]


class Graph(Struct, frozen=True):
    """Every path to every loss if it is `whole`. If not, savings that are computed from it are upper bounds."""

    whole: bool = False
    pieces: tuple[Piece, ...] = ()
    calls: tuple[BrokenCall, ...] = ()
    cause_sets: tuple[tuple[int, ...], ...] = ()
    links: tuple[Link, ...] = ()
    sites: tuple[Site, ...] = ()


class Judged(Struct, frozen=True, kw_only=True):
    """Whether the program does the same after an edit. `evidence` says what was checked, or what to compare.

    A `same` is `proved` for any argument, and for speed, or else holds for the `compared_calls`: 0 if they were not counted.
    """

    verdict: Verdict = "unknown"
    evidence: str = ""
    proved: bool = False
    compared_calls: int = 0
    # How many poorly inferred calls Julia inferred again with the edit in place, and found no longer invalidated.
    checked_calls: int = 0


class ChangedLines(Struct, frozen=True):
    """Some lines of source as they are, and as they should be. `after` is empty for a deletion."""

    before: tuple[str, ...]
    after: tuple[str, ...]


class Edit(Judged, frozen=True):
    """A change at one place. `about` says what is there.

    It is to the code that was invalidated, and then cuts `calls`; or to a cause; or to a package's dependencies.
    """

    at: Place
    side: Literal["victim", "cause", "dependency"]
    remedy: str
    advice: str
    about: str
    calls: tuple[Site, ...]
    # It is null where the edit is not known to the letter.
    change: ChangedLines | None = None


class Cuts(Struct, frozen=True):
    """What a step takes out of the graph: causes, their vacuous part, broken calls, and (caller, callee) pieces."""

    deleted: tuple[int, ...]
    narrowed: tuple[int, ...]
    calls: tuple[int, ...]
    links: tuple[tuple[int, int], ...]


class Step(Edit, frozen=True, kw_only=True):
    """An edit, with those that it helps only together with, and what that adds to the steps before it.

    `saves` is an upper bound unless `exact`. `seconds` is what the workload gets back, and
    `compile_seconds` what the saved code once took to compile. Users do not run `unused` of it.
    With `or_more`, the edit may also stop Julia from compiling invalidated code that nothing calls.
    `saves_alone` is what it saves with no step before it. The verdict is that of its most doubtful edit.
    In an audit, `triggers` are the packages that would invalidate what it saves, the worst first.
    `saved` has the positions of the instances that it saves.
    """

    saves: int
    exact: bool
    or_more: bool
    seconds: float | None
    compile_seconds: float | None
    unused: int
    why_unused: Literal["precompiling", "compiler"] | None
    also: tuple[Edit, ...]
    groups: tuple[str, ...]
    cuts: Cuts
    saves_alone: int = 0
    triggers: tuple[str, ...] = ()
    saved: tuple[int, ...] = ()
    # Its place in the whole plan, from 1, which a filter leaves as it is.
    number: int = 0
    # What loading the packages gets back.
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
    """Whose plan it is, what it saves in all, and how much no edit in `mine` can save.

    `needed` names the functions whose methods in `mine` are causes, and without which a call would break.
    Where `mine` has no step, `dependency` has the first that another package could take.
    `own_lost` of the invalidated instances are of a method in `mine`, or were precompiled by it.
    """

    mine: tuple[str, ...] = ()
    planned: int = 0
    upstream: int = 0
    needed: tuple[str, ...] = ()
    unstudied: tuple[str, ...] = ()
    dependency: tuple[Step, ...] = ()
    own_lost: int = 0
    # The first few, those that invalidate most first.
    kept: tuple[KeptMethod, ...] = ()
    # How many of the definitions in `mine` there was no time to judge.
    unjudged: int = 0


class Family(Struct, frozen=True):
    """Groups whose causes one loop generates. `lost` counts each instance once."""

    id: str
    lost: int
    title: str
    at: Place
    groups: tuple[str, ...]


class Workload(Struct, frozen=True):
    """`seconds` is the invalidated instances' share; the two after it are Julia's own timers."""

    code: str
    error: str | None
    recompiled: int
    seconds: float
    julia_compile_seconds: float
    julia_recompile_seconds: float


class Summary(Struct, frozen=True):
    """`without_code` counts the further instances that the log names but that had never been compiled.

    `healed` of the invalidated ones are recompiled when the load ends.
    """

    lost: int
    causes: int
    groups: int
    unattributed: int
    without_code: int
    exact: bool
    partial: bool
    healed: int = 0
    # How long Julia took to compile invalidated code again while the packages loaded.
    load_seconds: float = 0

    @property
    def left(self) -> int:
        """What is invalidated and not recompiled."""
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
    """A method, with all that was compiled for its `copies`, and `why` it was not cached if that shows.

    `examples` are the parts in which the copies differ. It was `reached_from` a line of the user's. Its `cure` `saves` so much.
    """

    call: str
    seconds: float
    why: str | None
    at: Place | None = None
    reached_from: Place | None = None
    copies: int = 1
    differ_in: CopyKind | None = None
    examples: tuple[str, ...] = ()
    cure: CureKind | None = None
    saves: float = 0


class FirstCompile(Struct, frozen=True):
    """The first-time compiling that calls into one package set off. `calls` has the costliest, and there are so many `more`."""

    package: str
    seconds: float
    calls: tuple[FirstCall, ...]
    more: int = 0


class Cure(Struct, frozen=True):
    """A change to a package, or to the project, that `saves` so many seconds at each start. `lines` are the others to change."""

    kind: CureKind
    package: str
    at: Place | None
    finding: str
    advice: str
    saves: float
    lines: tuple[Place, ...] = ()
    # Doing without a dependency that is in use, for little gain. Only the whole list has it.
    is_minor: bool = False


class NextCommand(Struct, frozen=True):
    """What to run next, and the most that it can save at each start.

    If it `needs_arguments`, the script's own go after a `--`. They are not kept, since they can hold secrets.
    """

    command: tuple[str, ...]
    seconds: float | None
    needs_arguments: bool = False


class Breakdown(Struct, frozen=True):
    """The parts of `time`, opened up. `precompiled` has Julia's reason for each package that had to precompile first.

    If `load_is_recorded`, the load's time is that of the recording, and so too long.
    """

    script: str | None
    load_is_recorded: bool
    loads: tuple[Load, ...]
    first_compile: tuple[FirstCompile, ...]
    precompiled: dict[str, str]
    next: NextCommand | None
    cures: tuple[Cure, ...] = ()
    # How long the user has just waited for precompiling.
    precompile_seconds: float = 0


class Census(Struct, frozen=True):
    """What an audit is against. `sources` are its `packages`, and then the standard libraries that they load.

    `triggers` has, for each cause, the positions of the sources that have such a method, and `exposure` how much
    each would invalidate. `precompiled` counts the audited packages' method instances, and `peers` is the census's `harm`.
    """

    packages: tuple[str, ...]
    versions: tuple[str, ...]
    digest: str
    sources: tuple[str, ...]
    triggers: tuple[tuple[int, ...], ...]
    exposure: dict[str, int]
    precompiled: dict[str, int]
    harm: OwnHarm | None
    peers: dict[str, int]


class Timed(Struct, frozen=True, kw_only=True):
    time: Time | None = None


class Brief(Timed, frozen=True):
    """The summary-only form of a report. `unfiltered` is the whole run's summary, after a filter."""

    schema_version: int
    summary: Summary
    unfiltered: Summary | None
    warnings: tuple[str, ...]
    run: Run
    workload: Workload | None


class Report(Brief, frozen=True):
    """What a recording invalidated, and why. `not_compared` says why `ci` gives this in place of a diff."""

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
    not_compared: str | None = None
    breakdown: Breakdown | None = None
    census: Census | None = None
    # Its `caller` and `callee` are positions in `methods`.
    call_lines: tuple[CallLines, ...] = ()
    # The source and the syntax of the lines at which a step can be.
    excerpts: tuple[Excerpt, ...] = ()
    dependencies: tuple[Dependent, ...] = ()

    def __repr__(self) -> str:
        """The tables run to megabytes, which no terminal or notebook should be given."""
        return f"Report({self.summary!r}, with the fields {', '.join(self.__struct_fields__)})"
