"""The blocks for what `precompile` found: the causes, the times, and the workloads that a script can spare."""

from collections.abc import Iterator, Sequence

from snoopcollapse.render.blocks import (
    Bar,
    Bars,
    Block,
    EmptyLine,
    Fold,
    Heading,
    Item,
    Items,
    Line,
    Nested,
    Paragraph,
    Period,
    Pointer,
    Source,
    Span,
    Timeline,
    UnifiedDiff,
)
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections.summary import warnings
from snoopcollapse.text import listing, plural
from snoopcollapse.trials.precompile.results import (
    PackageTime,
    PrecompileTime,
    Precompiling,
    StaleCause,
    Workloads,
    WorkloadUse,
)

_CAUSES, _NAMES, _PACKAGES, _LINES, _WARNINGS = 6, 12, 8, 3, 3


def _seconds(value: float) -> str:
    return f"{value:,.0f} s" if value >= 10 else f"{value:.1f} s"


def _most(reader: Reader, usual: int) -> int | None:
    return None if reader.everything or reader.medium.can_fold else usual


def _rest(count: int, noun: str) -> list[Block]:
    return [Nested([Pointer(f"… {plural(count, f'more {noun}')}", "--all")], 4)] if count > 0 else []


def _causes(causes: Sequence[StaleCause], reader: Reader, most: int) -> Iterator[Block]:
    def item(cause: StaleCause) -> Item:
        price = "" if cause.seconds is None else f" · {_seconds(cause.seconds)}"
        names = listing(cause.packages, _most(reader, _NAMES) or len(cause.packages))
        head = Line(
            [Span(cause.package, "place")], Span(plural(len(cause.packages), "package") + price, "bad")
        )
        return Item(
            head, [Paragraph(cause.detail), Paragraph(names, "faint"), Paragraph(cause.advice, "advice")]
        )

    shown = causes[: _most(reader, most)]
    yield Items([*map(item, shown)], 1)
    yield from _rest(len(causes) - len(shown), "cause")


def _state(result: Precompiling, reader: Reader) -> Iterator[Block]:
    """Yield which packages will precompile, and why. Beside the times, a terminal has room for only one cause."""
    checked, most = plural(result.checked, "package"), 1 if result.time else _CAUSES
    if result.stale:
        price = "" if result.seconds is None else f" · about {_seconds(result.seconds)} of CPU time"
        count = plural(len(result.causes), "cause")
        yield Heading(f"{len(result.stale):,} of {checked} will precompile, for {count}{price}", 1)
        yield from _causes(result.causes, reader, most)
    else:
        yield Heading(f"Nothing will precompile: the caches of {checked} are fresh", 1)
    if result.latest and not result.time:
        count = plural(len(result.latest.packages), "package")
        yield Paragraph(f"By the times of the files, {count} precompiled last, until {result.latest.ended}.")
        yield from _causes(result.latest.causes, reader, most)


def _bar(row: PackageTime) -> Bar:
    note = "" if row.is_cached else "never cached"
    if row.workload_seconds is not None:
        note = f"its workload: {_seconds(row.workload_seconds)}"
    return Bar(row.package, row.cpu_seconds, _seconds(row.cpu_seconds), note, (), False)


def _cores(time: PrecompileTime) -> str:
    fewest = {_seconds(wait): cores for cores, wait in sorted(time.by_cores.items(), reverse=True)}
    waits = ", ".join(f"{wait} on {cores}" for wait, cores in reversed(fewest.items()))
    path = " → ".join(time.critical_path)
    least = f"No number of cores shortens the critical path, {_seconds(time.critical_seconds)}: {path}."
    return f"The wait depends on the number of cores: {waits}. {least}"


def _timeline(time: PrecompileTime) -> Timeline:
    rows = sorted(time.packages, key=lambda row: (row.start, -row.seconds))
    periods = [
        Period(row.package, row.start, row.seconds, _seconds(row.seconds), row.package in time.critical_path)
        for row in rows
    ]
    return Timeline(periods, "The critical path. Each package starts as soon as its dependencies are done.")


def _times(time: PrecompileTime, reader: Reader) -> Iterator[Block]:
    wait = f"{_seconds(time.seconds)} on {plural(time.cores, 'core')}"
    yield Heading(
        f"From an empty depot, precompiling takes {_seconds(time.cpu_seconds)} of CPU time, or {wait}"
    )
    shown = time.packages[: _most(reader, _PACKAGES)]
    yield Bars([*map(_bar, shown)], _seconds(time.cpu_seconds), lambda label, _: label, "time")
    yield from _rest(len(time.packages) - len(shown), "package")
    if time.packages:
        yield Paragraph(_cores(time))
    if lines := time.lines[: _most(reader, _LINES)]:
        yield Heading("The top-level lines that run longest")
        heads = (
            Line([Span(f"{at.package}/{at.file}:{at.line}", "place")], _seconds(at.seconds)) for at in lines
        )
        yield Items([Item(head, [Source(at.source)]) for head, at in zip(heads, lines, strict=True)])
    if reader.medium.can_fold and time.packages:
        yield from (Heading("Timeline", id="timeline"), _timeline(time))


def _use(use: WorkloadUse) -> Line:
    verdict = Span("switch off", "same") if use.is_switched_off else Span("keep", "unknown")
    words = f" takes {_seconds(use.cpu_seconds)}, and spares each run {_seconds(use.spares)}"
    return Line([Span(use.package, "strong"), words], verdict)


def _gain(found: Workloads) -> Iterator[Block]:
    before, after = found.before, found.after
    yield Paragraph(
        f"Precompiling goes from {_seconds(before.precompile_seconds)} to {_seconds(after.precompile_seconds)} of CPU time."
    )
    how = "" if found.measured else " That is an estimate. To measure it, give --rerun."
    yield Paragraph(
        f"The price: each run takes {_seconds(after.run_seconds)}, not {_seconds(before.run_seconds)}.{how} "
        "`snoopcollapse heal` caches just what this script needs. "
        "Other work in this project compiles what those @compile_workload blocks had cached, at its first use in each session."
    )
    if found.same_output is not None:
        same = "The output is the same with the patch."
        differs = "The two runs differ in their output or exit code. Check whether two plain runs of the script differ too."
        yield Paragraph(same, "good") if found.same_output else Paragraph(differs, "bad")


def _workloads(found: Workloads, reader: Reader) -> Iterator[Block]:
    if found.patch:
        count = plural(sum(use.is_switched_off for use in found.uses), "workload")
        times = f"{_seconds(found.after.total)}, not {_seconds(found.before.total)}"
        yield Heading(
            f"With {count} off, {found.script} goes from an empty depot to its result in {times}", 1
        )
    else:
        yield Heading(
            f"{found.script} needs every @compile_workload that could be switched off"
            + (": it uses them all" * bool(found.uses)),
            1,
        )
    shown = found.uses[: _most(reader, _PACKAGES)]
    yield Nested([*map(_use, shown)], 4, "facts")
    yield from _rest(len(found.uses) - len(shown), "workload")
    if found.patch:
        yield from _gain(found)
    if found.unswitchable:
        yield Paragraph(
            f"These ignore the preference, and still take long: {listing(found.unswitchable, 8)}."
        )
    if found.patch and not reader.medium.is_compact:
        yield Fold(Line(["The patch, for the project's folder"]), [UnifiedDiff(found.patch)], is_open=True)


def whole(result: Precompiling, reader: Reader) -> Iterator[Block]:
    """Yield all the blocks of the result. A terminal gets the patch apart from these."""
    if result.workloads:
        yield from (*_workloads(result.workloads, reader), EmptyLine())
    yield from _state(result, reader)
    yield Paragraph(f"Julia {result.julia} · {result.project or 'no project'}", "faint")
    shown = result.warnings[: _most(reader, _WARNINGS)]
    yield from (*warnings(shown, reader), *_rest(len(result.warnings) - len(shown), "warning"))
    if result.time:
        yield from (EmptyLine(), *_times(result.time, reader), EmptyLine())
    elif result.stale and result.seconds is None:
        yield Pointer("For what each package costs", "snoopcollapse precompile --time")
