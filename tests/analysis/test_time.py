"""The split of the wait and the next command, from given times."""

import pytest
from msgspec.structs import replace
from support import PAIR

from snoopcollapse import capture
from snoopcollapse.analysis.report.build import build
from snoopcollapse.analysis.time.breakdown import _next
from snoopcollapse.capture.schema import CommandWords, FirstCallRow, LoadTimes, TimeSplit, WorkloadRow
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.render import time_words


def timed(job, seconds=10, compiling=8, mine=(), calls=()):
    trace = capture.read_bytes(PAIR["1.10"].read_bytes(), "the pair")
    split = TimeSplit(
        seconds,
        own=1,
        first={"UnicodePlots": 3},
        calls=list(calls),
        counts={"UnicodePlots": 25} if calls else {},
    )
    trace.capture = replace(
        trace.capture,
        run=replace(trace.capture.run, named=("ReverseDiff", "UnicodePlots"), mine=mine),
        workload=WorkloadRow("w", None, compiling, 0, [], split),
        startup=LoadTimes(0.25, 1.75),
        job=job,
    )
    return build(trace)


def test_julias_timer_is_shared_out_as_the_instances_times_are():
    time = timed(CommandWords()).time
    assert (time.total, time.first_compile, time.own_compile, time.run) == (12, 6, 2, 2)


def test_threads_cannot_compile_for_longer_than_the_clock_says():
    time = timed(CommandWords(), seconds=4).time
    assert (time.total, time.first_compile, time.own_compile, time.run) == (6, 3, 1, 0)


@pytest.mark.parametrize(
    ("job", "mine", "command", "seconds"),
    [
        (CommandWords(("s.jl",), "s.jl", ("-x",)), (), "heal s.jl --into Quick", 6),
        (CommandWords(("A", "--workload", "f(1)")), (), "heal A --workload 'f(1)' --into Startup", 6),
        (CommandWords(("A",)), ("UnicodePlots",), "fix A --precompile --mine UnicodePlots", 6),
    ],
)
def test_the_next_command(job, mine, command, seconds):
    report = timed(job, mine=mine)
    assert (time_words.advice(report)[0][1], report.breakdown.next.seconds) == (
        f"snoopcollapse {command}",
        seconds,
    )


def test_the_command_for_edits_keeps_mine():
    report = timed(CommandWords(("A",)), mine=("ReverseDiff",))
    slow = replace(report, plan=(replace(report.plan[0], seconds=7),))
    command = _next(slow, report.time, report.breakdown, CommandWords(("A",))).command
    assert command == ("snoopcollapse", "fix", "A", "--mine", "ReverseDiff")


def test_no_command_is_offered_for_code_that_only_runs_long():
    report = timed(CommandWords(("s.jl",), "s.jl"), compiling=0.2)
    assert report.breakdown.next is None and time_words.advice(report)[0][0].startswith(
        "Most of it is running"
    )


def test_a_script_is_offered_both_ways_and_an_old_captures_arguments_are_not_shown():
    report = timed(CommandWords(("s.jl",), "s.jl", ("opensesame",)))
    run = "run this, with -- and the script's arguments after it:"
    assert time_words.advice(report) == [
        (f"To save up to 6.00 s at each start, {run}", "snoopcollapse heal s.jl --into Quick"),
        (f"The script's own code takes 2.00 s to compile. {time_words.OWN_CODE}", ""),
        ("To edit and run again, stay in one Julia session and use Revise.", ""),
    ]


def test_what_a_list_leaves_out_is_counted():
    calls = [FirstCallRow("UnicodePlots", f"f{number}()", 0.1, None) for number in range(20)]
    report = timed(CommandWords(), calls=calls)
    (package,) = time_words.rows(report)[3].parts
    assert (package.parts[-1].label, package.parts[-1].seconds) == ("… 5 more", pytest.approx(2))
    shown = time_words.first_of(package.parts, 3)
    assert (shown[-1].label, sum(row.seconds for row in shown)) == (
        "… 22 more",
        pytest.approx(package.seconds),
    )


@pytest.mark.parametrize("reason", ["OutOfMemoryError()", "Julia was ended by a signal: Killed."])
def test_a_lack_of_memory_is_not_laid_to_the_disk(reason):
    hint = Failed(reason, "Loading").hint
    assert "memory" in hint and "disk" not in hint
