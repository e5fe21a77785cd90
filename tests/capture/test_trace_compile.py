"""A pasted `--trace-compile`."""

import subprocess
import textwrap

import pytest
from builders import report_of
from support import FIXTURES

from snoopcollapse import InputError

PASTE = (FIXTURES / "time" / "trace.txt").read_text("utf-8")


def rows(report):
    entries = report.data.breakdown.first_compile
    return [
        (entry.package, call.call.replace(" ", ""), call.seconds, call.why)
        for entry in entries
        for call in entry.calls
    ]


def test_the_seconds_by_package_and_what_was_compiled_again():
    report = report_of(PASTE.encode())
    assert report.to_text().startswith("Compiling 4 calls takes 0.76 s, and 0.75 s of that is in Atlases")
    assert rows(report)[:2] == [
        (
            "Atlases",
            "Atlases.frame(::Base.Dict{Symbol,Any},::Bool)",
            0.6104,
            "compiled again, as it had been invalidated",
        ),
        ("Atlases", "Atlases.legend(::Symbol)", 0.14, None),
    ]


@pytest.mark.parametrize(
    "content",
    [
        PASTE.replace("\n", "\r\n").encode("utf-16"),
        ("julia> @trace_compile f()\n```julia\n> " + PASTE.replace("\n", "\n> ") + "```").encode(),
        PASTE.replace("#=  610", "\x1b[33m#=  610").replace(" ", "\xa0").encode(),
        "".join(f"2026-01-02T03:04:05.678Z {line}\nstep 3\n" for line in PASTE.splitlines()).encode(),
        *(
            "\n".join(textwrap.fill(line, width) for line in PASTE.splitlines()).encode()
            for width in (17, 40, 80)
        ),
    ],
)
def test_it_reads_the_same_however_it_was_saved(content):
    report = report_of(content)
    assert (rows(report), report.warnings) == (rows(report_of(PASTE.encode())), ())


def test_a_line_that_is_cut_off_is_counted():
    report = report_of(PASTE[:-20].encode())
    assert (len(rows(report)), report.warnings) == (3, ("Left out: 1 line cut off or damaged.",))
    with pytest.raises(InputError, match="cut off"):
        report_of(PASTE[:60].encode())


def test_beside_time_imports_it_is_not_dropped_in_silence():
    report = report_of(f"     12.0 ms  Atlases\n{PASTE}".encode())
    assert report.data.breakdown.loads[0].package == "Atlases" and "--trace-compile" in report.warnings[-1]


def test_without_times_the_copies_are_counted():
    keywords = "precompile(Tuple{{typeof(Core.kwcall), NamedTuple{{(:{}, :name), Tuple{{Int64, Int64}}}}, typeof(Plots.line), Int64}})\n"
    text = (
        keywords.format("title")
        + keywords.format("width")
        + "precompile(Tuple{typeof(Base.show), Base.TTY, Plots.Plot{'}'}})"
    )
    report = report_of(text.encode())
    assert report.to_text().startswith("Julia compiled 3 calls, and 3 of them in Plots")
    assert [(row[1], row[3]) for row in rows(report)] == [
        ("Plots.line(…)", "compiled 2 times, once for each set of keywords (title, name | width, name)"),
        ("Base.show(::Base.TTY,::Plots.Plot{'}'})", None),
    ]
    assert rows(report_of(keywords.format("title").encode()))[0][1] == "Plots.line(…;title,name)"


def test_what_julia_prints(newest):
    code = "@noinline a(x) = 1; b(xs) = a(xs[1]); b(Any[1]); a(::Int) = 2; Base.@trace_compile @eval (b(Any[1]); +(1f0, 0x1, 2))"
    done = subprocess.run(
        [newest, "--startup-file=no", "--color=yes", "-e", code], capture_output=True, check=True
    )
    report = report_of(done.stderr)
    calls = [call for entry in report.data.breakdown.first_compile for call in entry.calls]
    assert sum(call.copies for call in calls) == done.stderr.count(b"precompile(") and report.warnings == ()
    assert [call.why for call in calls if call.call.startswith("Main.b(")] == [
        "compiled again, as it had been invalidated"
    ]


def test_a_damaged_line_is_counted():
    damaged = PASTE.replace("precompile(Tuple{", "precompile(Tupl{", 1)
    assert report_of(damaged.encode()).warnings == ("Left out: 1 line cut off or damaged.",)
