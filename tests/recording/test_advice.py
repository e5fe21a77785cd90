"""Call sites, reasons, blame and workloads, recorded on each Julia."""

import pytest
from support import FIXTURES, LOOP, lost_functions, write_package, write_project

import snoopcollapse

WEAK = (FIXTURES / "packages/Weak/src/Weak.jl").read_text().splitlines()
REASONS = {
    "argument": "shape",
    "field": "Holder.shape",
    "container": "shapes",
    "box": "shape",
    "global": "current",
    "nospecialize": "shape",
    "value": "",
    "return": "Weak.pick(::Int64)",
}


@pytest.fixture(scope="module", params=["causes first", "victims first"])
def report(request, julia, project):
    causes, victims = ["AddsCircle", "Pirate"], ["Weak", "Fixed", "Painter"]
    packages = causes + victims if request.param == "causes first" else victims + causes
    report = snoopcollapse.analyze(packages, project=project, julia=julia, progress=False)
    assert (report.run.missing, report.run.sites) == ((), "complete")
    return report


def group_of(report, function):
    return next(group for group in report.groups if group.causes[0].name == function)


@pytest.mark.parametrize("kind", REASONS)
def test_the_line_and_the_reason(report, kind):
    line = next(number for number, text in enumerate(WEAK, 1) if text.endswith(f"# {kind}"))
    (fix,) = (fix for fix in report.fixes if (fix.at.package, fix.at.line) == ("Weak", line))
    assert (fix.kind, fix.at.file, fix.at.source) == ("call", "src/Weak.jl", WEAK[line - 1].strip())
    assert (fix.site.argument, fix.site.reason.kind, fix.site.reason.subject) == (1, kind, REASONS[kind])
    assert fix.site.inferred in ("Any", "Shapes.Shape", "Val")


def test_an_abstract_argument_is_followed_into_the_caller(report):
    (site,) = (fix.site for fix in report.fixes if fix.at.function == "from_argument")
    assert (site.origin.kind, site.origin.at.function) == ("container", "passes_argument")


def test_the_twin_loses_nothing(report):
    assert "Fixed" in {package.name for package in report.data.packages}
    assert {method.package for method in report.data.methods} == {"Weak", "Painter"}


def test_whose_fix_it_is(report):
    weak, pirated = group_of(report, "area"), group_of(report, "colour")
    assert (weak.blame, [victim.package for victim in weak.victims]) == ("inference", ["Weak"])
    assert (pirated.blame, lost_functions(pirated)) == ("piracy", ["paint"])
    assert [(fix.at.package, fix.at.line) for fix in report.fixes if fix.kind == "piracy"] == [("Pirate", 6)]


def test_both_matching_methods_are_named_in_either_order(report):
    group = group_of(report, "area")
    assert sorted(cause.line for cause in group.causes + group.also_matching) == [9, 10]
    assert len(group.causes) == (2 if report.run.packages[0] == "AddsCircle" else 1)


def test_base_code_names_the_package_that_compiled_it(julia, tmp_path):
    source = "module Stores\nabstract type Item end\n@noinline label(::Item) = 1\n"
    source += "@noinline each(xs) = foreach(label, xs)\nprecompile(each, (Vector{Item},))\nend"
    project = write_project(tmp_path, [write_package(tmp_path / "Stores", "Stores", source)])
    code = "struct Mine <: Stores.Item end; Stores.label(::Mine) = 2"
    (group,) = snoopcollapse.analyze("Stores", code=code, project=project, julia=julia, progress=False).groups
    assert [(victim.package, victim.compiled_by) for victim in group.victims] == [("Base", "Stores")]


@pytest.mark.parametrize("order", [["AddsCircle", "Heavy"], ["Heavy", "AddsCircle"]])
def test_a_workload_pays_only_for_what_it_runs(julia, project, order):
    workload = "using Shapes; Heavy.measure(Shapes.Shape[Shapes.Square()])"
    report = snoopcollapse.analyze(
        order, workload=workload, project=project, julia=julia, sites=0, progress=False
    )
    work, used, unused = report.data.workload, group_of(report, "area"), group_of(report, "sides")
    assert (work.error, work.recompiled) == (None, 1)
    assert used.data.recompile_seconds == work.seconds > 0
    assert work.julia_recompile_seconds > 0
    assert unused.data.recompile_seconds == 0
    assert "1 group cost it nothing" in report.to_text(everything=True)
    assert {fix.kind for fix in report.fixes} == {"method"}  # call sites were off


def test_running_out_of_time_for_call_sites_is_said(lts, project):
    report = snoopcollapse.analyze(
        "Weak", "AddsCircle", project=project, julia=lts, sites=1e-9, progress=False
    )
    assert report.run.sites == "out_of_time"
    assert "--sites inf" in report.to_text()
    assert report.data.outlook.unjudged == 3
    assert "Julia had judged 3 definitions" in " ".join(report.to_text(by="plan").split())


def test_a_loop_is_found_at_its_head_and_not_at_its_end(julia):
    report = snoopcollapse.analyze(code=LOOP, julia=julia, progress=False)
    assert {site.at.line for site in report.data.graph.sites} == {4}
