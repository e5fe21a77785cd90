"""`analyze SCRIPT.jl`, and the split of the wait, on real Julia."""

import json
import re
import shutil
import subprocess

import pytest
from support import cli, write_package, write_project

import snoopcollapse
from snoopcollapse.versions import lists_edges

PARTS = ("julia", "load", "recompile", "first_compile", "own_compile", "run")
# Each specialization of `long` takes a while to compile.
LONG = "@generated long(::Val{N}, x) where {N} = Expr(:block, [:(x = x > $i ? sin(x + N) : sqrt(abs(x - $i))) for i in 1:150]...)"
# No other test has packages of these names, so the depot has no cache file for them.
HEFT = f"""module Heft
abstract type Thing end
struct Sack <: Thing end
@noinline mass(::Thing) = 1
{LONG}
weigh(things) = long(Val(1), float(mass(things[1])))
scale(x) = long(Val(2), x)
precompile(weigh, (Vector{{Thing}},))
precompile(scale, (Float64,))
end
"""
BOXY = """module Boxy
import Heft
struct Box <: Heft.Thing end
Heft.mass(::Box) = 2
__init__() = (Base.invokelatest(Heft.long, Base.inferencebarrier(Val(3)), 1.0); nothing)
end
"""
JOB = f"""using Heft
include("more.jl")
open(io -> print(io, "."), joinpath(@__DIR__, "runs"), "a")
println("saw ", repr((ARGS, PROGRAM_FILE, basename(@__DIR__), basename(pwd()), readline(),
    count(!=(Symbol("#_internal_julia_parse")), names(Main; all = true)))))
{LONG}
Base.cumulative_compile_timing(true)
before = Base.cumulative_compile_time_ns()[1]
Heft.weigh(Heft.Thing[Heft.Sack()])
println("recompile ", (Base.cumulative_compile_time_ns()[1] - before) / 1e9)
before = Base.cumulative_compile_time_ns()[1]
Heft.scale(1.0f0)
println("first_compile ", (Base.cumulative_compile_time_ns()[1] - before) / 1e9)
long(Val(1), 1.0)
Libc.systemsleep(0.5)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("scripts") / "my project"
    packages = [
        write_package(home / "Heft", "Heft", HEFT),
        write_package(home / "Boxy", "Boxy", BOXY, ["Heft"]),
    ]
    write_project(home, packages)
    (home / "jobs").mkdir()
    (home / "jobs" / "job.jl").write_text(JOB)
    (home / "jobs" / "more.jl").write_text("using Boxy\n")
    return home


@pytest.fixture(scope="module")
def analyzed(modern, home):
    (home / "jobs" / "runs").write_text("")
    words = [
        "my project/jobs/job.jl",
        "--julia",
        modern.executable,
        "-f",
        "json",
        "--save",
        f"{modern.version}.capture",
    ]
    done = cli("analyze", *words, "--", "-f", "a b", cwd=home.parent, input="typed\n")
    assert done.returncode == 0, done.stderr
    assert (home / "jobs" / "runs").read_text() == "."
    return json.loads(done.stdout), done.stderr, snoopcollapse.load(home.parent / f"{modern.version}.capture")


def test_the_script_runs_as_julia_runs_it(analyzed, modern, home):
    plain = subprocess.run(
        [modern.executable, "--startup-file=no", f"--project={home}", "my project/jobs/job.jl", "-f", "a b"],
        cwd=home.parent,
        input="typed\n",
        capture_output=True,
        text=True,
    )
    saw = plain.stdout.splitlines()[0]
    assert saw.startswith('saw (["-f", "a b"], "my project/jobs/job.jl", "jobs"') and saw in analyzed[1]


def test_the_parts_are_those_of_julias_own_timers(analyzed):
    """Both figures are of the same moments, so a busy machine moves them alike."""
    report, printed, _ = analyzed
    time = report["time"]
    assert list(time) == ["total", *PARTS] and min(time.values()) > 0
    assert sum(time[part] for part in PARTS) == pytest.approx(time["total"])
    compiling = time["recompile"] + time["first_compile"] + time["own_compile"]
    assert compiling == pytest.approx(report["workload"]["julia_compile_seconds"], abs=0.001)
    assert time["run"] >= 0.5
    calls = {call["call"]: call for entry in report["breakdown"]["first_compile"] for call in entry["calls"]}
    timed = {name: float(seconds) for name, seconds in re.findall(r"(?m)^(\w+) ([\d.]+)$", printed)}
    assert 0.5 < calls["Heft.scale(::Float32)"]["seconds"] / timed["first_compile"] < 2
    assert calls["Heft.scale(::Float32)"]["why"] == "precompiled for Float64, called with Float32"
    assert 0 < time["recompile"] < 2 * timed["recompile"]
    assert report["workload"]["recompiled"] >= 1


def test_loading_opens_by_package(analyzed, modern):
    report, _, saved = analyzed
    loads = {load["package"]: load for load in report["breakdown"]["loads"]}
    assert loads["Boxy"]["seconds"] >= loads["Boxy"]["compile_seconds"] > 0 < loads["Boxy"]["init_seconds"]
    assert loads["Heft"]["init_seconds"] is None
    assert report["breakdown"]["precompiled"] == dict.fromkeys(["Boxy", "Heft"], "it had no cache file")
    assert ("cannot be told apart" in " ".join(saved.to_text().split())) == (not lists_edges(modern.version))


def test_every_format_opens_with_the_wait_and_the_next_command(analyzed, modern):
    report, _, saved = analyzed
    command = [
        "snoopcollapse",
        "heal",
        "my project/jobs/job.jl",
        "--julia",
        str(modern.executable),
        "--into",
        "Quick",
    ]
    assert (
        report["breakdown"]["next"]["command"] == command and report["breakdown"]["next"]["needs_arguments"]
    )
    assert saved.to_text().startswith("my project/jobs/job.jl takes ")
    for text in (saved.to_text(), saved.to_markdown(), saved.to_html(), saved._repr_html_()):
        assert "Compiling invalidated code again" in text and "--into Quick" in text
    assert json.loads(saved.to_json(summary=True))["time"] == report["time"]


def test_an_edited_package_is_named_with_julias_reason(analyzed, modern, home):
    source = home / "Heft" / "src" / "Heft.jl"
    source.write_text(source.read_text() + "# edited\n")
    report = snoopcollapse.analyze(
        "Boxy", project=home, julia=modern.executable, time=True, sites=0, progress=False
    )
    reasons = report.data.breakdown.precompiled
    assert reasons["Boxy"] == "a dependency changed"
    assert (
        "Heft.jl" in reasons["Heft"] and "changed" in reasons["Heft"] and "my project" not in reasons["Heft"]
    )
    assert report.time.total == pytest.approx(report.time.julia + report.time.load)


def test_a_cache_of_another_copy_is_named_as_the_reason(analyzed, modern, home, tmp_path):
    copy = shutil.copytree(home / "Heft", tmp_path / "Heft")
    write_project(tmp_path, [copy])
    report = snoopcollapse.analyze(
        "Heft", project=tmp_path, julia=modern.executable, time=True, sites=0, progress=False
    )
    assert report.data.breakdown.precompiled == {"Heft": "its cache file is for a copy in another folder"}


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ('(@main)(args) = (println("in main"); 0)', 0, None),
        ('error("oops")', 3, "It exited with code 1. It threw ErrorException at s.jl:1."),
        ("exit(7)", 3, "It exited with code 7."),
    ],
)
def test_how_a_script_ends(newest, tmp_path, code, status, said):
    (tmp_path / "s.jl").write_text(code)
    done = cli("analyze", "s.jl", "--julia", newest, "-f", "json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["workload"]["error"]) == (status, said)
    assert report["time"]["total"] > 0 and done.stderr.count("in main") == (status == 0)


def test_a_workload_alone_runs_behind_its_guard(lts, home, tmp_path):
    (tmp_path / "w.jl").write_text("using Heft\nabspath(PROGRAM_FILE) == @__FILE__() && Heft.scale(1.0f0)")
    report = snoopcollapse.analyze(workload=tmp_path / "w.jl", project=home, julia=lts, progress=False)
    assert report.run.packages == ("Heft",)
    assert "SnoopCollapse" not in [entry.package for entry in report.data.breakdown.first_compile]
    assert report.data.breakdown.first_compile[0].calls[0].call == "Heft.scale(::Float32)"
    assert "invalidation is not the problem" in report.to_text(width=200).splitlines()[0]


def test_the_repl_and_all_dependencies(newest, home, tmp_path):
    source = (
        "module Labels\nstruct Label; text::String; end\nBase.convert(::Type{String}, l::Label) = l.text\nend"
    )
    project = write_project(tmp_path, [write_package(tmp_path / "Labels", "Labels", source)])
    settings = {"project": project, "julia": newest, "sites": 0, "progress": False}
    clean, repl = (snoopcollapse.analyze(all_deps=True, repl=on, **settings) for on in (False, True))
    assert clean.run.packages == ("Labels",) and 0 < clean.summary.lost < repl.summary.lost
    assert ("give --repl" in clean.to_text("plan"), "give --repl" in repl.to_text("plan")) == (True, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["./gone.jl"], "Cannot read"),
        (["Heft", "s.jl"], "must come first"),
        (["s.jl", "--workload", "1"], "runs by itself"),
        (["wide.jl"], "UTF-16"),
    ],
)
def test_a_script_is_refused_before_any_work(words, message, tmp_path):
    (tmp_path / "s.jl").write_text("1")
    (tmp_path / "wide.jl").write_text("1", "utf-16")
    done = cli("analyze", *words, "--julia", "/no/julia", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
