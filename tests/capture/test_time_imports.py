"""A pasted `@time_imports`."""

import json

import pytest
from builders import report_of

from snoopcollapse.capture.schema import Load

PASTE = """julia> @time_imports using Settings, Plots
      3.0 ms  Labels
               ┌ 60.0 ms Settings.Inner.__init__() 99.00% compilation time (<1% recompilation)
               ├ 20.0 ms Settings.__init__()
    100.0 ms  Settings 80.00% compilation time (50% recompilation)
      0.5 ms  Labels → LabelsDatesExt
   1.2e6 ms  Plots
"""
LOADS = (
    Load("Plots", None, 1200, None, 0, 0),
    Load("Settings", None, 0.1, 0.08, pytest.approx(0.08), pytest.approx(0.04)),
    Load("Labels", None, 0.003, None, 0, 0),
    Load("LabelsDatesExt", "Labels", 0.0005, None, 0, 0),
)


@pytest.mark.parametrize(
    "content",
    [
        PASTE.encode(),
        PASTE.replace("\n", "\r\n").encode("utf-16"),
        ("```julia\n" + PASTE.replace("\n", "\n> ") + "```").encode(),
        PASTE.replace("Settings 80", "Settings\x1b[36m 80").replace(" ", "\xa0").encode(),
        "".join(f"2026-01-02T03:04:05.678Z {line}\n" for line in PASTE.splitlines()).encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(content):
    report = report_of(content)
    assert (report.data.breakdown.loads, report.warnings) == (LOADS, ())
    assert report.data.breakdown.next.command == ("snoopcollapse", "analyze", "Settings", "Plots", "--time")


def test_it_ends_with_the_command_and_claims_nothing_of_invalidation():
    report = report_of(PASTE.encode())
    text = report.to_text()
    assert text.splitlines()[-1].strip() == "snoopcollapse analyze Settings Plots --time"
    assert "The __init__ of Settings compiles code" in text
    for shown in (text, report.to_text(by="plan"), report.to_markdown(), report._repr_html_()):
        assert "instances invalidated" not in shown
    assert json.loads(report.to_json())["time"] is None


def test_what_cannot_be_read_is_counted():
    report = report_of(
        PASTE.replace("3.0 ms", "3,0 ms").partition("    100.0")[0].encode()
        + b"  1.0 ms  A\n 2.0 ms B.__init__()"
    )
    assert [warning[:20] for warning in report.warnings] == ["Left out: 1 line wit", "The text ends before"]


def test_a_line_that_lost_its_unit_is_counted():
    report = report_of(b"      1.5 ms  First\n     12.5  Second\n      2.5 ms  Third\n")
    assert report.warnings == ("Left out: 1 line with a time that could not be read.",)
