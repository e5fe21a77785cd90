"""`fix` on real Julia: each kind of edit, the tempting ones that are wrong, and what it does to the user's files."""

import json
import re
import shutil
import signal
import subprocess

import pytest
from registry import Registry
from support import COMMAND, FIXTURES, LTS, cli, run_julia, write_package, write_project

import snoopcollapse

HOST = """module Host
abstract type Thing end
for f in (:a, :b, :c)
    @eval $f(x::Thing) = x.kg
    @eval @noinline $(Symbol(f, :s))(xs) = $f(xs[1])
    @eval precompile($(Symbol(f, :s)), (Vector{Thing},))
end
end
"""
METHODS = "Host.a(x::Sack) = x.kg\nHost.b(x::Sack) = x.kg\nHost.c(x::Sack) = x.kg\n"
SMALL = f"module Small\nimport Host\nstruct Sack <: Host.Thing; kg::Int; end\n{METHODS}# last\nend"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def small(folder, source=SMALL):
    packages = [
        write_package(folder / "Host", "Host", HOST),
        write_package(folder / "é Small", "Small", source, ["Host"]),
    ]
    return write_project(folder / "env", packages), packages[1] / "src" / "Small.jl"


@pytest.fixture(scope="module")
def fixed(modern, offline, tmp_path_factory):
    """On the older Julia the file has Windows line endings. Only there are the tests run, which takes most of the time."""
    julia, folder = modern.executable, tmp_path_factory.mktemp("fix") / "editable"
    shutil.copytree(FIXTURES / "editable", folder)
    source = folder / "Editable" / "src" / "Editable.jl"
    if modern.version == LTS:
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    settings = {
        "project": write_project(folder / "env", sorted(folder.iterdir())),
        "julia": julia,
        "progress": False,
    }
    before = contents(folder)
    result = snoopcollapse.fix(
        "Editable",
        "Adder",
        mine="Editable",
        test=modern.version == LTS,
        workload="Editable.seen()",
        **settings,
    )
    assert contents(folder) == before
    subprocess.run(
        ["patch", "-p1", "--binary"], cwd=folder / "Editable", input=result.to_text().encode(), check=True
    )
    return result, source, settings


@pytest.mark.parametrize(
    "line",
    [
        "@noinline is_skip(xs) = xs[1] === :skip  # a comment stays",
        "@noinline is_set(xs) = xs[1] !== nothing",
        "    return (let shape = shape; () -> Host.boxed(shape) end)()",
        "@noinline dynamic(xs) = Base.invokelatest(Host.dynamic, xs[1])::Int + 1",
        "    n = code(xs[1])::Int",
        "@noinline seen() = Host.seen(setting(:size)::Int)",
        "    Base.Experimental.@max_methods 1 function corners end",
        "    Base.Experimental.@max_methods 1",
        "for f in (:below,)",
        "Host.span(::Tuple{Nut, Vararg{Nut}}) = 1",
    ],
)
def test_each_kind_of_edit_is_made(fixed, line):
    assert line in fixed[1].read_text().splitlines()


def test_the_tempting_edits_that_are_wrong_are_not_made(fixed):
    text = fixed[1].read_text()
    assert "Host.mass(" not in text
    assert "Host.counted(::Tuple{Vararg{Nut,N}})" in text
    assert "function two end" not in text  # which would set a limit on another package's function
    assert "let last" not in text and "setting(name)::" not in text
    for kept in (
        "= Host.shared(xs[1])\n",
        "= Host.widened(xs[1]) + 1\n",
        "Host.weight(x::Sack) =",
        "Host.after(x::Sack, ::Nothing) =",
    ):
        assert kept in text


def test_the_patch_delivers_its_figure_and_passes_the_tests(fixed):
    result, source, settings = fixed
    again = snoopcollapse.analyze("Editable", "Adder", sites=0, **settings)
    assert again.summary.lost == result.after.lost <= result.before.lost - len(result.edits)
    if result.data.julia.startswith(LTS):
        assert result.data.tests == "passed"
        run_julia(settings["julia"], settings["project"], source.parent.parent / "test" / "runtests.jl")
    assert source.read_bytes().count(b"\r\n") in (0, source.read_bytes().count(b"\n"))


def test_an_edit_that_breaks_a_test_is_dropped(fixed):
    if fixed[0].data.tests == "not run":
        pytest.skip("the package's tests are run on the older Julia")
    (dropped,) = (edit for edit in fixed[0].data.dropped if "tests" in edit.why and edit.remedy != "optional")
    assert (dropped.remedy, dropped.why) == ("assertion", "It breaks the tests: test/runtests.jl:13")
    assert "Host.tested(setting(:mode))\n" in fixed[1].read_text()


def test_each_edit_says_whether_it_is_for_review(fixed):
    result = fixed[0]
    assert result.before.second_run_seconds > 0 < result.after.second_run_seconds
    assert "second run: " in repr(result) and "keeps behaviour" in result._repr_html_()


def test_the_page_has_each_edits_verdict_and_its_own_diff(fixed, visit):
    page, edits = visit(fixed[0].to_html(), viewport={"width": 390, "height": 800}), fixed[0].data.edits
    shown = page.locator("ol > li")
    assert shown.count() == len(edits)
    for item, edit in zip(shown.all(), edits, strict=True):
        assert ("keeps behaviour" in item.locator(".sc-tag").inner_text()) == edit.keeps_behaviour
        assert item.locator(".sc-added, .sc-removed").count() > 0
    egal = page.locator("ol > li", has_text="=== :skip").first
    assert (
        "+@noinline is_skip(xs) = xs[1] === :skip  # a comment stays"
        in egal.locator(".sc-added").all_inner_texts()
    )
    assert "invokelatest" not in egal.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


# What a user could do that the package's author did not think of.
HOSTILE = """
using Editable
using Editable: Host, Sack, Nut, Square
struct Own end
Editable.code(::Own) = :own
Base.:(==)(::Own, ::Symbol) = true
Base.:(==)(::Own, ::Nothing) = true
Host.dynamic(::Own) = 0.5
Editable.SETTINGS[:size] = "large"
for (name, call) in (
    "boxed" => () -> Editable.boxed(true), "mass" => () -> Host.mass(Sack(2)), "proven" => () -> Editable.proven(Any[Own()]),
    "is_skip" => () -> Editable.is_skip(Any[Own()]), "is_set" => () -> Editable.is_set(Any[Own()]), "seen" => Editable.seen,
    "dynamic" => () -> Editable.dynamic(Any[Own()]), "span" => () -> which(Host.span, (Tuple{},)).module,
)
    println(name, " ", try call() catch problem; typeof(problem) end)
end
"""


def test_only_an_edit_that_is_for_review_changes_what_a_hostile_program_sees(fixed, tmp_path):
    result, _, settings = fixed
    original = shutil.copytree(FIXTURES / "editable", tmp_path / "editable")
    projects = write_project(original / "env", sorted(original.iterdir())), settings["project"]
    before, after = (
        run_julia(settings["julia"], project, "-e", HOSTILE).stdout.splitlines() for project in projects
    )
    changed = {old.split()[0] for old, new in zip(before, after, strict=True) if old != new}
    assert changed >= {"proven", "is_skip", "is_set", "seen", "dynamic"}
    lines = (original / "Editable/src/Editable.jl").read_text().splitlines()
    definitions = [re.match(r"(?:@noinline )?(?:function )?(?:Host\.)?(\w+)\(", line) for line in lines]
    kept = {
        next(found[1] for found in reversed(definitions[: edit.at.line]) if found)
        for edit in result.edits
        if edit.keeps_behaviour
    }
    assert kept == {line.split()[0] for line in before} - changed - {"span"} == {"boxed", "mass"}


def test_the_judge_refuses_what_slows_a_loop_or_loses_a_type(fixed):
    reasons = {edit.why for edit in fixed[0].data.dropped if edit.remedy == "invokelatest"}
    assert "keep_looped(::Vector{Float64}) would dispatch at run time inside a loop." in reasons
    assert "keep_typed(::Vector{Float64}) would infer as Any, and not Float64." in reasons


def test_an_edit_that_does_not_precompile_costs_only_itself(lts, tmp_path):
    project, source = small(
        tmp_path, SMALL.replace("# last", '@assert which(Host.b, (Sack,)).module === Small "b is needed"')
    )
    source.chmod(0o755)
    done = cli("fix", "Small", "--project", project, "--julia", lts, "--apply", "-f", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["before"]["lost"], result["after"]["lost"], result["applied"]) == (
        0,
        3,
        1,
        True,
    )
    assert [(d["at"]["line"], "did not precompile" in d["why"]) for d in result["dropped"]] == [(5, True)]
    assert [name in source.read_text() for name in ("Host.a(", "Host.b(", "Host.c(")] == [False, True, False]
    assert source.stat().st_mode & 0o777 == 0o755


def test_that_no_edit_helped_is_an_answer(lts, tmp_path):
    project, _ = small(tmp_path, SMALL.replace("= x.kg", "= x.kg + rand(0:1)"))
    done = cli("fix", "Small", "--project", project, "--julia", lts, "--apply")
    assert (done.returncode, done.stdout.startswith("No edit helped in Small: 3 invalidated")) == (0, True)
    assert "Left for you to edit" in done.stdout and "give --apply --unsafe" in done.stdout


def test_a_file_that_changed_meanwhile_is_not_written(lts, tmp_path):
    project, source = small(tmp_path)
    # Only a copy writes to it. Both sides do the same work, or the patch would be refused as slower.
    file = f'occursin("é", pathof(Small)) ? "{tmp_path / "other"}" : "{source}"'
    workload = f'open(io -> write(io, " "), {file}, "a")'
    done = cli("fix", "Small", "--project", project, "--julia", lts, "--apply", "--workload", workload)
    assert done.returncode == 2 and "has changed since it was read" in done.stderr
    assert "-Host.a(x::Sack) = x.kg" in done.stdout and METHODS in source.read_text()


def test_ctrl_c_gives_the_best_patch_so_far(lts, offline, tmp_path):
    project, source = small(tmp_path)
    (source.parent.parent / "test").mkdir()
    (source.parent.parent / "test" / "runtests.jl").write_text("sleep(600)")
    command = [*COMMAND, "fix", "Small", "--project", project, "--julia", lts, "--test", "--apply"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as child:
        next(line for line in child.stderr if "Running the tests" in line)
        child.send_signal(signal.SIGINT)
        printed = child.communicate(timeout=60)[0]
    assert child.returncode == 130 and "3 → 0 invalidated" in printed and "the patch is untested" in printed
    assert source.read_text() == SMALL


def test_an_installed_package_is_never_written(lts, tmp_path):
    registry = Registry(tmp_path)
    registry.publish("Host", HOST)
    registry.publish("Small", SMALL, ["Host"])
    refused = cli("fix", "Small", "--julia", lts, "--apply", env=registry.variables)
    assert refused.returncode == 2 and "never written to" in refused.stderr
    before = contents(tmp_path / "depot" / "packages")
    done = cli("fix", "Small", "--julia", lts, env=registry.variables)
    assert "3 → 0 invalidated" in done.stdout and "tests were not run" in done.stdout
    assert contents(tmp_path / "depot" / "packages") == before
