"""The blocks that show what some edits would save, by method."""

from collections import Counter
from collections.abc import Iterator

from snoopcollapse.analysis.graph.savings import Saving
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.render import words
from snoopcollapse.render.blocks import Block, Heading, Line, Pointer, Span
from snoopcollapse.text import plural

_SHOWN = 12


def blocks(report: Report, saving: Saving) -> Iterator[Block]:
    time = f", and {words.seconds(saving.seconds)} of the workload" if saving.seconds else ""
    yield Heading(
        f"That would save {'' if saving.exact else 'at most '}{plural(saving.lost, 'invalidation')}{time}"
    )
    counts = Counter(
        definition_place(report.methods[each.method]) for each in saving.instances if each.method is not None
    )
    for at, count in counts.most_common(_SHOWN):
        yield Line(
            [Span(at.function, "code"), Span(f"  {words.place(at)}", "file")], Span(f"{count:,}", "good")
        )
    if len(counts) > _SHOWN:
        yield Pointer(f"… {plural(len(counts) - _SHOWN, 'more method')}", ".instances")
