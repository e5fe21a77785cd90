"""Patterns and trees leave nothing out."""

from collections import Counter

import pytest
from builders import INSERT, Builder
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support import CAPTURES

import snoopcollapse
from snoopcollapse.analysis.patterns.finding import Signature, expanded, patterns
from snoopcollapse.analysis.patterns.of_report import of_causes, of_instances
from snoopcollapse.analysis.report.families import groups_of
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.rows import Trees
from snoopcollapse.render.pattern_lines import written

leaves = st.sampled_from(
    ["Int64", "Any", "<:Real", "M.T", "typeof(+)", 'var"a, {b"', ":$x", "()", "…", "", "}", "(:a,)"]
)
types = st.recursive(
    leaves,
    lambda inner: st.builds(
        lambda name, items: f"{name}{{{', '.join(items)}}}",
        st.sampled_from(["Tuple", "V"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
calls = st.builds(
    lambda callee, arguments, end: f"{callee}({', '.join(f'::{each}' for each in arguments)}){end}",
    st.sampled_from(["f", "M.g", "(::Colon)", "V{T}", '(::var"#1#2"{Int64})']),
    st.lists(types, max_size=3),
    st.sampled_from(["", "", " where T", " where {T<:V{S}, S}"]),
)


def every_row(rows):
    """Depth first, with no recursion."""
    pending = [*reversed(rows)]
    while pending:
        yield (row := pending.pop())
        pending += reversed(row.children)


@given(
    st.lists(calls | st.text('f(){}:, "', max_size=12), max_size=12),
    st.lists(st.sampled_from(["x", "f", "x_1", ""])),
)
def test_expanding_the_patterns_gives_back_the_signatures(texts, names):
    found = patterns([Signature(text) for text in texts], names)
    assert Counter(text for pattern in found for text in expanded(pattern)) == Counter(texts)
    assert sum(pattern.count for pattern in found) == len(texts)


def test_holes_are_named_joined_and_ordered():
    rows = [
        ("Int64", "Int8", "Char"),
        ("Int64", "Int8", "Bool"),
        ("Real", "Signed", "Char"),
        ("Real", "Signed", "Bool"),
    ]
    signatures = [
        Signature(f"f(::{z}, ::V{{{x}}}, ::{y}, ::Nothing)", (2, 3) * (x == "Real")) for x, y, z in rows
    ]
    (pattern,) = patterns(signatures, ["z", "x", "", "same"])
    assert written(pattern) == "f(::$z, ::V{$x}, ::$arg3, ::Nothing)" and pattern.rows is None
    assert [(hole.names, hole.values) for hole in pattern.holes] == [
        (("x", "arg3"), (("Real", "Signed"), ("Int64", "Int8"))),
        (("z",), (("Char",), ("Bool",))),
    ]
    assert len(patterns(signatures[1:])[0].rows) == 3


def check_trees(report, item):
    groups = groups_of(report, item)
    for whole in (False, True):
        top = Trees(report, whole=whole).of(groups)
        rows = [*every_row(top)]
        assert {index for row in rows for index in row.instances} == callers.members(report, *groups)
        assert sum(row.lost for row in top) == sum(row.own for row in rows) == item.lost
        assert all(row.lost == row.own + sum(child.lost for child in row.children) for row in rows)
    return rows


@given(
    st.sets(st.integers(0, 11), min_size=1, max_size=4),
    st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=24),
    st.lists(st.tuples(st.integers(0, 5), st.integers(1, 2)), min_size=12, max_size=12),
)
def test_a_tree_has_exactly_its_groups_instances(direct, links, owners):
    """Half of the methods are Julia's own, and some share a name and a line, as those for keywords do."""
    b = Builder()
    methods = {(n, copy): b.method(f"f{n}", "Base" if n % 2 else "Mine", n + 1) for n, copy in owners}
    b.capture.packages[:] = [
        replace(row, kind="base") if row.name == "Base" else row for row in b.capture.packages
    ]
    instances = [
        b.instance(f"f{owner[0]}", method=methods[owner], argument=f"T{at}")
        for at, owner in enumerate(owners)
    ]
    log = [b.signature("edge(::Any)"), "insert_backedges_callee", 1, b.methods([b.method("edge")])]
    log += [entry for at in direct for entry in (instances[at], "verify_methods", 1)]
    log += [
        entry
        for callee, caller in links
        for entry in (instances[caller], "verify_methods", instances[callee])
    ]
    report = b.log(*log).report().data
    for group in report.groups:
        check_trees(report, group)


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(CAPTURES / "pair-verdicts-julia-1.12.capture").data


def test_the_real_pair_loses_nothing(pair):
    for item in (pair.families[0], *pair.groups[10:20]):
        for branch in (branch for row in check_trees(pair, item) for branch in row.branches):
            texts = (text for pattern in of_instances(pair, branch.instances) for text in expanded(pattern))
            assert Counter(texts) == Counter(pair.instances[index].signature for index in branch.instances)
    flood = [pair.causes[index] for index in pair.groups[12].causes]
    found = of_causes(flood)
    assert (len(flood), len(found), {pattern.rows for pattern in found}) == (2001, 10, {None})
    assert {len(hole.values) for pattern in found for hole in pattern.holes} == {111, 42, 9, 6}
    assert Counter(text for each in found for text in expanded(each)) == Counter(
        cause.signature for cause in flood
    )


def test_a_run_of_julias_own_methods_is_one_row():
    b = Builder()
    log = [entry for n in range(30) for entry in (b.instance(f"inner{n}", "Base"), n + 1)]
    b.capture.packages[0] = replace(b.capture.packages[0], kind="base")
    report = b.log(
        *log, b.instance("mine", "Mine"), 31, b.instance("callee"), INSERT, b.method("callee"), INSERT
    ).report()
    lines = report.to_text().splitlines()
    (at,) = (at for at, line in enumerate(lines) if "through Base: inner0, inner1" in line)
    assert "└─ mine(::Any)  Mine/src/a.jl:1" in lines[at + 1]
    assert all(f"inner{n}(::Any)" in report.groups[0].to_text(everything=True) for n in range(30))
