"""The wording of where the seconds go. It is plain text, for the format to escape."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from snoopcollapse import versions
from snoopcollapse.analysis.model import Breakdown, CureKind, FirstCall, NextCommand, Report, Time
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.time.breakdown import is_worthwhile
from snoopcollapse.capture.schema import Load
from snoopcollapse.render.words import seconds
from snoopcollapse.text import listing, plural, shell_words

# Invalidation counts as a problem if it is at least this share of the wait.
_PROBLEM = 0.15
# Anything that takes fewer seconds than this is not worth a line of a summary.
_SLIGHT = 0.02
_AGAIN = "Compiling invalidated code again"
_CURES: dict[CureKind, str] = {
    "nospecialize": "@nospecialize saves {}",
    "vector": "a vector saves {}",
    "workload": "a workload saves it all",
    "heal": "heal saves it all",
}


class TimeRow(NamedTuple):
    """A share of the wait, with the rows that it opens into. A trace without times has counts for `seconds`."""

    label: str
    seconds: float
    note: str = ""
    parts: tuple["TimeRow", ...] = ()
    is_code: bool = False
    # If this row stands for rows that are left out, their number.
    more: int | None = None


def _again(report: Report, time: Time) -> float:
    """Return the seconds that went on compiling invalidated code again, during the load as well as after it."""
    loads = report.breakdown.loads if report.breakdown and report.summary.lost else ()
    return time.recompile + sum(load.recompile_seconds for load in loads)


def is_invalidation(report: Report) -> bool:
    return report.time is not None and _again(report, report.time) >= _PROBLEM * report.time.total > 0


def is_untimed(report: Report) -> bool:
    """Return whether the report was read from a `--trace-compile` that has no times."""
    entries = report.breakdown.first_compile if report.breakdown and report.time is None else ()
    return bool(entries) and not any(entry.seconds for entry in entries)


def _trace_headline(report: Report, breakdown: Breakdown) -> str:
    count = plural(sum(call.copies for entry in breakdown.first_compile for call in entry.calls), "call")
    found = rows(report)
    if is_untimed(report):
        return f"Julia compiled {count}, and {found[0].seconds:,} of them in {found[0].label}"
    total = seconds(sum(row.seconds for row in found))
    return f"Compiling {count} takes {total}, and {seconds(found[0].seconds)} of that is in {found[0].label}"


def headline(report: Report) -> str:
    time, breakdown = report.time, report.breakdown
    if time is None and breakdown and breakdown.first_compile:
        return _trace_headline(report, breakdown)
    if time is None or breakdown is None:
        loads = breakdown.loads if breakdown else ()
        return f"Loading {plural(len(loads), 'package')} takes {seconds(sum(load.seconds for load in loads))}"
    waited = breakdown.precompile_seconds
    takes = seconds(time.total) + (f", after {waited:,.0f} s of precompiling" if waited >= 1 else "")
    if not report.workload:
        return f"Starting Julia and loading takes {takes}"
    what = breakdown.script or "Starting, loading and the workload"
    lead = f"{what} {'takes' if breakdown.script else 'take'} {takes}"
    if report.workload.error is not None:
        lead += " until it fails"
    again = _again(report, time)
    if is_invalidation(report):
        return f"{lead}, and invalidation costs {seconds(again)} of that"
    return f"{lead}, and invalidation is not the problem" + (f": it costs {seconds(again)}" if again else "")


def _load_row(load: Load) -> TimeRow:
    init = load.init_seconds or 0
    notes = [f"{seconds(init)} in __init__"] if init >= 0.001 else []
    if load.compile_seconds >= 0.001:
        notes.append(f"{seconds(load.compile_seconds)} compiling")
    if load.recompile_seconds >= 0.001:
        notes.append(f"{seconds(load.recompile_seconds)} of that recompiling")
    return TimeRow(
        f"{load.parent} → {load.package}" if load.parent else load.package, load.seconds, ", ".join(notes)
    )


def _load_rows(breakdown: Breakdown, total: float | None) -> tuple[TimeRow, ...]:
    rows = [*map(_load_row, breakdown.loads)]
    rest = 0 if total is None else total - sum(row.seconds for row in rows)
    for cure in breakdown.cures:
        if cure.kind == "never_cached":
            rows.append(TimeRow(cure.package, cure.saves, "never cached"))
            rest -= cure.saves
    if rows and rest >= 0.001:
        has_require = any(cure.kind == "require" for cure in breakdown.cures)
        rows.append(TimeRow("finding and checking cache files" + ", and @require blocks" * has_require, rest))
    return _ranked(rows)


def _call_row(call: FirstCall, is_counted: bool) -> TimeRow:
    at, user = call.at, call.reached_from
    notes = [f"{at.file.rpartition('/')[2]}:{at.line}" if at and at.line > 0 else "", call.why or ""]
    notes.append(f"from {user.file}:{user.line}" if user else "")
    if at and call.cure:
        notes.append(_CURES[call.cure].format(seconds(call.saves)))
    return TimeRow(
        call.call, call.copies if is_counted else call.seconds, " · ".join(filter(None, notes)), is_code=True
    )


def _package_rows(breakdown: Breakdown, is_counted: bool = False) -> tuple[TimeRow, ...]:
    found = []
    for entry in breakdown.first_compile:
        calls = [_call_row(call, is_counted) for call in entry.calls]
        listed = sum(row.seconds for row in calls)
        rest = 0 if is_counted else max(entry.seconds - listed, 0)
        # An older capture does not say how many it leaves out.
        if entry.more or rest >= 0.005:
            calls.append(_more(entry.more, rest))
        found.append(TimeRow(entry.package, listed if is_counted else entry.seconds, parts=tuple(calls)))
    return _ranked(found)


def _more(count: int, total: float) -> TimeRow:
    return TimeRow(f"… {count:,} more" if count else "… more", total, more=count)


def rows(report: Report) -> list[TimeRow]:
    time, breakdown = report.time, report.breakdown
    if breakdown is None:
        return []
    if time is None:
        return [*_load_rows(breakdown, None), *_package_rows(breakdown, is_untimed(report))]
    found = [TimeRow("Julia's start", time.julia)] if time.julia else []
    found.append(TimeRow("Loading packages", time.load, parts=_load_rows(breakdown, time.load)))
    if not report.workload:
        return found
    return [
        *found,
        TimeRow(_AGAIN, time.recompile),
        TimeRow(
            "Compiling packages' code for the first time", time.first_compile, parts=_package_rows(breakdown)
        ),
        TimeRow(f"Compiling the {'script' if breakdown.script else 'workload'}'s own code", time.own_compile),
        TimeRow("Running", time.run),
    ]


def opened_rows(report: Report) -> list[TimeRow]:
    """Return the same as `rows`, but with the row of the invalidated code opened too: by package, and then by
    function.
    """
    by_package: dict[str, dict[str, float]] = {}
    for instance in report.instances:
        if instance.recompile_seconds and instance.method is not None:
            method = report.methods[instance.method]
            functions, name = by_package.setdefault(method.package, {}), function_label(method.name)
            functions[name] = functions.get(name, 0) + instance.recompile_seconds
    total = sum(sum(functions.values()) for functions in by_package.values())

    def opened(row: TimeRow) -> TimeRow:
        scale = row.seconds / total
        packages = (
            TimeRow(
                package,
                scale * sum(found.values()),
                parts=_ranked(TimeRow(n, scale * s, is_code=True) for n, s in found.items()),
            )
            for package, found in by_package.items()
        )
        return row._replace(parts=_ranked(packages))

    return [opened(row) if row.label == _AGAIN and total else row for row in rows(report)]


def _ranked(found: Iterable[TimeRow]) -> tuple[TimeRow, ...]:
    return tuple(sorted(found, key=lambda row: -row.seconds))


def first_of(found: Sequence[TimeRow], most: int, least: float = 0) -> list[TimeRow]:
    """Return the first `most` rows that take at least `least` seconds, and a row that counts the others."""
    shown = [row for row in found[:most] if row.seconds >= least and row.more is None]
    rest = found[len(shown) :]
    if not rest or (least and not shown):
        return shown
    return [
        *shown,
        _more(sum(1 if row.more is None else row.more for row in rest), sum(row.seconds for row in rest)),
    ]


def largest(row: TimeRow, most: int) -> list[TimeRow]:
    return first_of(row.parts, most, max(_SLIGHT, row.seconds / 20))


def amount(value: float, is_count: bool = False) -> str:
    return f"{value:,}" if is_count else seconds(value) if value else "0"


def precompiled(report: Report, most: int = 3) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in report.breakdown.precompiled.items() if report.breakdown else ():
        by_reason.setdefault(reason, []).append(name)
    # The packages that only follow another's change come last.
    reasons = sorted(
        by_reason, key=lambda reason: reason.endswith(" changed") and reason.startswith(("a ", "an "))
    )
    found = [f"{listing(by_reason[reason], most + 1)} ({reason.rstrip('.')})" for reason in reasons[:most]]
    if others := sum(len(by_reason[reason]) for reason in reasons[most:]):
        found.append(f"{others:,} more")
    more = "`snoopcollapse precompile` says more."
    return (
        [f"Precompiled before the run, and not in the parts above: {'; '.join(found)}. {more}"]
        if found
        else []
    )


def notes(report: Report, most: int = 3) -> list[str]:
    if (breakdown := report.breakdown) is None:
        return []
    found = precompiled(report, most)
    slow = (load for load in breakdown.loads if load.init_seconds and load.compile_seconds >= 0.05)
    cured = {cure.package for cure in breakdown.cures}
    if names := [load.package for load in slow if load.package not in cured]:
        found.append(
            f"The __init__ of {listing(names)} compiles code at each load. Only that package can "
            "cache it: by precompiling the calls that __init__ dispatches at run time."
        )
    if breakdown.load_is_recorded:
        found.append(
            "Julia's start is not in these times, and loading was timed while the recording slowed it."
        )
    if report.workload and report.run.julia and not versions.lists_edges(report.run.julia):
        found.append(
            "Before 1.12 Julia does not time each method's native code, so the three kinds "
            "of compiling cannot be told apart exactly. Their sum is exact."
        )
    return found


OWN_CODE = (
    "To cache that too, move its definitions into a package, and run `snoopcollapse fix --precompile` there."
)


def advice(report: Report) -> list[tuple[str, str]]:
    """Return the sentences that say what to do next, each with its command, if it has one."""
    time, breakdown = report.time, report.breakdown
    if breakdown is None:
        return []
    if time is None:
        lead = "@time_imports does not show what is invalidated, or what compiles later. In the project, run:"
        if breakdown.first_compile:
            timing = " Julia 1.12 adds times with --trace-compile-timing." if is_untimed(report) else ""
            lead = f"A trace has no lines, and does not say what invalidated a call.{timing} For those, run:"
        return [(lead, shell_words(breakdown.next.command) if breakdown.next else "")]
    found = [_offer(breakdown.next)] if breakdown.next else []
    if breakdown.script and is_worthwhile(time.own_compile, time):
        found += [
            (f"The script's own code takes {seconds(time.own_compile)} to compile. {OWN_CODE}", ""),
            ("To edit and run again, stay in one Julia session and use Revise.", ""),
        ]
    why_none = _why_no_command(report, time, breakdown)
    return found or ([(why_none, "")] if why_none else [])


def _offer(command: NextCommand) -> tuple[str, str]:
    run = "run this, with -- and the script's arguments after it" if command.needs_arguments else "run"
    return f"To save up to {seconds(command.seconds or 0)} at each start, {run}:", shell_words(
        command.command
    )


def _why_no_command(report: Report, time: Time, breakdown: Breakdown) -> str:
    if not report.workload:
        return "To see what compiles after loading too, analyze a script or give --workload."
    if time.run > time.total / 2:
        return "Most of it is running, which no caching shortens. Julia's Profile shows where that goes."
    if time.load > time.total / 2 and breakdown.loads and not breakdown.cures:
        return f"Most of it is loading, which only fewer packages shorten. {breakdown.loads[0].package} takes the longest."
    return ""


def is_only_time(report: Report) -> bool:
    """Return whether the input has only times, and says nothing of invalidation."""
    return report.time is None and report.breakdown is not None
