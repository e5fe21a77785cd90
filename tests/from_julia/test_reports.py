"""A report as a value in Julia: its displays, its fields, its real objects, and that it stays as it was."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from support import run_julia

import snoopcollapse

# Each result is printed on a line of its own, as its name and then JSON.
PRELUDE = """
using SnoopCollapse
say(name, value) = println("@", name, " ", SnoopCollapse.json(value))
text(value, pairs...) = sprint(show, MIME"text/plain"(), value; context = IOContext(devnull, :unused => 0, pairs...))
failure(action) = try action(); nothing catch problem sprint(showerror, problem) end
"""

SESSION = """
@noinline a(x) = 1; @noinline b(xs) = a(xs[1]); @noinline c(xs) = b(xs) + 1; precompile(c, (Vector{Any},))
using Painter
r = @snoopr begin a(::Int) = 2; using Pirate end
mine = only(filter(group -> startswith(group.title, "Main"), r.groups))
first_text = text(r)
say("text", first_text)
say("narrow", text(r, :limit => true, :displaysize => (24, 60), :color => true))
say("lost", r.summary.lost); say("named", Vector{String}(r.run.packages))
say("group", text(mine)); say("step", text(r.plan[1])); say("groups", text(r.groups))
say("why", text(SnoopCollapse.why(r, c))); say("why not", text(SnoopCollapse.why(r, "d")))
say("html", [repr("text/html", shown) for shown in (r, mine, r.plan[1], SnoopCollapse.why(r, c))])
say("in VS Code", showable("juliavscode/html", r))
say("no field", failure(() -> r.summary.lots))
instance(f) = SnoopCollapse.instance_for(only(methods(f)), Tuple{typeof(f),Vector{Any}})
say("instances", SnoopCollapse.instances(mine) == [instance(b), instance(c)])
say("causes", SnoopCollapse.causes(mine) == [which(a, (Int,))])
tree = SnoopCollapse.call_tree(mine)
say("tree", [String(row.call.def.name) for row in (tree, only(tree.callers), only(only(tree.callers).callers))])
SnoopCollapse.report(mine, "--all")

# Compiling and invalidating more must not change the report.
SnoopCollapse.save(joinpath(ARGS[1], "first"), r)
precompile(c, (Vector{Any},)); a(::String) = 3
SnoopCollapse.save(joinpath(ARGS[1], "timed"), r; workload = "c(Any[1])")
SnoopCollapse.save(joinpath(ARGS[1], "second"), r)
say("is same", text(r) == first_text)

fresh = SnoopCollapse.analyze("Painter", Pirate; sites = Inf)
say("fresh", [group.title for group in fresh.groups])
say("fresh instances", failure(() -> SnoopCollapse.instances(fresh.groups[1])))
say("misspelt", failure(() -> SnoopCollapse.analyze("Painter"; site = 1)))
"""


def results(output):
    return {
        name: json.loads(value)
        for name, value in re.findall(r'(?m)^@([a-zA-Z ]+?) (["\[\d].*|true|false|null)$', output)
    }


@pytest.fixture(scope="module", autouse=True)
def command():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        patch.delenv("SNOOPCOLLAPSE_COMMAND", raising=False)
        yield


@pytest.fixture(scope="module")
def session(julia, project, tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("session")
    run_julia(julia, project, "-e", "using Painter, Pirate")
    (folder / "session.jl").write_text(PRELUDE + SESSION)
    done = run_julia(julia, project, folder / "session.jl", folder, checked=True)
    assert "Installing" not in done.stderr, "the command on PATH is of the same revision"
    return results(done.stdout) | {"printed": done.stdout, "folder": folder}


def test_a_recording_displays_as_the_report_and_suggests_julia(session):
    assert (session["lost"], session["named"]) == (3, ["Pirate"])
    assert session["text"].startswith("3 method instances invalidated")
    assert 'SnoopCollapse.report(r.groups[1], "--all")' in session["text"]
    assert "snoopcollapse " not in session["printed"]


def test_the_text_fits_the_screen_and_has_colour_only_there(session):
    assert "\x1b[" in session["narrow"] and "\x1b[" not in session["text"]
    lines = re.sub(r"\x1b\[[\d;]*m", "", session["narrow"]).splitlines()
    assert sum(max(-(-len(line) // 60), 1) for line in lines) <= 21


def test_groups_steps_and_why_display(session):
    assert "└─ c(::Vector{Any})" in session["group"]
    assert "The code that it saves" in session["step"]
    assert "1  Main adds a(::Int64)  (2 invalidated)" in session["groups"]
    assert "c was invalidated by 1 group" in session["why"]
    assert '`SnoopCollapse.report(r, "--by", "victim")`' in session["why not"]
    assert all("<style" in html and re.search(r"\.jl:\d", html) for html in session["html"])
    assert session["in VS Code"]
    assert "The fields are lost, causes" in session["no field"]


def test_a_live_recording_hands_back_real_objects(session):
    assert (session["instances"], session["causes"], session["tree"]) == (True, True, ["a", "b", "c"])


def test_a_recording_is_fixed_when_it_ends(session):
    first, timed, second = (
        snoopcollapse.load(session["folder"] / name) for name in ("first", "timed", "second")
    )
    assert session["is same"]
    assert first.to_json() == second.to_json()
    assert (timed.summary.lost, timed.data.workload.code) == (3, "c(Any[1])")


def test_analyze_records_in_a_fresh_process_whatever_is_loaded_here(session):
    assert [title.split()[0] for title in session["fresh"]] == ["Pirate"]
    assert "Record it with `@snoopr`" in session["fresh instances"]
    assert "There is no setting `site`" in session["misspelt"]


def test_what_julia_compiled_for_a_report_is_not_in_the_next_recording(modern, project):
    """These methods match calls all over Base, so they invalidate much of what showing a report has compiled."""
    methods = """
        struct Odd <: AbstractString end; struct Sink <: IO end; struct Count <: Integer end
        r = @snoopr begin
            Base.String(::Odd) = ""; Base.print(::IO, ::Odd) = 0; Base.write(::Sink, ::String) = 0
            Base.get(::Sink, key, default) = default; Base.displaysize(::Sink) = (1, 1); Base.Int(::Count) = 1
            Base.isequal(::Odd, ::Any) = false; Base.:+(::Count, ::Int) = 1; Base.iterate(::Count) = nothing
        end
        say("lost", sort!(String[instance.signature for instance in r.instances if instance.lost > 0]))
    """
    start = (
        PRELUDE
        + "@noinline a(x) = 1; b(xs) = a(xs[1]); precompile(b, (Vector{Any},)); q = @snoopr a(::Int) = 2\n"
    )
    shown = "display(q); display(q.groups[1]); display(q.summary); SnoopCollapse.instances(q.groups[1])\n"
    alone, after = (
        results(run_julia(modern.executable, project, "-e", start + between + methods, checked=True).stdout)[
            "lost"
        ]
        for between in ("", shown)
    )
    assert len(alone) > 20
    assert set(after) <= set(alone)


def test_a_standard_library_that_the_repl_has_loaded_is_named_as_itself(newest, project):
    script = """
        Base.require_stdlib(Base.PkgId(Base.UUID("3fa0cd96-eef1-5676-8a61-b3b8758bbffb"), "REPL"))
        struct Odd <: AbstractString end
        r = @snoopr begin Base.String(::Odd) = ""; Base.print(::IO, ::Odd) = 0; Base.isempty(::Odd) = true end
        say("packages", unique(String[m.package for m in r.methods if startswith(m.module, r"REPL|Markdown")]))
    """
    found = results(run_julia(newest, project, "-e", PRELUDE + script, checked=True).stdout)["packages"]
    assert found and set(found) <= {"REPL", "Markdown"}


def test_loading_the_package_invalidates_nothing(modern, project):
    script = """
        entries = ccall(:jl_debug_method_invalidation, Any, (Cint,), 1)
        import SnoopCollapse
        ccall(:jl_debug_method_invalidation, Any, (Cint,), 0)
        foreach(entry -> entry isa Method && println(entry), entries)
    """
    run_julia(modern.executable, project, "-e", "import SnoopCollapse")
    assert run_julia(modern.executable, project, "-e", script).stdout == ""
