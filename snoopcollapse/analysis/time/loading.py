"""Find the changes that mend a slow load: fewer dependencies, extensions, and caches that work."""

from collections.abc import Iterator, Mapping

from snoopcollapse.analysis.graph.dependencies import loaded_by
from snoopcollapse.analysis.model import Cure, CureKind
from snoopcollapse.analysis.names import source_place
from snoopcollapse.capture.schema import DependencyUse, LoadedPackage, LoadTimes
from snoopcollapse.text import listing, plural

# Julia takes about this long to find and check the cache of a package, which its line of `@time_imports` leaves
# out.
_MOST_TO_CHECK = 0.01
# Doing without a dependency that is in use must save this many seconds. It must save a larger share of the wait
# if this many lines use it.
_NOTICEABLE, _MANY_LINES = 0.1, 10


def unlisted_seconds(times: LoadTimes) -> float:
    """Return the seconds of the load that `@time_imports` has no line for."""
    return max(times.load - sum(load.seconds for load in times.loads), 0)


class _Loads:
    def __init__(self, times: LoadTimes) -> None:
        self.times = times
        self.packages = {package.name: package for package in times.packages}
        self.listed = {load.package: load for load in times.loads}
        self.uncached = [package for package in times.packages if not package.is_cached]
        rest = max(unlisted_seconds(times) - sum(times.callbacks.values()), 0)
        self._check = min(rest / max(len(self.packages), 1), _MOST_TO_CHECK)
        self.uncached_seconds = rest - self._check * (len(self.packages) - len(self.uncached))
        self._all = loaded_by(self.packages, times.roots)

    def dropped_with(self, package: str, dependency: str) -> dict[str, float]:
        """Return the packages that would not load without this dependency, with their seconds.

        The slowest comes first.
        """
        gone = self._all - loaded_by(self.packages, self.times.roots, (package, dependency))
        seconds = {name: self.listed[name].seconds + self._check for name in gone & self.listed.keys()}
        return dict(sorted(seconds.items(), key=lambda pair: (-pair[1], pair[0])))

    def init_seconds(self, package: str) -> float:
        return (self.listed[package].init_seconds or 0) if package in self.listed else 0


def _of_dependency(package: str, use: DependencyUse, gone: Mapping[str, float], wait: float) -> Cure:
    name, lines = use.dependency, tuple(map(source_place, use.lines))
    others = [other for other in gone if other != name]
    finding = f"Only {package} loads {name}" + (f", and with it {listing(others)}. " if others else ". ")
    kind: CureKind = "extension" if use.count and use.methods == use.count else "dependency"
    if kind == "extension":
        finding += (
            "This method is its only use." if use.count == 1 else f"Its only uses are {use.count} methods."
        )
        advice = (
            f"Make {name} a weak dependency, and move {'it' if use.count == 1 else 'them'} to an extension."
        )
    elif use.methods > use.count / 2:
        rest = plural(use.count - use.methods, "other line")
        finding += (
            f"It is used by {plural(use.methods, 'method')} that an extension could hold, and at {rest}."
        )
        advice = (
            f"Do without {name} at the other lines, which come first here, and make it a weak dependency."
        )
    elif use.count:
        finding += f"It is used at {plural(use.count, 'line')}."
        advice = (
            f"To save this, {package} would have to do without {name}, or leave that code to an extension."
        )
    else:
        finding += "No line names it."
        advice = f"Drop {name}, unless it is loaded for the methods that it adds."
    saves, obstacles = sum(gone.values()), use.count - use.methods
    is_minor = obstacles > 0 and saves < max(_NOTICEABLE, wait * (0.25 if obstacles >= _MANY_LINES else 0.05))
    return Cure(kind, package, next(iter(lines), None), finding, advice, saves, lines[1:], is_minor)


def _of_require(loads: _Loads, package: LoadedPackage) -> Cure:
    """Advise replacing `@require` with an extension.

    A block runs in `__init__` if the package that it waits for is there by then, and otherwise once that has
    loaded.
    """
    blocks = sorted(package.requires, key=lambda block: block[0] not in loads.packages)
    lines, triggers = [source_place(line) for _, line in blocks], [trigger for trigger, _ in blocks]
    saves = loads.init_seconds(package.name) + sum(loads.times.callbacks.get(name, 0) for name in {*triggers})
    for use in package.uses:
        if use.count and {*use.lines} <= {line for _, line in blocks}:
            saves += sum(loads.dropped_with(package.name, use.dependency).values())
    finding = f"The @require for {triggers[0]} is evaluated and compiled at each load."
    advice = "Make it a package extension, which Julia precompiles."
    advice += " Do so with every such block, and drop Requires." if blocks[1:] else ""
    return Cure("require", package.name, lines[0], finding, advice, saves, tuple(lines[1:]))


def _of_init(loads: _Loads, package: LoadedPackage) -> Cure:
    name, seconds, compiling = (
        package.name,
        loads.init_seconds(package.name),
        loads.listed[package.name].compile_seconds,
    )
    init = [source_place(package.init, "__init__")] if package.init else []
    called = [source_place(line) for line in package.compiled if line != package.init]
    if compiling <= seconds / 2:
        finding, lines = f"The __init__ of {name} runs this long at each load.", init
        advice = "Do that work at the top level, where it is cached, or else at the first use."
    elif loads.listed[name].recompile_seconds > compiling / 2:
        finding, lines = (
            f"The __init__ of {name} calls code that was precompiled, and has been invalidated.",
            init,
        )
        advice = "Precompiling more will not help. The plan has the edits that keep that code valid."
    elif called and package.compiled[0] != package.init:
        finding, lines = (
            f"The __init__ of {name} calls this method, and it is compiled at each load.",
            called + init,
        )
        advice = "Precompile it for the types that it gets, or do that work at the first use."
    else:
        finding, lines = f"The __init__ of {name} compiles code at each load.", init + called
        advice = "Precompile the calls that it dispatches at run time, or do that work at the first use."
    saves = min(compiling, seconds) if compiling > seconds / 2 else seconds
    return Cure("init", name, next(iter(lines), None), finding, advice, saves, tuple(lines[1:]))


def _of_uncached(loads: _Loads) -> Iterator[Cure]:
    """Advise on the packages that are never cached.

    Their dependents cannot be cached either, and get no advice of their own.
    """
    names = [package.name for package in loads.uncached]
    roots = [package for package in loads.uncached if not {*package.needs} & {*names}]
    for package in roots:
        finding, advice = (
            f"{package.name} is never cached",
            "Julia precompiles it at each load: `snoopcollapse precompile` says why.",
        )
        if package.overwrites:
            finding += f", since this line overwrites {package.overwrites[0]} of {package.overwrites[1]}"
            advice = "Delete that method, or give it a type of this package's own."
        elif package.uncached_at:
            finding += ", since this line says not to precompile it"
            advice = "Delete the line, and move what must happen at each load into __init__."
        followers = [name for name in names if name not in {root.name for root in roots}]
        finding += f". Nor is {listing(followers)}, then." if followers and len(roots) == 1 else "."
        at = source_place(package.uncached_at) if package.uncached_at else None
        yield Cure("never_cached", package.name, at, finding, advice, loads.uncached_seconds / len(roots))


def of_caching(times: LoadTimes, first_compile: Mapping[str, float], has_caches: bool) -> Iterator[Cure]:
    """Advise on the caches that are missing, or that have less than they should.

    `has_caches` is false if Julia's flags say to use none.
    """
    if has_caches:
        yield from _of_uncached(_Loads(times))
    for package in times.packages:
        name, switch = package.name, package.switched_off_by
        if switch:
            is_own = switch == "precompile_workload"
            whose = f"the workload of {name}" if is_own else "every workload"
            finding = f"A preference switches off {whose}, so that code is compiled at each start."
            advice = (
                f"Delete `{switch} = false` under [{name}] in LocalPreferences.toml, or where else it is set."
            )
            saves = first_compile.get(name, 0) if is_own else sum(first_compile.values())
            yield Cure("workload_off", name, None, finding, advice, saves)
        if package.wanted:
            loaded = f"{name} {package.version or ''}".strip()
            finding = (
                f"{loaded} was already loaded when the project changed to one with {package.wanted}. "
                "What depends on it gets that one, and precompiles again for it."
            )
            advice = "Activate the project before you load any package, as `julia --project` does."
            yield Cure("clash", name, None, finding, advice, 0)


def of_loading(times: LoadTimes, wait: float) -> Iterator[Cure]:
    """Advise on what takes long while the packages load. `wait` is the seconds of the whole run."""
    loads = _Loads(times)
    for package in times.packages:
        if package.requires:
            yield _of_require(loads, package)
        elif loads.init_seconds(package.name):
            yield _of_init(loads, package)
        required = {line for _, line in package.requires}
        for use in package.uses:
            is_for_require = bool(use.count) and {*use.lines} <= required
            if not is_for_require and (gone := loads.dropped_with(package.name, use.dependency)):
                yield _of_dependency(package.name, use, gone, wait)
