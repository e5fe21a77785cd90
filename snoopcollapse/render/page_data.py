"""Build the tables from which the HTML page's scripts make the elements that are open."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.analysis.report.families import groups_of
from snoopcollapse.analysis.report.select import names_of
from snoopcollapse.analysis.trees.rows import Row, Trees
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.render import row_lines, words
from snoopcollapse.render.blocks import Line, as_span
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.reader import anchor
from snoopcollapse.render.sections import groups

# This width is in characters. A narrower window wraps what is longer.
_WIDTH = 130

_Item = TypeVar("_Item", bound=Hashable)


class _Table(Generic[_Item]):
    """Gives each different item a number, so that the page holds it once."""

    def __init__(self, *first: _Item) -> None:
        self.numbers = {item: number for number, item in enumerate(first)}

    def number(self, item: _Item) -> int:
        return self.numbers.setdefault(item, len(self.numbers))


class _Node(NamedTuple):
    """A row of a tree. `lines` are its head and its notes, and `children` is the number of a list of nodes."""

    lost: int
    label: int
    instances: list[int]
    children: int
    lines: int
    details: int


class _Trees:
    """The nodes of all the trees.

    A list of nodes comes after the list that holds its parent, and a shared list is there once.
    """

    def __init__(self, report: Report) -> None:
        self.report, self.trees = report, Trees(report)
        self.texts = _Table[str]("")
        # A line is its role, and then a text and a role for its far end and for each of its parts.
        self.lines, self.passages = _Table[tuple[int, ...]](), _Table[tuple[int, ...]](())
        self.nodes: list[_Node | None] = []
        self.lists: list[tuple[int, int]] = [(0, 0)]
        # The key is the id of a list of rows. The list is kept too, so that no other object gets that id.
        self._numbers: dict[int, tuple[int, list[Row]]] = {}

    def passage(self, lines: Iterable[Line]) -> int:
        return self.passages.number(tuple(self.lines.number(self._line(line)) for line in lines))

    def _line(self, line: Line) -> tuple[int, ...]:
        spans = (as_span(part) for part in (line.right, *line.parts))
        return tuple(map(self.texts.number, (line.role, *(each for span in spans for each in span[:2]))))

    def _reserve(self, rows: list[Row], pending: list[tuple[int, list[Row]]]) -> int:
        if rows and id(rows) not in self._numbers:
            self.lists.append((len(self.nodes), len(self.nodes) + len(rows)))
            self.nodes += [None] * len(rows)
            pending.append(self._numbers.setdefault(id(rows), (len(self.lists) - 1, rows)))
        return self._numbers[id(rows)][0] if rows else 0

    def add(self, item: Family | Group) -> int:
        report, pending = self.report, list[tuple[int, list[Row]]]()
        first = self._reserve(self.trees.of(groups_of(report, item)), pending)
        for number, rows in pending:  # grows as it is read
            for at, row in enumerate(rows, self.lists[number][0]):
                self.nodes[at] = _Node(
                    row.lost,
                    self.texts.number(row_lines.label(report, row, _WIDTH // 2)),
                    row.instances,
                    self._reserve(row.children, pending),
                    self.passage([row_lines.head(report, row, _WIDTH), *row_lines.notes(report, row)]),
                    self.passage(row_lines.details(report, row, _WIDTH)),
                )
        return first

    def described(self, item: Family | Group) -> dict[str, object]:
        report, members = self.report, groups_of(self.report, item)
        place = words.cause_place(report, item) if isinstance(item, Group) else words.place(item.at)
        return {
            "id": item.id,
            "title": item.title,
            "lost": item.lost,
            "facts": " · ".join(filter(None, [groups.facts(report, item), place])),
            "patterns": self.passage(groups.method_lines(report, members, 3, _WIDTH)),
            "all_patterns": self.passage(groups.method_lines(report, members, None, _WIDTH)),
            "calls": self.add(item),
        }


def page_data(report: Report, plans: Mapping[str, Report], commands: Commands) -> dict[str, object]:
    """Return the data for a report's page. `plans` has the plan of each single package."""
    trees = _Trees(report)
    plan_ids = dict.fromkeys(report.outlook.mine, "plan") | {name: anchor("plan", name) for name in plans}
    listed = [
        trees.described(g)
        | {"anchor": f"group-{g.id}", "rank": g.rank, "causes": g.causes, "also": g.also_matching}
        for g in report.groups
    ]
    families = [
        trees.described(f) | {"anchor": f"family-{f.id}", "groups": f.groups} for f in report.families
    ]
    text = trees.texts.number
    # The last two items of a cause and of an instance are what `--package` and `--function` go by.
    names = _Table[tuple[str, ...]](())
    causes = [
        [*words.described(report, index), words.mark(report, index), [c.package], names.number(names_of(c))]
        for index, c in enumerate(report.causes)
    ]
    methods = [(method.package, names.number(names_of(method))) for method in report.methods]
    instances = [
        (text(each.signature), [], 0)
        if each.method is None
        else (
            text(each.signature),
            [text(methods[each.method][0]), text(each.compiled_by or "")],
            methods[each.method][1],
        )
        for each in report.instances
    ]
    return {
        "exact": report.summary.exact,
        "causes": causes,
        "instances": instances,
        "functions": [*names.numbers],
        "groups": listed,
        "families": families,
        "steps": [
            {
                "id": anchor("step", name, step.number),
                "package": name,
                "number": step.number,
                "saved": step.saved,
                "groups": step.groups,
            }
            for name, planned in {"": report, **plans}.items()
            for step in planned.plan
        ],
        "loaded": [package.name for package in report.packages],
        "names": [*(p.name for p in report.packages), *(report.census.sources if report.census else ())],
        # This has each package with the id of its plan, or else the command that gives it one.
        "packages": [
            [p.name, plan_ids.get(p.name), commands.plan_for(p.name)]
            for p in report.packages
            if p.kind == "package" and p.name != OTHERS
        ],
        "nodes": trees.nodes,
        "lists": trees.lists,
        "passages": [*trees.passages.numbers],
        "lines": [*trees.lines.numbers],
        "texts": [*trees.texts.numbers],
    }
