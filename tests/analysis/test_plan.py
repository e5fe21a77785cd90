"""The plan, on made-up graphs and on the recorded pair."""

import json
from collections import Counter
from itertools import pairwise

import pytest
from builders import Builder
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support import CAPTURES, PAIR, cli

import snoopcollapse
from snoopcollapse.capture.schema import (
    CallRow,
    CodeNodeRow,
    Definition,
    GraphRows,
    LineRow,
    SearchRow,
    SiteRow,
    StandingRow,
    VerdictRow,
    WorkloadRow,
)

WHOLE_PAIR = CAPTURES / "pair-whole-julia-1.12.capture"


def graph_report(
    owners, links, calls, causes, abstract=(), seconds=None, mine="Mine", verdicts=(), interpreter=False
):
    """CodeNode n is a function of owners[n]. A link is (caller, callee, lines), a call (piece, causes, lines), a cause (package, use)."""
    b = Builder(julia="1.12.5", source="images", sites="complete", mine=(mine,))
    b.package(mine)
    instances = [b.instance(f"f{n}", owner, line=1000 * n + 1) for n, owner in enumerate(owners)]
    rows = b.capture.instances
    # Julia's own compiler is in no package's image, but a package's `interpreter` is.
    owned = [interpreter or owner != "Compiler" for owner in owners]
    rows[:] = [
        replace(row, compiled_by=b.package(mine)) if own else row
        for row, own in zip(rows, owned, strict=True)
    ]
    methods = [b.method(f"cause{n}", package, line=10**6 + 100 * n) for n, (package, _) in enumerate(causes)]
    b.capture.definitions.extend(
        Definition(m.row, None, None, StandingRow(use, "", None))
        for m, (_, use) in zip(methods, causes, strict=True)
    )

    b.capture.verdicts.extend(
        VerdictRow([methods[n].row], word, "f(::A) was tried.", False) for n, word in verdicts
    )

    def search(kind, value, piece, lines):
        sites = tuple(
            SiteRow(LineRow(piece, "src/a.jl", 1000 * piece + line, "g(x)"), 1, "Any") for line in lines
        )
        b.capture.searches.append(SearchRow(kind, value, piece, sites))

    pieces = [
        CodeNodeRow(
            instance.row,
            "rejected",
            True,
            10,
            0,
            sorted({callee for caller, callee, _ in links if caller == n}),
            n in abstract,
        )
        for n, instance in enumerate(instances)
    ]
    broken = []
    for number, (piece, found, lines) in enumerate(calls):
        edge, listed = b.signature(f"g{number}(::Any)"), b.methods([methods[cause] for cause in found]).row
        broken.append(CallRow(piece, "t", edge.row, listed, b.methods([]).row, listed))
        search("t", edge.row, piece, lines)
    for caller, callee, lines in links:
        search("i", callee, caller, lines)
    workload = seconds and WorkloadRow("work()", None, 9, 9, list(seconds.items()))
    b.capture = replace(b.capture, graph=GraphRows(True, pieces, broken), workload=workload)
    return b.report()


def still_lost(data, steps):
    """A fresh walk, which knows nothing of the planner: what is lost once the steps' cuts are made."""
    graph = data.graph
    deleted = {cause for step in steps for cause in step.cuts.deleted}
    narrowed = {cause for step in steps for cause in step.cuts.narrowed}
    calls = {call for step in steps for call in step.cuts.calls}
    links = {link for step in steps for link in step.cuts.links}
    callers = [[c for c in piece.callers if (c, n) not in links] for n, piece in enumerate(graph.pieces)]

    def closure(start, following):
        seen, pending = set(start), list(start)
        for number in pending:
            fresh = set(following[number]) - seen
            seen |= fresh
            pending += fresh
        return seen

    def is_broken(call):
        return bool(set(graph.cause_sets[call.causes]) - deleted - (narrowed & set(call.vacuous)))

    lost = closure(
        [call.piece for n, call in enumerate(graph.calls) if n not in calls and is_broken(call)], callers
    )
    # Abstract code in my images is there only for its callers.
    passing = {
        n
        for n, p in enumerate(graph.pieces)
        if (p.abstract or p.compiled_for) and data.instances[p.instance].compiled_by in data.outlook.mine
    }
    callees, all_callees = [[] for _ in callers], [[] for _ in callers]
    for number in passing:
        for caller in graph.pieces[number].callers:
            all_callees[caller].append(number)
            callees[caller] += [number] if caller in callers[number] else []
    for number in passing:
        for caller in graph.pieces[number].compiled_for:
            callees[caller].append(number)
            all_callees[caller].append(number)
    doubtful = closure([callee for _, callee in links if callee in passing], all_callees)
    lost &= closure(set(range(len(callers))) - doubtful, callees)
    left = {graph.pieces[n].instance for n in lost if graph.pieces[n].lost}
    return len(left | {index for index, instance in enumerate(data.instances) if instance.healed_by})


def check_sums(report):
    data = report.data
    assert still_lost(data, ()) == data.summary.lost
    for count in range(1, len(data.plan) + 1):
        assert data.summary.lost - still_lost(data, data.plan[:count]) == sum(
            step.saves for step in data.plan[:count]
        )
    assert all(
        step.saves > 0 and edit.at.package in data.outlook.mine
        for step in data.plan
        for edit in (step, *step.also)
    )
    assert 0 <= data.outlook.planned <= data.outlook.planned + data.outlook.upstream <= data.summary.lost


@st.composite
def graphs(draw):
    """Every piece has a broken call or calls an earlier piece; further links go anywhere, and make cycles."""
    count = draw(st.integers(1, 14))
    causes = draw(
        st.lists(
            st.tuples(st.sampled_from(["Mine", "Other"]), st.sampled_from(["repeats", "needed"])),
            min_size=1,
            max_size=5,
        )
    )
    lines, some_causes = (
        st.lists(st.integers(1, 3), max_size=2, unique=True),
        st.sets(st.integers(0, len(causes) - 1), min_size=1),
    )
    calls, links = [], {}
    for piece in range(count):
        for _ in range(draw(st.integers(0, 2))):
            calls.append((piece, draw(some_causes), draw(lines)))
        if not calls or (calls[-1][0] != piece and not piece):
            calls.append((piece, draw(some_causes), draw(lines)))
        elif calls[-1][0] != piece:
            links[piece, draw(st.integers(0, piece - 1))] = draw(lines)
        for callee in draw(st.sets(st.integers(0, count - 1), max_size=2)) - {piece}:
            links[piece, callee] = draw(lines)
    owners = [draw(st.sampled_from(["Mine", "Other"])) for _ in range(count)]
    return (
        owners,
        [(*pair, found) for pair, found in links.items()],
        calls,
        causes,
        draw(st.sets(st.integers(0, count - 1))),
    )


@given(graphs())
def test_the_savings_sum_to_a_fresh_walk_and_never_exceed_the_loss(graph):
    check_sums(graph_report(*graph))


@pytest.mark.parametrize("mine", ["UnicodePlots", "ReverseDiff"])
def test_the_savings_sum_on_the_real_pair(mine):
    report = snoopcollapse.load(WHOLE_PAIR, mine=mine)
    data = report.data
    assert data.summary.lost - still_lost(data, data.plan) == data.outlook.planned
    assert sum(step.saves for step in report.plan[:3]) >= 500
    assert {edit.at.package for step in report.plan for edit in (step, *step.also)} == {mine}


CHAIN = [(n + 1, n, []) for n in range(9)]


def test_edits_that_pay_only_together_are_one_step():
    report = graph_report(["Mine"] * 10, CHAIN, [(0, [0], [1]), (0, [0], [2])], [("Other", "needed")])
    (step,) = report.plan
    assert (step.saves, sorted(edit.at.line for edit in (step, *step.also))) == (10, [1, 2])


def test_a_call_stays_broken_while_one_of_its_methods_remains():
    mine, needed, foreign = ("Mine", "repeats"), ("Mine", "needed"), ("Other", "repeats")
    both, with_needed, with_foreign = (
        graph_report(["Other"] * 10, CHAIN, [(0, [0, 1], [1])], [mine, second])
        for second in (mine, needed, foreign)
    )
    assert [(step.saves, len(step.also)) for step in both.plan] == [(10, 1)]
    assert (len(with_needed.plan), [kept.at.function for kept in with_needed.data.outlook.kept]) == (
        0,
        ["cause1"],
    )
    assert (len(with_foreign.plan), with_foreign.data.outlook.upstream) == (0, 10)
    assert [both.saves(methods=names).lost for names in (["cause0"], ["cause0", "cause1"])] == [0, 10]
    assert both.saves(calls=both.groups[0].edges).lost == both.saves(calls="g0(::Any)").lost == 10
    with pytest.raises(snoopcollapse.InputError, match="not a cause"):
        both.saves(methods="cause")


def test_the_place_is_where_my_code_hands_over():
    """Pieces 0 to 4 are Other's, compiled for an abstract argument."""
    links = [(n + 1, n, ([7] if n == 4 else [])) for n in range(9)]
    (step,) = graph_report(
        ["Other"] * 5 + ["Mine"] * 5, links, [(0, [0], [1])], [("Other", "needed")], abstract=range(5)
    ).plan
    assert (step.at.package, step.at.line, step.saves) == ("Mine", 5007, 10)


def test_a_workload_ranks_by_seconds_and_a_diff_shows_them():
    graph = (["Mine"] * 11, CHAIN, [(0, [0], [1]), (10, [1], [1])], [("Other", "needed")] * 2)
    assert [step.saves for step in graph_report(*graph).plan] == [10, 1]
    timed = graph_report(*graph, seconds={10: 2.0, 3: 0.5})
    assert [(step.saves, step.seconds) for step in timed.plan] == [(1, 2.0), (10, 0.5)]
    assert "2.00 s of the workload" in timed.to_text()
    better = graph_report(["Mine"] * 10, CHAIN, graph[2][:1], graph[3], seconds={3: 0.5})
    text = snoopcollapse.diff(timed, better, package="Mine").to_text()
    assert "costs the workload 0.50 s, was 2.50 s" in text
    assert "2.00 s → nothing" in text


def test_without_the_whole_graph_savings_are_bounds():
    report = snoopcollapse.load(PAIR["1.10"])
    assert report.plan and not any(step.exact for step in report.plan)
    assert "saves at most" in report.to_text() and "each saving is an upper bound" in report.to_text(
        by="plan"
    )


@pytest.mark.slow
def test_every_format_has_the_one_list_in_its_order():
    def output(*options):
        return cli("report", WHOLE_PAIR, "--mine", "UnicodePlots", *options).stdout

    steps = json.loads(output("-f", "json"))["plan"]
    # A full line of a terminal leaves out the file's folders.
    places = [f"{step['at']['file'].rpartition('/')[2]}:{step['at']['line']}" for step in steps[:3]]
    for options in ([], ["--by", "plan"], ["--package", "UnicodePlots"], ["-f", "markdown"], ["-f", "html"]):
        text = output(*options).partition("Plan for")[2]
        assert [text.index(place) for place in places] == sorted(text.index(place) for place in places), (
            options
        )
    results = json.loads(output("-f", "sarif"))["runs"][0]["results"]
    edits = [edit for step in steps for edit in (step, *step["also"])]
    assert [r["locations"][0]["physicalLocation"]["region"]["startLine"] for r in results] == [
        e["at"]["line"] for e in edits
    ]


@pytest.mark.slow
def test_the_family_and_the_upstream_plan_of_the_pair():
    family = snoopcollapse.load(WHOLE_PAIR).data.families[0]
    assert family.at.file.endswith("scalars.jl")
    assert len(family.groups) >= 9
    assert cli("show", WHOLE_PAIR, "f1").stdout.splitlines()[0].endswith(f"{family.lost:,} invalidated")
    upstream = cli("report", WHOLE_PAIR, "--by", "upstream").stdout
    assert "Versions: " in upstream
    assert " 1  " in upstream
    assert "no source line" not in upstream


def test_an_unknown_package_is_not_mine():
    done = cli("report", WHOLE_PAIR, "--mine", "UnicodePlot")
    assert done.returncode == 2
    assert "Did you mean UnicodePlots?" in done.stderr


def test_the_verdict_is_only_a_label_and_a_harmful_deletion_is_no_step():
    calls = [(0, [0], []), (10, [1], []), (11, [2], [])]
    verdicts = [(0, "unknown"), (1, "same"), (2, "differs")]
    report = graph_report(["Other"] * 12, CHAIN, calls, [("Mine", "optional")] * 3, verdicts=verdicts)
    assert [(step.verdict, step.saves) for step in report.plan] == [("unknown", 10), ("same", 1)]
    assert report.data.outlook.needed == ("cause2",)
    assert "Agrees on a sample: f(::A) was tried." in report.to_text()


def test_a_step_says_what_it_saves_alone():
    """Pieces 0 and 2 each have a cause, and the chain from 1 on calls both."""
    links = [(1, 0, []), (1, 2, []), (3, 1, []), (4, 0, []), (5, 0, []), (6, 0, []), (7, 0, [])]
    report = graph_report(["Other"] * 8, links, [(0, [0], []), (2, [1], [])], [("Mine", "repeats")] * 2)
    assert [(step.saves, step.saves_alone) for step in report.plan] == [(5, 5), (3, 1)]
    assert "saves 3 (1 alone)" in report.to_text()


def test_the_compilers_code_adds_no_seconds_and_no_rank():
    calls = [(0, [0], []), (10, [1], [])]
    report = graph_report(["Compiler"] * 10 + ["Other"], CHAIN, calls, [("Mine", "repeats")] * 2)
    assert [(step.saves, step.compile_seconds) for step in report.plan] == [(1, 1e-5), (10, 0)]


@pytest.mark.parametrize("how", [{"seconds": {0: 1.0, 1: 1.0}}, {"interpreter": True}])
def test_the_compilers_code_is_not_free_if_it_is_run_in_the_latest_world(how):
    (step,) = graph_report(["Compiler"] * 2, CHAIN[:1], [(0, [0], [])], [("Mine", "repeats")], **how).plan
    assert (step.unused, step.why_unused, step.compile_seconds) == (0, None, 2e-5)


def test_a_small_step_never_stands_above_a_far_larger_one():
    """Eight lines hold the chain, which is more than are tried together. Each holds a piece of its own too."""
    links = [(n + 1, n, []) for n in range(8, 60)] + [(8, n, []) for n in range(8)]
    report = graph_report(["Mine"] * 61, links, [(n, [0], [1]) for n in range(8)], [("Other", "needed")])
    saves = [step.saves for step in report.plan]
    assert (sum(saves), saves) == (61, sorted(saves, reverse=True))


@pytest.mark.parametrize(
    "capture", sorted(CAPTURES.glob("pair-*julia-1.1[234].capture")), ids=lambda path: path.stem
)
def test_real_plans_are_in_the_order_of_their_seconds(capture):
    seconds = [step.compile_seconds for step in snoopcollapse.load(capture).plan if step.compile_seconds]
    assert all(below <= 1.5 * above + 0.005 for above, below in pairwise(seconds))


def test_a_dependencys_edit_is_named_where_mine_has_none():
    report = graph_report(["Other"] * 10, CHAIN, [(0, [0], [])], [("Theirs", "repeats")])
    assert (len(report.plan), [step.saves for step in report.data.outlook.dependency]) == (0, [10])
    for text in (report.to_text(), report.to_markdown(), report.to_html()):
        assert "An edit in Theirs would help" in text


def test_only_one_step_says_or_more():
    """A later step may find that the earlier one has made its saving."""
    plan = snoopcollapse.load(WHOLE_PAIR, mine="UnicodePlots").plan
    assert [step.or_more for step in plan[:3]] == [True, False, False]


def test_a_paste_gets_the_advice_that_its_signatures_allow():
    trees = """inserting hash(t::P.Ticket) @ P /P/src/P.jl:6 invalidated:
   backedges: 1: superseding hash(x) @ Base hashing.jl:28 with MethodInstance for hash(::Any) (20 children)

inserting show(io::IO, ::Type{<:P.Grid{T} where T}) @ P /P/src/P.jl:16 invalidated:
   backedges: 1: superseding show(io::IO, x::Type) @ Base show.jl:9 with MethodInstance for show(::IO, ::Type) (9 children)

inserting hash(t::P.Pair{A, B}, h::UInt64) @ P /P/src/P.jl:26 invalidated:
   mt_backedges: 1: signature Tuple{typeof(hash), Any, UInt64} triggered MethodInstance for Q.f(::Any) (3 children)
"""
    report = snoopcollapse.Report.read(trees.encode(), "the paste")
    assert {step.at.line: step.remedy for step in report.plan} == {
        6: "two_argument_hash",
        16: "show_type",
        26: "optional",
    }


def test_a_method_is_said_to_be_needed_only_with_the_call_that_would_break():
    same, unknown, differs = (
        graph_report(["Other"], [], [(0, [0], [1])], [("Mine", "needed")], verdicts=[(0, verdict)])
        for verdict in ("same", "unknown", "differs")
    )
    assert (len(same.plan), "eeded" in same.to_text()) == (1, False)
    assert (
        "Julia could not tell whether it is needed" in unknown.to_text() and unknown.data.outlook.needed == ()
    )
    assert "Needed, since otherwise f(::A) was tried." in differs.to_text()
    assert "Mine could save up to 1 invalidation by doing without a method" in differs.to_text()


def test_a_steps_doubt_names_its_own_call():
    plan = snoopcollapse.load(CAPTURES / "pair-verdicts-julia-1.12.capture").plan
    doubts = Counter(step.evidence for step in plan if step.verdict == "unknown")
    assert len(doubts) > 25 and max(doubts.values()) <= 4
