"""The plan, its steps, and what some edits would save, as objects that display themselves."""

from collections.abc import Iterator, Sequence
from typing import overload

from msgspec import structs

from snoopcollapse.analysis import model
from snoopcollapse.analysis.graph import savings
from snoopcollapse.api.display import Displayed, as_html, as_text, page_of
from snoopcollapse.render import formats, showing
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import saving


class Step(model.Step, frozen=True, dict=True):
    """One step, with the JSON's fields. It displays the edit, and the tree of the code that it saves."""

    @classmethod
    def of(cls, report: model.Report, data: model.Step) -> "Step":
        step = cls(**structs.asdict(data))
        vars(step).update(report=report)
        return step

    def __eq__(self, other: object) -> bool:
        return isinstance(other, model.Step) and structs.astuple(self) == structs.astuple(other)

    def __hash__(self) -> int:
        return hash(model.Step(**structs.asdict(self)))

    def __reduce__(self) -> tuple[object, tuple[model.Report, model.Step]]:
        return Step.of, (vars(self)["report"], model.Step(**structs.asdict(self)))

    def _blocks(self, reader: Reader) -> list[Block]:
        return showing.one(vars(self)["report"], self, reader)

    def to_text(self, width: int = 100, everything: bool = False) -> str:
        """Return the text that `snoopcollapse show` prints for this step."""
        return as_text(self._blocks, width, everything)

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return as_html(self._blocks)


class Plan(Displayed, Sequence[Step]):
    """A report's steps, in order. A slice displays as a plan of just those."""

    def __init__(self, report: model.Report) -> None:
        self._report = report

    def __len__(self) -> int:
        return len(self._report.plan)

    def __iter__(self) -> Iterator[Step]:
        return (Step.of(self._report, step) for step in self._report.plan)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> "Plan": ...
    def __getitem__(self, index: int | slice) -> "Step | Plan":
        if isinstance(index, slice):
            return Plan(structs.replace(self._report, plan=self._report.plan[index]))
        return Step.of(self._report, self._report.plan[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _summary_text(self) -> str:
        formats.lay_out(page := page_of(100), self._report, "plan", Commands(), False)
        return page.text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_plan(self._report)


class Saving(savings.Saving, frozen=True, dict=True):
    """The code that would no longer be invalidated. It displays the methods that most of that code belongs to."""

    @classmethod
    def of(cls, report: model.Report, data: savings.Saving) -> "Saving":
        found = cls(**structs.asdict(data))
        vars(found).update(report=report)
        return found

    def __reduce__(self) -> tuple[object, tuple[model.Report, savings.Saving]]:
        return Saving.of, (vars(self)["report"], savings.Saving(**structs.asdict(self)))

    def _blocks(self, _: Reader) -> Iterator[Block]:
        return saving.blocks(vars(self)["report"], self)

    def __repr__(self) -> str:
        return as_text(self._blocks).rstrip("\n")

    def _repr_html_(self) -> str:
        return as_html(self._blocks)
