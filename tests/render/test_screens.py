"""The first screen, `show` and `why`, on recordings of real packages."""

import json
import re

import msgspec
import pytest
from builders import report_of
from rich.cells import cell_len
from support import CAPTURES, cli

import snoopcollapse
from benchmarks.shapes import shared
from snoopcollapse.analysis.model import Pattern, Report
from snoopcollapse.analysis.patterns.finding import expanded
from snoopcollapse.render import formats
from snoopcollapse.render.commands import ShellCommands
from snoopcollapse.render.page import Page

PAIR = CAPTURES / "pair-verdicts-julia-1.12.capture"
WITH_NAMES = CAPTURES / "pair-julia-1.13.capture"


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR)


@pytest.fixture(scope="module")
def named():
    return snoopcollapse.load(WITH_NAMES)


def screen(report, width, height, view="cause"):
    formats.lay_out(page := Page(width, height=height), report.data, view, ShellCommands("last"), False)
    return page


@pytest.mark.parametrize("capture", sorted(CAPTURES.glob("*.capture")), ids=lambda path: path.stem)
def test_the_first_screen_fits_and_cuts_no_lines_number(capture):
    report = snoopcollapse.load(capture)
    places = {
        f"{each.file.rpartition('/')[2]}:{each.line}" for each in (*report.data.methods, *report.data.causes)
    }
    for width, height in ((80, 23), (100, 40), (160, 50)):
        page = screen(report, width, height)
        assert page.rows <= height
        assert all(cell_len(line) <= width or "snoopcollapse " in line for line in page.text().splitlines())
        assert not re.search(r"\.jl:\d*…", page.text())
        if not report.data.breakdown:
            assert "└─ " in page.text() and "Plan for" in page.text()
            assert places.intersection(re.findall(r"[\w.]+:\d+", page.text()))
    for view in ("victim", "package"):
        assert screen(report, 100, 40, view).rows <= 40


def test_a_line_keeps_its_place_whatever_the_width():
    for width in range(30, 90):
        page = Page(width)
        page.line("a_long_name_" * 4, "  Package/src/deep/file.jl:1234", " and more", right="5,000")
        page.line("together with Package/src/deep/file.jl:1234 in a_function_with_a_long_name")
        first, second = page.text().splitlines()
        assert "file.jl:1234" in first and first.endswith("5,000") and len(first) == width
        assert "file.jl:1234" in second or "file" not in second


def test_the_screen_has_a_tree_to_a_package_and_counts_what_it_hides(pair):
    text = pair.to_text()
    groups, _, plan = text.partition("Plan for")
    assert re.search(
        r"(?s)^f1  .*Matches >.*through Base.*UnicodePlots/src/\S+\.jl:\d+", groups.split("\n\n")[1]
    )
    sizes = {family.id: len(family.groups) for family in pair.data.families}
    shown = sum(sizes.get(number, 1) for number in re.findall(r"(?m)^ ?(f?\d+)  .* invalidated$", groups))
    assert shown + int(re.search(r"(\d+) more groups", groups)[1]) == pair.summary.groups
    assert len(re.findall(r"(?m)^ ?\d+  ", plan)) + int(re.search(r"(\d+) more steps", plan)[1]) == len(
        pair.plan
    )
    assert "--repl" not in text and "--repl" in pair.to_text(by="plan")
    assert (
        len(re.findall(r"(?m)^ ?\d+  .* invalidated$", pair.to_text(everything=True))) == pair.summary.groups
    )


def test_many_packages_get_a_row_each_first():
    lines = report_of(msgspec.json.encode(shared("hub", 20, 0))).to_text().split("\n\n")[1].splitlines()
    assert all(re.match(r"Adds\d+  invalidates code in Mine .* invalidated$", line) for line in lines[:-1])
    assert len(lines) - 1 + int(re.search(r"(\d+) more packages", lines[-1])[1]) == 20


def test_show_is_short_and_all_of_it_is_a_fraction_of_the_signatures(pair):
    assert max(len(group.to_text().encode()) for group in pair.groups[:20]) <= 10_000
    flood = pair.group(13)
    assert (
        "├─ Plot ×30  UnicodePlots/src/plot.jl:270" in flood.to_text() and "42 functions" in flood.to_text()
    )
    in_full = sum(len(each.signature) for each in flood.causes + flood.instances)
    assert len(flood.to_text(everything=True).encode()) < in_full / 3.8


def test_holes_have_their_arguments_names_and_the_abstract_value_is_named(named):
    (flood,) = (group for group in named.groups if len(group.causes) == 2001)
    assert re.search(r"typeof\(\$f\), <:Tuple\{\$bc, ", flood.to_text())
    assert (
        re.search(r"The \d+ differ in [a-z_]+, ", flood.to_text())
        and "differ in argument" not in flood.to_text()
    )
    assert re.search(r"(?m)  [a-z_]+ is Any$", flood.to_text())


def test_show_takes_a_depth_a_package_and_a_step(pair):
    def show(*words):
        return cli("show", PAIR, *words).stdout

    assert "lineplot" in show(13, "--depth", 2) and not re.search(
        r"│  [├└]─|    {3}[├└]─", show(13, "--depth", 1)
    )
    only = show(13, "--package", "ColorSchemes")
    assert "ColorSchemes/src/" in only and "plot.jl:270" not in only
    step = show("step-4")
    assert (
        step.startswith(" 4  UnicodePlots/src/interface/lineplot.jl:79") and pair.plan[3].advice[:40] in step
    )
    assert sum(int(n) for n in re.findall(r"(?m)^Matches .* (\d+)$", step)) <= pair.plan[3].saves
    assert "```text\n" in show(13, "-f", "markdown")


def test_why_gives_the_line_of_each_call(named):
    text = named.why("lineplot", everything=True)
    assert "├─ through Base: promote_type, _promote, promote and Colon" in text
    assert re.search(r"label!.* UnicodePlots/src/plot.jl:472\n.*for row in 1:nrows", text)
    assert re.search(r"lineplot!  UnicodePlots/src/interface/lineplot.jl:97\n.*label!\(plot, :r", text)
    for place in (
        "plot.jl:472",
        "UnicodePlots/src/plot.jl:470",
        "/home/me/.julia/packages/UnicodePlots/aB3xY/src/plot.jl:472",
    ):
        assert "└─ label!" in named.why(place)
    with pytest.raises(snoopcollapse.InputError, match="It is a cause"):
        named.why("tracked.jl:414")


def test_five_steps_stand_alone_in_a_small_answer(pair):
    text = cli("report", PAIR, "--by", "plan", "--top", 5, "-f", "json").stdout
    found = json.loads(text)
    assert len(text.encode()) <= 25_000 and (found["steps"], found["summary"]["lost"]) == (
        len(pair.plan),
        6009,
    )
    assert [(step["number"], step["saves"]) for step in found["plan"]] == [
        (s.number, s.saves) for s in pair.plan[:5]
    ]
    assert (
        found["plan"][3]["at"]["source"] == "return lineplot!(Plot(x, y, z, canvas; pkw...), x, y, z; okw...)"
    )
    around = found["plan"][3]["method"]
    assert around["line"] == 71 and "#lineplot#150" in around["signature"]
    assert found["plan"][0]["method"]["signature"].startswith(">(")


def test_a_groups_json_has_only_its_own_rows(pair):
    own, flood = msgspec.json.decode(cli("show", PAIR, 13, "-f", "json").stdout, type=Report), pair.group(13)
    (group,) = own.groups
    assert [each.signature for each in own.instances if each.lost] == [
        each.signature for each in flood.instances
    ]
    assert [own.causes[index] for index in group.causes] == flood.causes
    assert {text for pattern in group.patterns for text in expanded(pattern)} == {
        c.signature for c in flood.causes
    }
    assert isinstance(group.patterns[0], Pattern) and {each.method for each in own.instances} == set(
        range(len(own.methods))
    )
    for old, new in zip(flood.edges, group.edges, strict=True):
        assert [pair.data.instances[d].signature for d in old.dependents] == [
            own.instances[d].signature for d in new.dependents
        ]
    for call in own.graph.calls:
        assert own.instances[own.graph.pieces[call.piece].instance] and own.graph.cause_sets[call.causes]
    # It is a report like any other, so its trees are the same.
    assert pair.with_data(own).group(13).to_text(everything=True) == flood.to_text(everything=True)


def test_markdown_keeps_a_macros_name_whole(pair):
    step = next(step for step in pair.data.plan if step.remedy == "max_methods")
    text = pair.with_data(msgspec.structs.replace(pair.data, plan=(step,))).to_markdown()
    assert "<code>Base.Experimental.@max&#95;methods 1</code>" in text and "@\u200b" not in text


def test_a_diff_has_the_largest_change_first_and_no_line_of_julias_under_main():
    diff = snoopcollapse.diff(CAPTURES / "script-julia-1.12.capture", CAPTURES / "pair-julia-1.12.capture")
    sizes = [abs(change.new_lost - change.old_lost) for change in diff.changes]
    assert sizes == sorted(sizes, reverse=True)
    assert "Main" not in {finding.at.package for change in diff.changes for finding in change.findings}
    for change in diff.changes:
        count = re.search(r"([\d,]+) methods", change.title)
        assert len(change.added) <= (int(count[1].replace(",", "")) if count else 1), change.title
