import pytest
from support import PAIR

import snoopcollapse
from snoopcollapse import InputError


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR["1.10"])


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


@pytest.mark.parametrize(
    "use",
    [
        lambda report: report.filter(function=["convert"]),
        lambda report: report.filter(min_lost="10"),
        lambda report: report.why(None),
        lambda report: report.group([1]),
        lambda report: report.saves(methods=3),
        lambda report: report.to_text(width="80"),
        lambda report: snoopcollapse.diff(report, report, package=["A"]),
        lambda report: snoopcollapse.diff(report, report.data),
        lambda report: snoopcollapse.load(PAIR["1.10"], mine=[1]),
        lambda report: snoopcollapse.analyze("A", code=["1"]),
        lambda report: snoopcollapse.analyze("A", timeout="10"),
    ],
)
def test_a_wrong_type_is_refused(pair, use):
    with pytest.raises(snoopcollapse.InputError, match=r"must be|has the wrong type"):
        use(pair)
