"""Cut a report's tables down to the rows that its groups need."""

from collections.abc import Iterable

from msgspec.structs import replace

from snoopcollapse.analysis.model import Cuts, Edit, Graph, Group, Report, Site, Step
from snoopcollapse.analysis.patterns.of_report import of_causes
from snoopcollapse.analysis.trees import callers


class _Kept:
    """The rows that stay in one table, and their new positions."""

    def __init__(self, rows: Iterable[int]) -> None:
        self.at = {old: new for new, old in enumerate(sorted(set(rows)))}

    def __call__(self, rows: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.at[row] for row in rows if row in self.at)


class _Tables:
    def __init__(self, report: Report) -> None:
        self.report, graph = report, report.graph
        self.causes = _Kept(cause for group in report.groups for cause in group.causes + group.also_matching)
        self.instances = _Kept(callers.members(report, *report.groups))
        methods = (report.instances[index].method for index in self.instances.at)
        self.methods = _Kept(method for method in methods if method is not None)
        self.nodes = _Kept(at for at, node in enumerate(graph.pieces) if node.instance in self.instances.at)
        sets = {at for at, causes in enumerate(graph.cause_sets) if self.causes(causes)}
        self.calls = _Kept(
            at for at, call in enumerate(graph.calls) if call.piece in self.nodes.at and call.causes in sets
        )

    def site(self, site: Site, dependent: int | None = None) -> Site:
        """Renumber a site.

        Specializations share a site that names one of them, so it gets `dependent` if that one has gone.
        """
        return replace(site, dependent=self.instances.at.get(site.dependent, dependent or 0))

    def sites(self, sites: Iterable[Site]) -> tuple[Site, ...]:
        return tuple(self.site(site) for site in sites if site.dependent in self.instances.at)

    def group(self, group: Group) -> Group:
        return replace(
            group,
            causes=self.causes(group.causes),
            also_matching=self.causes(group.also_matching),
            edges=tuple(
                replace(edge, dependents=self.instances(edge.dependents), sites=self.sites(edge.sites))
                for edge in group.edges
            ),
            patterns=tuple(of_causes(self.report.causes[index] for index in group.causes)),
        )

    def edit(self, edit: Edit) -> Edit:
        return replace(edit, calls=self.sites(edit.calls))

    def step(self, step: Step) -> Step:
        links = (self.nodes(pair) for pair in step.cuts.links)
        cuts = Cuts(
            self.causes(step.cuts.deleted),
            self.causes(step.cuts.narrowed),
            self.calls(step.cuts.calls),
            tuple((pair[0], pair[1]) for pair in links if len(pair) == 2),
        )
        also = tuple(map(self.edit, step.also))
        return replace(
            step, calls=self.sites(step.calls), also=also, cuts=cuts, saved=self.instances(step.saved)
        )

    def graph(self) -> Graph:
        graph, instances, nodes = self.report.graph, self.instances.at, self.nodes
        calls = [graph.calls[at] for at in self.calls.at]
        links = [link for link in graph.links if link.caller in instances and link.callee in instances]
        users = {site: graph.pieces[call.piece].instance for call in calls for site in call.sites}
        users |= {site: link.caller for link in links for site in link.sites}
        sites, sets = _Kept(users), _Kept(call.causes for call in calls)
        return Graph(
            False,
            tuple(
                replace(
                    p,
                    instance=instances[p.instance],
                    callers=nodes(p.callers),
                    unchecked=nodes(p.unchecked),
                    compiled_for=nodes(p.compiled_for),
                )
                for p in map(graph.pieces.__getitem__, nodes.at)
            ),
            tuple(
                replace(
                    call,
                    piece=nodes.at[call.piece],
                    causes=sets.at[call.causes],
                    vacuous=self.causes(call.vacuous),
                    sites=sites(call.sites),
                )
                for call in calls
            ),
            tuple(self.causes(graph.cause_sets[at]) for at in sets.at),
            tuple(
                replace(
                    link,
                    caller=instances[link.caller],
                    callee=instances[link.callee],
                    sites=sites(link.sites),
                )
                for link in links
            ),
            tuple(self.site(graph.sites[at], instances[users[at]]) for at in sites.at),
        )


def own_rows(report: Report) -> Report:
    """Return the report with only the rows that its groups need, and with each group's patterns.

    The positions in its tables are counted anew, and its graph is no longer whole.
    """
    tables = _Tables(report)
    methods, census = tables.methods.at, report.census
    return replace(
        report,
        groups=tuple(map(tables.group, report.groups)),
        fixes=tuple(replace(fix, site=fix.site and tables.site(fix.site)) for fix in report.fixes),
        causes=tuple(report.causes[index] for index in tables.causes.at),
        methods=tuple(report.methods[index] for index in methods),
        instances=tuple(
            replace(
                each,
                method=None if each.method is None else methods[each.method],
                callers=tables.instances(each.callers),
            )
            for each in map(report.instances.__getitem__, tables.instances.at)
        ),
        graph=tables.graph(),
        plan=tuple(map(tables.step, report.plan)),
        outlook=replace(report.outlook, dependency=tuple(map(tables.step, report.outlook.dependency))),
        census=census
        and replace(census, triggers=tuple(census.triggers[index] for index in tables.causes.at)),
        excerpts=(),
        call_lines=tuple(
            replace(row, caller=methods[row.caller], callee=methods[row.callee])
            for row in report.call_lines
            if row.caller in methods and row.callee in methods
        ),
    )
