"""Narrowing a report: filters, one group, and the chain to one function."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from snoopcollapse.analysis.model import UNATTRIBUTED, BrokenCall, Cause, Edge, Group, Method, Report
from snoopcollapse.analysis.names import called_function, function_label
from snoopcollapse.analysis.report.build import with_totals
from snoopcollapse.analysis.report.families import members
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.errors import InputError
from snoopcollapse.text import near, plural, shell_words


def subset(report: Report, groups: Iterable[Group], reach: Reach | None = None) -> Report:
    """A report of some groups, which keep their numbers. The summary counts only them.

    The steps that save some of their code stay, in the plan's order and with the plan's savings.
    """
    chosen = tuple(groups)
    ids = {group.id for group in chosen}
    plan = tuple(step for step in report.plan if not ids.isdisjoint(step.groups))
    families = tuple(family for family in report.families if ids > set(family.groups))
    summary = replace(
        report.summary,
        lost=callers.lost_in(report, chosen),
        causes=len({cause for group in chosen for cause in group.causes}),
        groups=len(chosen),
        healed=sum(
            report.instances[index].healed_by is not None for index in callers.members(report, *chosen)
        ),
        unattributed=report.summary.unattributed if any(group.id == UNATTRIBUTED for group in chosen) else 0,
    )
    return with_totals(
        replace(
            report,
            groups=chosen,
            plan=plan,
            families=families,
            summary=summary,
            unfiltered=report.unfiltered or report.summary,
        ),
        reach or Reach.of(report),
    )


def lost_to_others(report: Report, package: str) -> int:
    """How many invalidated instances no cause in `package` reaches."""
    own = (g for g in report.groups if any(report.causes[cause].package == package for cause in g.causes))
    return report.summary.lost - callers.lost_in(report, own)


def matching(
    report: Report,
    package: str | None = None,
    module: str | None = None,
    function: str | None = None,
    min_lost: int = 0,
) -> Report:
    """The groups of at least `min_lost` in which a cause or a invalidated method fits all the names given."""
    if package is None and module is None and function is None:
        return subset(report, (g for g in report.groups if g.lost >= min_lost)) if min_lost > 0 else report
    package = package and package.removesuffix(".jl")
    known = [entry.name for entry in report.packages]
    if package is not None and package not in known:
        raise InputError(
            f"No package {package} was loaded in this recording.", near(package, known) + "Check the name."
        )

    def fits(item: Cause | Method, compiled_by: str | None = None) -> bool:
        return (
            package in (None, item.package, compiled_by)
            and (module is None or f"{item.module}.".startswith(f"{module}."))
            and (function is None or _is_named(item, function))
        )

    causes = {index for index, cause in enumerate(report.causes) if fits(cause)}
    instances = {
        index
        for index, instance in enumerate(report.instances)
        if instance.method is not None and fits(report.methods[instance.method], instance.compiled_by)
    }
    reach = Reach.of(report)
    blocks = {block for block, held in enumerate(reach.members) if not instances.isdisjoint(held)}
    groups = [
        group
        for group in report.groups
        if group.lost >= min_lost
        and not (causes.isdisjoint(group.causes) and blocks.isdisjoint(reach.blocks(dependents([group]))))
    ]
    narrowed = subset(report, groups, reach)
    if package is None:
        return narrowed
    return replace(narrowed, fixes=tuple(sorted(narrowed.fixes, key=lambda fix: fix.at.package != package)))


def _is_named(item: Cause | Method, name: str) -> bool:
    label = function_label(item.name)
    return name in (item.name, label, f"{item.module}.{label}", f"{item.package}.{label}")


def find_family(report: Report, key: str) -> list[Group] | None:
    return next((members(report, family) for family in report.families if family.id == key.lower()), None)


def find_group(report: Report, key: str) -> Group:
    """A group by its number, its id, or the start of its id."""
    named = [group for group in report.groups if key == group.id or key.lstrip("#") == str(group.rank)]
    found = named or [group for group in report.groups if len(key) >= 4 and group.id.startswith(key)]
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"There is no group {key}: the report has {plural(len(report.groups), 'group')}.",
        "Give a number or an id from `snoopcollapse report FILE --all`.",
    )


@dataclass(frozen=True)
class Chain:
    """The shortest way from a group's edge to a function: a direct dependent, then its callers."""

    group: Group
    edge: Edge
    instances: list[int]
    specializations: int


def why(report: Report, name: str) -> list[Chain]:
    """One chain for each group that reaches the function `name`, the shortest first."""
    import networkx as nx

    methods = {index for index, method in enumerate(report.methods) if _is_named(method, name)}
    targets = {
        index
        for index, instance in enumerate(report.instances)
        if (
            called_function(instance.signature) == name
            if instance.method is None
            else instance.method in methods
        )
    }
    if not targets:
        known = sorted({function_label(method.name) for method in report.methods})
        is_cause = any(_is_named(cause, name) for cause in report.causes)
        raise InputError(
            f"No function {name} was invalidated in this recording.",
            f"It is a cause: see `snoopcollapse report FILE --function {shell_words([name])}`."
            if is_cause
            else near(name.rpartition(".")[2], known)
            + "`snoopcollapse report FILE --by victim` lists what was.",
        )
    callees: nx.DiGraph[int] = nx.DiGraph()
    callees.add_edges_from((-1, target) for target in sorted(targets))
    callees.add_edges_from((c, index) for index, item in enumerate(report.instances) for c in item.callers)
    toward = dict(nx.bfs_predecessors(callees, -1))
    nearness = {instance: order for order, instance in enumerate(toward)}
    chains, reach = [], Reach.of(report)
    hits = [len(targets.intersection(held)) for held in reach.members]
    for group in report.groups:
        starts = [
            (nearness[d], position, d)
            for position, e in enumerate(group.edges)
            for d in e.dependents
            if d in toward
        ]
        if starts:
            _, position, step = min(starts)
            path = [step]
            while (step := toward[step]) != -1:
                path.append(step)
            chains.append(
                Chain(
                    group,
                    group.edges[position],
                    path,
                    sum(hits[block] for block in reach.blocks(dependents([group]))),
                )
            )
    return sorted(chains, key=lambda chain: (len(chain.instances), chain.group.rank))


def causes_named(report: Report, wanted: Iterable[Cause | str]) -> set[int]:
    """The rows of causes, each given as itself, by its signature, or by its function's name."""
    rows = {cause: index for index, cause in enumerate(report.causes)}
    found: set[int] = set()
    for item in wanted:
        if isinstance(item, str):
            named = {i for cause, i in rows.items() if item == cause.signature or _is_named(cause, item)}
        else:
            named = {rows[item]} if isinstance(item, Cause) and item in rows else set()
        if not named:
            raise InputError(
                f"{str(item)[:200]} is not a cause in this recording.",
                "Give items of `group.causes` or `report.data.causes`, their signatures, or a function's name.",
            )
        found |= named
    return found


def calls_named(report: Report, wanted: Iterable[Edge | BrokenCall | str]) -> set[int]:
    """The rows of broken calls: given as themselves, as a group's edge, or by their text, whoever makes them."""
    found: set[int] = set()
    for item in wanted:
        dependents = set(item.dependents) if isinstance(item, Edge) else set()
        named = {
            index
            for index, call in enumerate(report.graph.calls)
            if item in (call, call.call)
            or (
                isinstance(item, Edge)
                and call.call == item.call
                and report.graph.pieces[call.piece].instance in dependents
            )
        }
        if not named:
            raise InputError(
                f"{str(item)[:200]} is not an invalidated call in this recording.",
                "Give items of `group.edges` or `report.data.graph.calls`, or their `call` texts.",
            )
        found |= named
    return found
