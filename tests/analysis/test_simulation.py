"""The simulation of an edit, against a replay of the whole load that keeps nothing between edits."""

import heapq
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from support import CAPTURES

import snoopcollapse
from snoopcollapse.analysis.graph.savings import what_if
from snoopcollapse.analysis.graph.simulation import Cut, Simulation
from snoopcollapse.analysis.model import BrokenCall, CodeNode, Graph, Instance


def replay(report, deleted, fixed):
    """Causes strike in the order of their worlds. An unchecked caller goes only with a callee that had loaded."""
    graph, pending, struck = report.graph, [], set()
    for number, call in enumerate(graph.calls):
        worlds = [
            report.causes[cause].world for cause in graph.cause_sets[call.causes] if cause not in deleted
        ]
        if worlds and number not in fixed:
            heapq.heappush(pending, (min(worlds), call.piece))
    while pending:
        world, number = heapq.heappop(pending)
        if number not in struck:
            struck.add(number)
            piece = graph.pieces[number]
            for caller in piece.callers + (piece.unchecked if world > piece.world else ()):
                heapq.heappush(pending, (world, caller))
    return struck


def made_up(pieces, calls, worlds):
    """A piece is (world, callers, unchecked callers), a call (piece, causes), and `worlds` are the causes'."""
    return SimpleNamespace(
        workload=None,
        causes=[SimpleNamespace(world=world) for world in worlds],
        instances=[Instance(None, f"f{n}()", 1, None, (), None) for n in range(len(pieces))],
        graph=Graph(
            True,
            tuple(
                CodeNode(n, True, "rejected", None, tuple(callers), False, world, tuple(unchecked))
                for n, (world, callers, unchecked) in enumerate(pieces)
            ),
            tuple(BrokenCall(piece, "g()", n) for n, (piece, _) in enumerate(calls)),
            tuple(tuple(causes) for _, causes in calls),
        ),
    )


@st.composite
def loads(draw):
    count, worlds = draw(st.integers(2, 8)), draw(st.lists(st.integers(1, 6), min_size=2, max_size=5))
    some, causes = st.sets(st.integers(0, count - 1), max_size=2), st.integers(0, len(worlds) - 1)
    pieces = [(draw(st.integers(0, 5)), draw(some) - {n}, draw(some) - {n}) for n in range(count)]
    calls = [(n, draw(st.sets(causes, min_size=1, max_size=3))) for n in range(count) if draw(st.booleans())]
    while missed := set(range(count)) - replay(made_up(pieces, calls, worlds), (), ()):
        calls.append((min(missed), {draw(causes)}))
    edit = st.tuples(st.sets(causes, max_size=1), st.sets(st.integers(0, len(calls) - 1), max_size=1))
    return made_up(pieces, calls, worlds), draw(st.lists(edit, min_size=1, max_size=5))


@settings(max_examples=600)
@given(loads())
def test_each_edit_in_turn_leaves_what_a_replay_does(load):
    report, edits = load
    simulation, deleted, fixed = Simulation(report), set(), set()
    left = len(report.instances)
    for causes, calls in edits:
        deleted, fixed = deleted | causes, fixed | calls
        backedges = frozenset(n for n, backedge in enumerate(simulation.backedges) if backedge.call in calls)
        left -= simulation.count(simulation.make(Cut(backedges, frozenset(causes))))
        expected = replay(report, deleted, fixed)
        assert (simulation.holder.keys(), left) == (expected, len(expected))
    assert what_if(report, deleted, fixed).lost == len(report.instances) - left


def test_a_later_cause_reaches_a_caller_in_a_cycle():
    """CodeNode 1 calls piece 0 unchecked. Cause 0 rejects both at load, and cause 1 comes afterwards."""
    report = made_up([(2, [], [1]), (2, [], [])], [(0, [0, 1]), (1, [0])], [1, 3])
    assert [what_if(report, causes, ()).lost for causes in ({0}, {1}, {0, 1})] == [0, 0, 2]
    assert what_if(report, (), {1}).lost == 1


def test_the_plan_and_saves_agree_on_the_real_pair():
    report = snoopcollapse.load(CAPTURES / "pair-whole-julia-1.12.capture", mine="ReverseDiff")
    data, deleted, total = report.data, set(), 0
    healed = {n for n, instance in enumerate(data.instances) if instance.healed_by}
    assert len(data.plan) > 5 and any(piece.unchecked for piece in data.graph.pieces)
    for step in data.plan[:5]:
        deleted, total = deleted | set(step.cuts.deleted), total + step.saves
        assert report.saves(methods=[data.causes[n] for n in deleted]).lost == total
        pieces = (data.graph.pieces[n] for n in replay(data, deleted, ()))
        assert len({piece.instance for piece in pieces if piece.lost} - healed) == data.summary.left - total
