import random

import networkx as nx
import pytest
from builders import INSERT, Builder
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support import PAIR

import snoopcollapse
from snoopcollapse import capture
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.fold import Folder, walk
from snoopcollapse.capture.schema import WorkloadRow

some = lambda most: st.sets(st.integers(0, most), min_size=1, max_size=4)  # noqa: E731
hits = st.lists(
    st.tuples(st.integers(0, 3), some(5), some(11), st.sampled_from(["now", "indexed", "owned"])), max_size=8
)
links = st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=20)


def written(hits, links, order=0):
    """A log in which each hit has one of the three dialects, and its triples and call graph."""
    b = Builder()
    rows = random.Random(order).sample(range(12), 12)
    instances = {n: b.instance(f"f{n}") for n in rows}
    edges = [b.signature(f"edge{n}(::Any)") for n in range(4)]
    causes = [b.method(f"cause{n}") for n in range(6)]
    calls = nx.DiGraph((f"f{callee}(::Any)", f"f{caller}(::Any)") for callee, caller in links)
    triples, log = set(), []
    for edge, methods, dependents, dialect in random.Random(order).sample(hits, len(hits)):
        triples |= {(f"cause{m}", f"edge{edge}(::Any)", f"f{d}(::Any)") for m in methods for d in dependents}
        calls.add_nodes_from(f"f{d}(::Any)" for d in dependents)
        matches = b.methods([causes[m] for m in methods])
        log += [edges[edge], "insert_backedges_callee", 3, matches] if dialect == "indexed" else []
        for instance in (instances[d] for d in dependents):
            if dialect == "now":
                log += [entry for m in methods for entry in (instance, 0, edges[edge], causes[m], INSERT)]
            elif dialect == "indexed":
                log += [instance, "verify_methods", 3]
            else:
                code = b.code(instance)
                log += [edges[edge], "insert_backedges_callee", code, matches, code, "verify_methods", code]
    lost = below(calls, {dependent for _, _, dependent in triples})
    for callee, caller in links:
        log += [instances[caller], "verify_methods", instances[callee]] if f"f{callee}(::Any)" in lost else []
    return b.log(*log).report(), triples, calls


def below(calls, start):
    return set(start).union(*(nx.descendants(calls, node) for node in start))


@given(hits, links)
def test_expanding_the_groups_gives_back_exactly_the_triples(hits, links):
    report, triples, calls = written(hits, links)
    data = report.data
    expanded = [
        (data.causes[c].name, e.call, data.instances[d].signature) for c, e, d in callers.triples(data)
    ]
    assert sorted(expanded) == sorted(triples)
    for group in report.groups:
        direct = {data.instances[d].signature for edge in group.edges for d in edge.dependents}
        assert {instance.signature for instance in group.instances} == below(calls, direct)
        assert group.lost == len(below(calls, direct))
    assert report.summary.lost == len(below(calls, {dependent for _, _, dependent in triples}))
    assert (
        len({group.causes for group in data.groups})
        == len({group.id for group in data.groups})
        == len(data.groups)
    )


@given(hits, links)
def test_the_order_of_the_log_leaves_no_mark(hits, links):
    assert written(hits, links, 1)[0].to_json() == written(hits, links, 2)[0].to_json()


def test_a_chain_thousands_deep_renders_in_every_format():
    b = Builder()
    log = [entry for depth in range(5000) for entry in (b.instance(f"link{depth}"), depth + 1)]
    report = b.log(*log, b.instance("callee"), INSERT, b.method("callee"), INSERT).report()
    assert report.summary.lost == 5000
    assert len(report.to_text().splitlines()) <= 60
    assert max(map(len, report.groups[0].to_text(everything=True).splitlines())) < 150
    for text in (
        report.groups[0].to_text(everything=True),
        report.to_json(),
        report.to_html(),
        report.to_dot(),
        report.why("link4999"),
    ):
        assert "link4999" in text
    assert "link0" in report.to_markdown()
    assert "link0" in report.groups[0]._repr_html_()


def test_links_without_code_carry_a_chain_but_are_not_counted():
    b = Builder()
    link, caller, idle = (
        b.instance("link", had_code=False),
        b.instance("caller"),
        b.instance("idle", had_code=False),
    )
    costly = [link, 1, caller, 2, b.instance("a"), INSERT, b.method("a"), INSERT]
    report = b.log(*costly, idle, 1, b.instance("z"), INSERT, b.method("z"), INSERT).report()
    assert (report.summary.lost, report.summary.without_code) == (1, 2)
    assert [(group.causes[0].name, group.lost) for group in report.groups] == [("a", 1)]


def test_a_cycle_with_no_cause_is_unattributed():
    b = Builder()
    one, two = b.instance("one"), b.instance("two")
    report = b.log(one, "verify_methods", two, two, "verify_methods", one).report()
    assert [(group.id, group.lost) for group in report.groups] == [("unattributed", 2)]
    assert report.summary.unattributed == 2


@pytest.mark.parametrize(
    ("version", "lost", "logged", "causes", "groups"),
    [
        ("1.9", 878, 886, 2070, 31),
        ("1.10", 400, 454, 2031, 27),
        ("1.11", 599, 655, 2040, 25),
        ("1.12", 5986, 6009, 2148, 90),
        ("1.13", 5154, 5294, 2143, 86),
        ("1.14", 4867, 4915, 2142, 86),
    ],
)
def test_the_saved_captures_of_the_pair_keep_their_counts(version, lost, logged, causes, groups):
    report = snoopcollapse.load(PAIR[version])
    summary = report.summary
    assert (summary.lost, summary.lost + summary.without_code) == (lost, logged)
    assert (summary.causes, summary.groups, summary.unattributed) == (causes, groups, 0)
    floods = [
        group for group in report.groups if sum(cause.name == "materialize" for cause in group.causes) > 1000
    ]
    assert len(floods) == 1
    assert floods[0].data.flood.package == "ReverseDiff"
    assert len(capture.read_bytes(report.content, "").lost) == logged


def test_a_workloads_time_is_shared_between_groups_and_not_counted_twice():
    b = Builder()
    left, right, both, idle = (b.instance(name) for name in ("left", "right", "both", "idle"))
    for name, tree in (("a", [left, 1, both, 2]), ("b", [right, 1, both, 2]), ("c", [idle, 1])):
        b.log(*tree, b.instance(name), INSERT, b.method(name), INSERT)
    b.capture = replace(b.capture, workload=WorkloadRow("work()", None, 9, 8, [(left.row, 1), (both.row, 4)]))
    report = b.report()
    assert {g.causes[0].name: g.data.recompile_seconds for g in report.groups} == {"a": 3, "b": 2, "c": 0}
    assert (report.data.workload.recompiled, report.data.workload.seconds) == (2, 5)


@pytest.mark.parametrize("seed", range(40))
def test_shared_callers_are_counted_and_folded_as_if_each_group_were_alone(seed):
    """Hubs with trees, diamonds and cycles above them, which some groups enter from the side."""
    chance, b = random.Random(seed), Builder()
    methods = [b.method(f"f{n}", "Victim") for n in range(12)]
    nodes = [b.instance("f", method=chance.choice(methods), argument=f"T{n}") for n in range(120)]
    calls = {(chance.randrange(max(n // 40 * 40, n - 6), n), n) for n in range(120) if n % 40}
    calls |= {(chance.randrange(120), chance.randrange(120)) for _ in range(seed % 5)}
    calls |= {(n, n + 2) for n in chance.sample(range(110), seed % 7)}
    log = [entry for callee, caller in calls for entry in (nodes[caller], "verify_methods", nodes[callee])]
    for n in range(12):
        log += [b.signature(f"g{n}(::Any)"), "insert_backedges_callee", 0, b.methods([b.method(f"g{n}")])]
        for dependent in {chance.choice([0, 40, 80]), chance.choice([0, 40, 80, chance.randrange(120)])}:
            log += [nodes[dependent], "verify_methods", 0]
    data = b.log(*log).report().data

    def tree(roots):
        return [
            (root.lost, [(node.instances, node.lost, depth) for node, depth, _ in walk(root.children)])
            for root in roots
        ]

    together = Folder(data)
    for group in data.groups * 2:
        assert group.lost == sum(data.instances[index].lost for index in callers.members(data, group))
        assert tree(together.fold([group])) == tree(Folder(data).fold([group]))
