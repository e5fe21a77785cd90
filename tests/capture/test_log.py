"""Records that no Julia here writes. Those that one does are in tests/oracle."""

from builders import DISABLE, INSERT, Builder, Ref
from support import lost_functions


def by_cause(report):
    return {"/".join(cause.name for cause in group.causes): lost_functions(group) for group in report.groups}


def test_an_unknown_record_costs_only_itself():
    b = Builder(julia="1.14.0")
    first, second, third = (b.instance(name) for name in ("first", "second", "third"))
    report = b.log(
        *(first, 1, b.instance("a"), INSERT, b.method("a"), INSERT),
        *(second, 1, b.method("new"), "a_new_tag", Ref("?", 0), 5),
        *(third, 1, b.instance("c"), INSERT, b.method("c"), INSERT),
    ).report()
    assert by_cause(report) == {"a": ["first"], "": ["second"], "c": ["third"]}
    assert report.summary.unattributed == 1
    _, warning = report.warnings  # the first is about the version
    assert "Julia 1.14.0" in warning
    assert "a_new_tag" in warning
    assert "No known cause" in report.to_text()


def test_a_log_that_stops_short_keeps_its_dependents():
    b = Builder()
    assert by_cause(b.log(b.instance("b"), 1, b.instance("c"), 2).report()) == {"": ["b", "c"]}


def test_an_invoke_edge_may_name_one_method_or_none():
    """Up to Julia 1.11 the fourth item is then a method, or undefined."""
    b = Builder()
    report = b.log(
        *(b.signature("f(::Int)"), "insert_backedges_callee", 0, b.method("f")),
        *(b.signature("g(::Int)"), "insert_backedges_callee", 1, None),
        *(b.instance("calls_f"), "verify_methods", 0, b.instance("calls_g"), "verify_methods", 1),
    ).report()
    assert by_cause(report) == {"f": ["calls_f"], "": ["calls_g"]}
    assert report.warnings == ()


def test_a_deletion_and_an_unrelated_insertion_are_no_overwrite():
    b = Builder()
    report = b.log(
        *(b.instance("b"), 1, b.instance("a"), DISABLE, b.method("a"), DISABLE),
        *(b.method("a", argument="Int"), INSERT),
    ).report()
    assert [cause.kind for cause in report.groups[0].causes] == ["delete"]


def test_a_binding_tag_may_stand_alone():
    """`jl_maybe_log_binding_invalidation(NULL)` logs the tag with nothing before it."""
    report = Builder(julia="1.12.5").log("jl_maybe_log_binding_invalidation").report()
    assert (report.summary.lost, report.warnings) == (0, ())
