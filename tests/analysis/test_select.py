import pytest
from support import CAPTURES, PAIR, VERSIONS

import snoopcollapse
from snoopcollapse import InputError


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR["1.10"])


@pytest.mark.parametrize("version", VERSIONS)
def test_nine_in_ten_direct_dependents_of_the_top_groups_have_a_line(version):
    groups = snoopcollapse.load(PAIR[version]).groups[:10]
    direct = {(group.id, d) for group in groups for edge in group.edges for d in edge.dependents}
    found = {
        (group.id, site.dependent)
        for group in groups
        for edge in group.edges
        for site in edge.sites
        if site.at.line
    }
    assert len(found) >= 0.9 * len(direct)


def test_the_other_load_order_points_at_the_flood_too():
    report = snoopcollapse.load(CAPTURES / "reversed-julia-1.10.capture")
    assert report.summary.causes < 50
    top = report.groups[0]
    assert sum(cause.name == "materialize" for cause in top.causes + top.also_matching) == 2001
    assert "2,000 more methods from ReverseDiff also match" in report.to_text()


def test_filters_keep_numbers_and_recount(pair):
    narrowed = pair.filter(function="materialize", package="ReverseDiff", min_lost=20)
    assert [group.rank for group in narrowed.groups] == [1]
    assert (narrowed.summary.lost, narrowed.summary.causes) == (pair.groups[0].lost, 2001)
    assert narrowed.data.unfiltered == pair.summary
    assert [g.id for g in pair.filter(min_lost=22).groups] == [g.id for g in pair.groups if g.lost >= 22]
    assert [
        g.causes[0].name for g in pair.filter(module="REPL.LineEdit", function="fixup_keymaps!").groups
    ] == ["deepcopy"]
    assert pair.filter(module="REP").summary.groups == 0


def test_a_package_filter_puts_its_own_lines_first(pair):
    assert pair.fixes[0].at.package == "Base"
    assert pair.filter(package="UnicodePlots.jl").fixes[0].at.package == "UnicodePlots"


def test_why_follows_real_links(pair):
    lines = pair.why("UnicodePlots.barplot").splitlines()
    assert "materialize" in lines[3]
    assert "bargraphics.jl:33" in lines[4]
    assert any("called by  barplot" in line for line in lines)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda report: report.why("barplt"), "Did you mean barplot"),
        (lambda report: report.why("materialize!x"), "No function"),
        (lambda report: report.filter(package="unicodeplot"), "Did you mean UnicodePlots"),
        (lambda report: report.group(99), "the report has 27 groups"),
    ],
)
def test_near_names_are_suggested(pair, ask, message):
    with pytest.raises(InputError, match=message):
        ask(pair)


def test_a_group_is_found_by_number_id_or_prefix(pair):
    group = pair.groups[2]
    assert pair.group(3) == pair.group(group.id) == pair.group(group.id[:6]) == group
