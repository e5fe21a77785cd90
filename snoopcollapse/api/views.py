"""Reports, groups and diffs as objects that display themselves. The plain data is in `.data`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Self, overload

from snoopcollapse import capture
from snoopcollapse.analysis import model
from snoopcollapse.analysis.compare import diff
from snoopcollapse.analysis.compare.attribution import Recorded
from snoopcollapse.analysis.graph import savings
from snoopcollapse.analysis.report import chains, families, select
from snoopcollapse.analysis.trees import callers, export
from snoopcollapse.api import kept_reports
from snoopcollapse.api.display import Displayed, LongList, LongTuple, Text, as_text, page_of
from snoopcollapse.api.plan import Plan, Saving
from snoopcollapse.api.settings import expect
from snoopcollapse.capture.schema import Run
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError
from snoopcollapse.files import write_atomically
from snoopcollapse.render import formats, records, showing, terminal_views
from snoopcollapse.render.commands import Commands, View

if TYPE_CHECKING:
    import networkx as nx


class Documented(Displayed):
    """An object that can be written as JSON, Markdown, HTML or `dot`."""

    @property
    def data(self) -> model.Report | diff.Diff:
        raise NotImplementedError

    def to_json(self, summary: bool = False) -> str:
        return formats.document(self.data, "json", formats.FormatOptions(summary=summary)).decode()

    def to_markdown(self) -> str:
        return formats.document(self.data, "markdown").decode()

    def to_html(self) -> str:
        return formats.document(self.data, "html").decode()

    def to_dot(self) -> str:
        return formats.document(self.data, "dot").decode()


class Report(Documented):
    """What one recording invalidated, and why."""

    def __init__(self, recorded: Recorded, content: bytes) -> None:
        self.recorded = recorded
        self.content = content
        # This is the message of the recorded code's error. It can quote a password, so no capture and no format
        # has it.
        self.error_message = ""

    @classmethod
    def of(cls, content: bytes, trace: Trace, name: str = "") -> Self:
        """Make the report of a recording that has just been made."""
        return cls._with(kept_reports.built_after_recording(content, trace), content, name)

    @classmethod
    def read(cls, content: bytes, name: str, mine: Sequence[str] = ()) -> Self:
        """Make a report from the bytes of a capture or of printed trees. Errors call the input `name`."""
        built = kept_reports.built(content, mine, lambda: capture.read_bytes(content, name))
        return cls._with(built, content, PurePath(name).name)

    @classmethod
    def _with(cls, built: kept_reports.Built, content: bytes, name: str) -> Self:
        data, packages = built
        return cls(Recorded(data, {row.name: row for row in packages}, name), content)

    def with_data(self, data: model.Report) -> "Report":
        return Report(Recorded(data, self.recorded.sources, self.recorded.name), self.content)

    @property
    def data(self) -> model.Report:
        return self.recorded.report

    @property
    def summary(self) -> model.Summary:
        return self.data.summary

    @property
    def run(self) -> Run:
        return self.data.run

    @property
    def time(self) -> model.Time | None:
        return self.data.time

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.data.warnings

    @property
    def fixes(self) -> tuple[model.Fix, ...]:
        return LongTuple(self.data.fixes)

    @property
    def plan(self) -> Plan:
        return Plan(self.data)

    @property
    def groups(self) -> "Groups":
        return Groups(self, self.data.groups)

    @property
    def own_package(self) -> str | None:
        """The recorded project's own package.

        Failing that, it is the only package that was named, or the only dev'ed one of those.
        """
        loaded = {package.name for package in self.data.packages}
        named = self.run.packages
        clones = [
            package.name for package in self.data.packages if package.developed and package.name in named
        ]
        candidates = [self.run.project, *(names[0] for names in (named, clones) if len(names) == 1)]
        return next((name for name in candidates if name in loaded), None)

    def group(self, key: int | str) -> "Group":
        """Return a group by its number in the report, from 1, or by its id."""
        expect(Integral | str, "a number or an id", key=key)
        return Group(self, select.find_group(self.data, str(key)))

    def family(self, key: str) -> "Groups":
        """Return the groups of a family, such as "f1"."""
        expect(str, "a string", key=key)
        if (family := select.find_family(self.data, key)) is None:
            raise InputError(f"There is no family {key}.", "Give an id from `report.data.families`.")
        return Groups(self, tuple(families.members(self.data, family)), family)

    def filter(
        self,
        package: str | None = None,
        module: str | None = None,
        function: str | None = None,
        min_lost: int = 0,
    ) -> "Report":
        """Return the groups of at least `min_lost` instances in which a cause or an invalidated method fits all
        the names given.
        """
        expect(str | None, "a string", package=package, module=module, function=function)
        expect(Real, "a number", min_lost=min_lost)
        return self.with_data(select.matching(self.data, package, module, function, min_lost))

    def saves(
        self,
        methods: Iterable[model.Cause | str] | str = (),
        calls: Iterable[model.Edge | model.BrokenCall | str] | str = (),
    ) -> Saving:
        """Return what would no longer be invalidated without these causes, and with these invalidated calls fixed.

        A cause may be given by its signature, and all the causes of a function by its name. A call may be given by
        its text.
        """
        expect(Iterable, "a string or a list", methods=methods, calls=calls)
        saved = savings.what_if(
            self.data,
            select.causes_named(self.data, [methods] if isinstance(methods, str) else methods),
            select.calls_named(self.data, [calls] if isinstance(calls, str) else calls),
        )
        return Saving.of(self.data, saved)

    def why(self, name: str, width: int = 100, everything: bool = False) -> str:
        """Show the calls that lead from each cause to the function `name`, or to a line such as "plot.jl:270"."""
        expect(str, "a string", name=name)
        found = chains.why(self.data, name)
        return Text.of(lambda reader: showing.chains(self.data, name, found, reader), width, everything)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole capture, whatever was filtered."""
        expect(str | os.PathLike, "a path", path=path)
        write_atomically(Path(path), self.content)

    def to_text(self, by: View = "cause", everything: bool = False, width: int = 100) -> str:
        expect(str, "a string", by=by)
        page = page_of(width)
        formats.lay_out(page, self.data, by, Commands(), everything)
        return page.text()

    def to_networkx(self) -> "nx.DiGraph[export.Node]":
        return export.to_networkx(self.data)

    def to_records(self, table: records.Table = "instances") -> list[records.Record]:
        """Return flat rows for pandas or polars.

        The `table` is "groups", "plan", "fixes", "instances" or "causes". The last two have a row for each group
        that an item is in.
        """
        expect(str, "a string", table=table)
        if table not in records.TABLES:
            raise InputError(f"There is no table {table}.", f"Choose from {', '.join(records.TABLES)}.")
        return LongList(records.TABLES[table](self.data))

    def _summary_text(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_report(self.data)


class Group(Displayed):
    """One group of a report: the invalidated calls that have the same causes."""

    def __init__(self, report: Report, data: model.Group) -> None:
        self.report, self.data = report, data
        self.id, self.rank, self.title, self.lost = data.id, data.rank, data.title, data.lost
        self.blame, self.edges, self.victims = data.blame, LongTuple(data.edges), data.victims

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Group) and self.data == other.data

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def causes(self) -> list[model.Cause]:
        return LongList(self.report.data.causes[index] for index in self.data.causes)

    @property
    def also_matching(self) -> list[model.Cause]:
        return LongList(self.report.data.causes[index] for index in self.data.also_matching)

    @property
    def instances(self) -> list[model.Instance]:
        table = self.report.data.instances
        members = sorted(callers.members(self.report.data, self.data))
        return LongList(table[index] for index in members if table[index].lost)

    def to_text(self, width: int = 100, everything: bool = False) -> str:
        """Return the text that `snoopcollapse show` prints for this group."""
        return as_text(lambda reader: showing.one(self.report.data, self.data, reader), width, everything)

    def to_networkx(self) -> "nx.DiGraph[export.Node]":
        return Groups(self.report, (self.data,)).to_networkx()

    def to_records(self, table: records.Table = "instances") -> list[records.Record]:
        return Groups(self.report, (self.data,)).to_records(table)

    def _summary_text(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_group(self.report.data, self.data)


class Groups(Displayed, Sequence[Group]):
    """A report's groups, largest first. A slice displays as a report of just those, and a family as one tree."""

    def __init__(
        self, report: Report, groups: tuple[model.Group, ...], family: model.Family | None = None
    ) -> None:
        self._report, self._groups, self._family = report, groups, family

    def __len__(self) -> int:
        return len(self._groups)

    def __iter__(self) -> Iterator[Group]:
        return (Group(self._report, group) for group in self._groups)

    @overload
    def __getitem__(self, index: int) -> Group: ...
    @overload
    def __getitem__(self, index: slice) -> "Groups": ...
    def __getitem__(self, index: int | slice) -> "Group | Groups":
        if isinstance(index, slice):
            return Groups(self._report, self._groups[index])
        return Group(self._report, self._groups[index])

    def as_report(self) -> Report:
        whole = self._groups is self._report.data.groups
        return (
            self._report if whole else self._report.with_data(select.subset(self._report.data, self._groups))
        )

    def to_networkx(self) -> "nx.DiGraph[export.Node]":
        return self.as_report().to_networkx()

    def to_records(self, table: records.Table = "instances") -> list[records.Record]:
        return self.as_report().to_records(table)

    def to_text(self, width: int = 100, everything: bool = False) -> str:
        if (family := self._family) is None:
            return self.as_report().to_text(everything=everything, width=width)
        return as_text(lambda reader: showing.one(self._report.data, family, reader), width, everything)

    def _summary_text(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        if self._family:
            return html.notebook_group(self._report.data, self._family)
        return html.notebook_report(self.as_report().data)


class Diff(Documented):
    """How two recordings differ."""

    def __init__(self, data: diff.Diff, new: model.Report | None = None) -> None:
        self._data, self.new = data, new
        self.passed, self.failures, self.changes, self.warnings = (
            data.passed,
            data.failures,
            LongTuple(data.changes),
            data.warnings,
        )

    @property
    def data(self) -> diff.Diff:
        return self._data

    def to_text(self, everything: bool = False, width: int = 100) -> str:
        page = page_of(width)
        terminal_views.of_diff(page, self.data, everything, "diff.to_text(everything=True)")
        return page.text()

    def to_records(self) -> list[records.Record]:
        return list(records.changes(self.data))

    def _summary_text(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_diff(self.data, self.new)

    def to_html(self) -> str:
        return formats.document(self.data, "html", formats.FormatOptions(new=self.new)).decode()
