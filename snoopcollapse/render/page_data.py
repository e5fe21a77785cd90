"""The tables from which the HTML page's scripts build the elements that are open."""

from collections.abc import Mapping

from snoopcollapse.analysis.model import Group, Report
from snoopcollapse.analysis.names import function_label, place_text
from snoopcollapse.analysis.plan.advice import about_call, for_site
from snoopcollapse.analysis.trees.fold import Branch, Call, Folder
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.render import words
from snoopcollapse.render.reader import Commands, anchor

# What is invalidated, the method or null, the instances, and the number of the list of its callers.
_Node = tuple[int, int | None, list[int], int]


class _Trees:
    """A list of nodes comes after the list that holds its parent. One that several groups share is there once."""

    def __init__(self, report: Report) -> None:
        self.report, self.folder = report, Folder(report)
        self.nodes: list[_Node] = []
        self.lists: list[tuple[int, int]] = [(0, 0)]
        self.labels: dict[int, str] = {}
        self.sites: dict[int, list[list[str]]] = {}
        self._numbers: dict[int, int] = {}
        self._kept: list[list[Branch]] = []

    def _reserve(self, count: int) -> int:
        self.lists.append((len(self.nodes), len(self.nodes) + count))
        self.nodes += [(0, None, [], 0)] * count
        return len(self.lists) - 1

    def _branches(self, top: list[Branch]) -> int:
        pending = [(top, first := self._reserve(len(top)))]
        for branches, number in pending:
            for at, branch in enumerate(branches, self.lists[number][0]):
                if branch.children and id(branch.children) not in self._numbers:
                    self._numbers[id(branch.children)] = self._reserve(len(branch.children))
                    self._kept.append(branch.children)  # or its id could be used again
                    pending.append((branch.children, len(self.lists) - 1))
                self.nodes[at] = (
                    branch.lost,
                    branch.method,
                    branch.instances,
                    self._numbers[id(branch.children)] if branch.children else 0,
                )
        return first

    def add(self, group: Group) -> int:
        calls = self.folder.fold(group)
        number = self._reserve(len(calls))
        for at, call in enumerate(calls, self.lists[number][0]):
            below = self._branches(call.children)
            self.nodes[at], self.labels[at] = (call.lost, None, [], below), words.call(call, 110)
            self.sites |= dict(enumerate(_sites(call), self.lists[below][0]))
        return number


def _sites(call: Call) -> list[list[list[str]]]:
    """For each direct dependent, the place, the source and the advice of each line that makes the call."""
    found, text = call.sites(), call.edges[0].call
    by_line = (
        {s.at.line: s for index in branch.instances for s in found.get(index, ())} for branch in call.children
    )
    return [
        [
            [
                words.place(s.at),
                s.at.source or "",
                *([about_call(text, s, 200), words.remedy(s, for_site(s, text))] if s.inferred else []),
            ]
            for s in sites.values()
        ]
        for sites in by_line
    ]


def page_data(report: Report, plans: Mapping[str, Report], commands: Commands) -> dict[str, object]:
    """`plans` has those of single packages."""
    trees = _Trees(report)
    plan_ids = dict.fromkeys(report.outlook.mine, "plan") | {name: anchor("plan", name) for name in plans}
    groups = [
        {
            "id": group.id,
            "rank": group.rank,
            "title": group.title,
            "lost": group.lost,
            "facts": " · ".join(
                filter(
                    None,
                    [
                        words.blame(report, group),
                        *words.notes(report, group),
                        words.cause_place(report, group),
                    ],
                )
            ),
            "causes": group.causes,
            "also": group.also_matching,
            "calls": trees.add(group),
        }
        for group in report.groups
    ]
    return {
        "exact": report.summary.exact,
        "causes": [
            [*words.described(report, index), "piracy" if c.piracy else "" if c.kind == "insert" else c.kind]
            for index, c in enumerate(report.causes)
        ],
        "methods": [[function_label(m.name), place_text(m.package, m.file, m.line)] for m in report.methods],
        "signatures": [instance.signature for instance in report.instances],
        "groups": groups,
        "families": [
            {"id": f.id, "title": f.title, "lost": f.lost, "place": words.place(f.at), "groups": f.groups}
            for f in report.families
        ],
        "steps": [
            {
                "id": anchor("step", name, number),
                "package": name,
                "number": number,
                "saved": step.saved,
                "groups": step.groups,
            }
            for name, planned in {"": report, **plans}.items()
            for number, step in enumerate(planned.plan, 1)
        ],
        "names": [*(p.name for p in report.packages), *(report.census.sources if report.census else ())],
        # Each package with the id of its plan, or else the command that gives it one.
        "packages": [
            [p.name, plan_ids.get(p.name), commands.plan_for(p.name)]
            for p in report.packages
            if p.kind == "package" and p.name != OTHERS
        ],
        "nodes": trees.nodes,
        "lists": trees.lists,
        "labels": trees.labels,
        "sites": trees.sites,
    }
