"""Each remedy's example, recorded: the plan gives that remedy, and following it saves what the plan said."""

import difflib
import re

import pytest
from msgspec.structs import replace
from support import write_package, write_project

import snoopcollapse
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.candidates import proposals
from snoopcollapse.analysis.plan.remedies.kinds import CallRemedy
from snoopcollapse.analysis.rewrite.splices import edited
from snoopcollapse.api.settings import request_for
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.project import Project
from snoopcollapse.versions import is_within, lists_edges

REMEDIES = remedies.FOR_CALLS | remedies.FOR_METHODS
# By the remedy, and whether the Julia is 1.12 or later.
SKIPPED = {
    ("two_argument_hash", False): "Before 1.12 Julia infers hash(::Any) as Any, and keeps no edge for it",
    ("main_binding", False): "Julia tracks bindings only from 1.12 on",
    ("max_methods", False): "Before 1.12 Julia does not say how many methods a call met",
    ("lazy_string", False): "Before 1.12 Julia does not infer an abstract call on the way to a throw",
    ("captured", True): "From 1.12 on Julia keeps the exact type of a captured type",
}


def why_skipped(name, version):
    if name == "recursion" and not is_within(version, "1.12"):
        return "Only Julia 1.12 gives up on the recursion in this example. test_plan_cases.py has one for later Julias."
    return SKIPPED.get((name, lists_edges(version)))


def record(julia, folder, follow_advice):
    """Three packages, with a module for each remedy."""
    sources = {"Host": [], "Caller": [], "Adder": []}
    for name, remedy in REMEDIES.items():
        example, owner = remedy.example, "Caller" if isinstance(remedy, CallRemedy) else "Adder"
        imports = f"import Host\nfor name in names(Host.R_{name}; all = true)\n"
        imports += f"Base.isidentifier(name) && !(name in (:eval, :include, :__init__, :R_{name})) &&\n"
        imports += f"@eval import Host.R_{name}: $name\nend\n"
        for package, code in (("Host", example.host), ("Caller", example.caller), ("Adder", example.adder)):
            if follow_advice and package == owner:
                assert code.count(example.edit[0]) == 1, name
                code = code.replace(*example.edit)
            sources[package].append(f"module R_{name}\n{'' if package == 'Host' else imports}{code}\nend\n")
    folders = [
        write_package(
            folder / name,
            name,
            f"module {name}\n{''.join(modules)}end\n",
            (["Host"] if name != "Host" else []),
        )
        for name, modules in sources.items()
    ]
    project = write_project(folder, folders)
    snoopcollapse.analyze(
        "Caller", "Adder", project=project, julia=julia, progress=False, save=folder / "capture"
    )
    return folder / "capture"


@pytest.fixture(scope="module")
def recorded(modern, tmp_path_factory):
    julia = modern.executable
    before, after = (record(julia, tmp_path_factory.mktemp("remedies"), follow) for follow in (False, True))
    plans = {mine: snoopcollapse.load(before, mine=mine) for mine in ("Caller", "Adder")}
    assert plans["Caller"].warnings == ()
    return modern.version, before.parent, plans, snoopcollapse.load(after)


def module_at(folder, at):
    lines = (folder / at.package / at.file).read_text("utf-8").splitlines()[: at.line]
    return next(line for line in reversed(lines) if line.startswith("module ")).split()[1]


def lost_in(report, module):
    data = report.data
    return sum(i.lost for i in data.instances if data.methods[i.method].module.endswith(f".{module}"))


@pytest.mark.parametrize("name", REMEDIES)
def test_following_the_advice_saves_what_was_promised(recorded, name):
    version, folder, plans, after = recorded
    if reason := why_skipped(name, version):
        pytest.skip(reason)
    report = plans["Caller" if isinstance(REMEDIES[name], CallRemedy) else "Adder"]
    (step,) = (step for step in report.plan if module_at(folder, step.at) == f"R_{name}")
    together = ["forwards", "companion"]
    assert [edit.remedy for edit in (step, *step.also)] == (together if name in together else [name])
    assert step.exact
    assert step.saves >= lost_in(report, f"R_{name}") > 0
    assert lost_in(after, f"R_{name}") == 0
    assert not any(word in f"{step.advice} {step.about} {step.at.function}" for word in ("#", "  ", " _ "))


def test_the_plans_add_up_to_what_was_saved(recorded):
    _, folder, plans, after = recorded
    sides = {
        f"R_{name}": "Caller" if isinstance(remedy, CallRemedy) else "Adder"
        for name, remedy in REMEDIES.items()
    }
    promised = sum(
        s.saves
        for mine, report in plans.items()
        for s in report.plan
        if sides[module_at(folder, s.at)] == mine
    )
    assert plans["Caller"].summary.left - after.summary.left == promised


def test_ranges_are_those_of_the_call_and_of_the_definition(recorded):
    _, folder, plans, _ = recorded

    def text(at):
        assert at.range.exact
        return (folder / at.package / at.file).read_bytes()[at.range.start : at.range.end].decode()

    calls = {
        step.remedy: text(step.calls[0].at)
        for step in plans["Caller"].plan
        if step.remedy in ("egal", "field", "let")
    }
    assert calls == {"egal": "xs[1] == :skip", "field": "area(holder.shape)", "let": "area(shape)"}
    (repeats,) = (step for step in plans["Adder"].plan if step.remedy == "repeats")
    assert text(repeats.at) == "mass(x::Sack) = x.kg"


@pytest.fixture(scope="module")
def proposed(modern, recorded, tmp_path_factory):
    """By package, its source and the edits that `fix` would try."""
    _, folder, plans, _ = recorded
    request = request_for(["Caller", "Adder"], {"project": folder, "julia": modern.executable})
    project, found = Project.for_user(request, Runner()), {}
    for name, report in plans.items():
        package = next(package for package in report.data.packages if package.name == name)
        copies = PackageCopies(project, package, report.data, tmp_path_factory.mktemp("copies"))
        code = copies.inspect(project, report.data, [])
        code.seen = {}
        # No edit is too small to be proposed.
        original = replace(report.data, outlook=replace(report.data.outlook, planned=0))
        batch = proposals(report.data, original, code, lambda _: True)
        found[name] = copies.files, [edit for proposal in batch for edit in proposal.candidates]
    return found


def changed_lines(old, new):
    return [line for line in difflib.ndiff(old.splitlines(), new.splitlines()) if line[0] in "+-"]


@pytest.mark.parametrize("name", REMEDIES)
def test_the_snapshot_of_input_advice_and_diff(recorded, proposed, snapshot, name):
    version, folder, plans, _ = recorded
    if reason := why_skipped(name, version):
        pytest.skip(reason)
    example, package = REMEDIES[name].example, "Caller" if isinstance(REMEDIES[name], CallRemedy) else "Adder"
    (step,) = (step for step in plans[package].plan if module_at(folder, step.at) == f"R_{name}")
    source, (files, edits) = example.caller if package == "Caller" else example.adder, proposed[package]
    (own,) = (edit for edit in (step, *step.also) if edit.remedy == name)
    advice = re.sub(r"(\.jl):\d+", r"\1", f"{own.advice}\nVerdict: {step.verdict}")
    lines = [
        "# Host",
        example.host,
        "# Caller",
        example.caller,
        "# Adder",
        example.adder,
        "",
        "# Advice",
        advice,
    ]
    lines += changed_lines(source, source.replace(*example.edit))
    for edit in (edit for edit in edits if module_at(folder, edit.at) == f"R_{name}"):
        lines += ["", f"# fix: {edit.what} ({'keeps behaviour' if edit.keeps_behaviour else 'review'})"]
        for file, content in edited(files, edit.splices).items():
            lines += changed_lines(files[file].decode(), content.decode())
    snapshot(f"remedies/{name}.txt", "\n".join(lines) + "\n")


def test_the_plan_shows_the_edit_that_fix_makes(recorded, proposed):
    """These packages allow any Julia, so `fix` writes no LazyString for them."""
    version, folder, plans, _ = recorded
    compared = set()
    for package, (files, edits) in proposed.items():
        for step in (step for step in plans[package].plan if step.change and step.remedy != "lazy_string"):
            for edit in edits:
                if (edit.remedy, module_at(folder, edit.at)) == (step.remedy, module_at(folder, step.at)):
                    ((file, content),) = edited(files, edit.splices).items()
                    lines = changed_lines(files[file].decode(), content.decode())
                    assert [line[2:] for line in lines if line[0] == "+"] == [*step.change.after]
                    compared.add(step.remedy)
    expected = {"egal", "field", "recursion", "broad", "vararg", "repeats", "split_union"}
    assert compared >= {name for name in expected if not why_skipped(name, version)}


def test_invokelatest_is_never_added_to_other_advice(recorded):
    steps = recorded[2]["Caller"].plan
    assert {step.remedy for step in steps if "invokelatest" in step.advice} <= {
        "invokelatest",
        "stub",
        "main_binding",
    }
