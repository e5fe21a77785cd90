"""What the recorder finds in a flood: in the demo's, and in the real pair's if a project has it."""

import os
import shutil

import pytest
from support import FIXTURES, write_package, write_project

import snoopcollapse


def test_two_folders_show_no_difference(lts, tmp_path):
    one, other = (
        snoopcollapse.analyze(
            "FloodDiff",
            "TinyPlots",
            project=shutil.copytree(FIXTURES / "demo", tmp_path / name),
            julia=lts,
            progress=False,
        )
        for name in ("one", "the other")
    )
    result = snoopcollapse.diff(one, other, "TinyPlots")
    assert (result.changes, result.warnings, result.passed) == ((), (), True)
    assert [group.id for group in one.groups] == [group.id for group in other.groups] != []


def test_the_other_load_order_points_at_the_flood_too(lts):
    report = snoopcollapse.analyze(
        "TinyPlots", "FloodDiff", project=FIXTURES / "demo", julia=lts, progress=False
    )
    top = report.groups[0]
    assert report.summary.causes < 50 and len(top.causes + top.also_matching) == 2000
    assert "more methods from FloodDiff also match" in report.to_text()


def test_code_that_users_do_not_run_is_marked(newest, tmp_path):
    source = """module Mine
import Host
@noinline describe(xs) = string(Host.size_of(xs[1]))
const TEXT = describe(Any[1])
@noinline used(xs) = Host.size_of(xs[1])
precompile(used, (Vector{Any},))
end"""
    host = write_package(tmp_path / "Host", "Host", "module Host\n@noinline size_of(x) = 1\nend")
    project = write_project(tmp_path, [host, write_package(tmp_path / "Mine", "Mine", source, ["Host"])])
    report = snoopcollapse.analyze(
        "Mine",
        code="Mine.Host.size_of(::Symbol) = 2",
        mine="Mine",
        project=project,
        julia=newest,
        progress=False,
    )
    assert {step.at.function: step.why_unused for step in report.plan} == {
        "describe": "precompiling",
        "used": None,
    }


def test_the_real_pair(newest, monkeypatch):
    if not (project := os.environ.get("SNOOPCOLLAPSE_TEST_PAIR")):
        pytest.skip("SNOOPCOLLAPSE_TEST_PAIR names no project with ReverseDiff and UnicodePlots")
    monkeypatch.delenv("JULIA_DEPOT_PATH")
    report = snoopcollapse.analyze(
        "ReverseDiff", "UnicodePlots", project=project, julia=newest, progress=False
    )
    edges = [(group.id, edge) for group in report.groups[:10] for edge in group.edges]
    found = {(group, site.dependent) for group, edge in edges for site in edge.sites if site.at.line}
    assert len(found) >= 0.9 * len(
        {(group, dependent) for group, edge in edges for dependent in edge.dependents}
    )
    assert len(report.content) < 1_000_000 and report.summary.unattributed == 0
