"""Find the edits that some packages could make to their dependencies: to do without one, or to import one first."""

from collections.abc import Collection, Iterator

from snoopcollapse.analysis.graph.dependencies import loaded_by
from snoopcollapse.analysis.graph.simulation import Cut, Simulation
from snoopcollapse.analysis.model import ChangedLines, Edit, Report
from snoopcollapse.analysis.names import source_place
from snoopcollapse.analysis.plan.options import PossibleEdit
from snoopcollapse.capture.schema import DependencyUse, Dependent
from snoopcollapse.text import listing, plural

# A dependency is barely used if a package uses at most this many of its names, on at most this many lines.
_FEW_NAMES, _FEW_LINES = 5, 20


def dependency_options(simulation: Simulation, mine: Collection[str]) -> Iterator[PossibleEdit]:
    report = simulation.report
    packages = {package.name: package for package in report.dependencies}
    needed = {need for package in packages.values() if not package.is_extension for need in package.needs}
    # The user loaded those that were named, and those that no other package needs.
    asked = {*report.run.packages, *report.run.preload, *report.run.named}
    roots = {
        name for name, each in packages.items() if name in asked or not (name in needed or each.is_extension)
    }
    everything = loaded_by(packages, roots)
    libraries = roots.intersection(package.name for package in report.packages if package.kind == "stdlib")
    for package in (packages[name] for name in sorted(packages.keys() & {*mine})):
        for use in filter(_is_barely_used, package.uses):
            gone = everything - loaded_by(packages, roots, (package.name, use.dependency))
            yield from _do_without(simulation, package, use, gone)
        own = loaded_by(packages, [package.name])
        for library in sorted(libraries - own):
            yield from _import_first(simulation, package, library, loaded_by(packages, [library]) - own, own)


def _is_barely_used(use: DependencyUse) -> bool:
    return len(use.names) <= _FEW_NAMES and use.count <= _FEW_LINES


def _causes_in(report: Report, names: Collection[str]) -> frozenset[int]:
    """Return the causes that these packages or extensions define."""
    return frozenset(n for n, cause in enumerate(report.causes) if cause.module.partition(".")[0] in names)


def _do_without(
    simulation: Simulation, package: Dependent, use: DependencyUse, gone: set[str]
) -> Iterator[PossibleEdit]:
    report, name = simulation.report, use.dependency
    if use.imported_at is None or not (causes := _causes_in(report, gone)):
        return
    # The code of the packages that are gone is not there to be invalidated.
    nodes = (
        n for n, node in enumerate(simulation.nodes) if report.instances[node.instance].compiled_by in gone
    )
    cut = Cut(frozenset(backedge for node in nodes for backedge in simulation.down[node]), causes)
    others = sorted({report.causes[cause].package for cause in causes} - {name, package.name})
    about = f"Only {package.name} loads {name}" + (f", and with it {listing(others)}" if others else "")
    places = sorted((line.file.rpartition("/")[2], line.line) for line in use.lines)
    lines = listing([f"{file}:{line}" for file, line in places], 4)
    if not use.count:
        advice, check = (
            f"No line uses {name}: drop it from the dependencies.",
            "nothing relies on the methods that it adds",
        )
    elif use.methods == use.count:
        advice = (
            f"{name} is used only by {plural(use.count, 'method')}, at {lines}: "
            "make it a weak dependency, and move those to an extension."
        )
        check = f"your users load {name} themselves where they need those methods"
    else:
        advice = (
            f"Of {name}, this package uses only {listing(use.names, _FEW_NAMES) or 'the module'}, at {lines}: "
            + (
                "move that code to an extension."
                if use.methods
                else "write your own, and drop the dependency."
            )
        )
        check = f"your own code does what that of {name} did"
    at = source_place(use.imported_at, package.name)
    yield PossibleEdit(
        Edit(at, "dependency", "drop_dependency", advice, about, (), evidence=f"Check that {check}."), cut
    )


def _import_first(
    simulation: Simulation, package: Dependent, library: str, brought: set[str], own: set[str]
) -> Iterator[PossibleEdit]:
    """Yield the edit of importing a standard library first, if it would keep the package's precompiled code valid.

    A package that imports a library is precompiled with that library's methods in place.
    """
    report = simulation.report
    if package.module_at is None or not (causes := _causes_in(report, brought)):
        return

    # The methods of the package and of its dependencies are in place when it is precompiled, with or without the library.
    present = _causes_in(report, own)
    by_own_methods = simulation.try_cut(Cut(deleted=present)).freed
    spared = simulation.try_cut(Cut(deleted=causes | present)).freed
    by_library = {simulation.nodes[n].instance for n in spared - by_own_methods}
    # Where the package's own methods invalidate some of Julia's code, its image has the copy that the library invalidates.
    copied = {simulation.nodes[n].instance for n in by_own_methods}
    instances = {i for i in by_library if i in copied or report.instances[i].compiled_by == package.name}
    if not (saved := [n for n in spared if simulation.nodes[n].instance in instances]):
        return
    at = source_place(package.module_at, package.name)
    edit = Edit(
        at,
        "dependency",
        "import_first",
        f"Add {library} to [deps], and import it at the top, so that this package is precompiled with its methods in place.",
        f"Loading {library} invalidates code that {package.name} has precompiled",
        (),
        ChangedLines((at.source or "",), (at.source or "", f"import {library}")),
        evidence=f"{library} then loads wherever {package.name} does. Check that your users can spare that time.",
    )
    yield PossibleEdit(edit, Cut(frozenset(backedge for node in saved for backedge in simulation.down[node])))
