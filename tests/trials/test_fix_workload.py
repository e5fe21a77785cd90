"""`fix --precompile`, and the files of its patch."""

import ctypes
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from support import LTS, NEWEST, cli, commit, git, write_package, write_project

from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.api.trials import Patch
from snoopcollapse.errors import InputError
from snoopcollapse.trials.fix.census_search import CensusSearch
from snoopcollapse.trials.fix.search import Variant
from snoopcollapse.trials.fix.workload_patch import with_dependency, with_include
from snoopcollapse.trials.results import Fixed, Times

MINE = """module Mine
const SEEN = Int[]
@generated long(::Val{N}, x) where {N} = Expr(:block, [:(x = x > $i ? sin(x + N) : sqrt(abs(x - $i))) for i in 1:200]...)
work(x) = long(Val(1), x) + long(Val(2), x) + long(Val(3), x)
const STATE = Dict{Symbol,Any}()
__init__() = (STATE[:started] = time(); nothing)
token() = get!(() -> get(ENV, "TOKEN", "none"), STATE, :token)
let seen = Ref("")
    global user() = (seen[] = get(ENV, "USER", "none"))
end
end # module
if false
end
"""


def fix(julia, tools, folder, script, *flags, source=MINE, oldest="1.6", env=None):
    """In the package's folder, where git tracks data.txt and not secret.txt."""
    package = write_package(folder / "Mine", "Mine", source, compat=f'julia = "{oldest}"')
    for file, text in {
        "examples/s.jl": script,
        "data.txt": "2.5",
        ".gitignore": "secret.txt\nmade\n",
    }.items():
        (package / file).parent.mkdir(exist_ok=True)
        (package / file).write_text(text)
    (package / "test").mkdir()
    (package / "test" / "runtests.jl").write_text("using Mine\n@assert Mine.work(1.0) isa Float64")
    (package / "secret.txt").write_text("1")
    (package / "gone").symlink_to("nowhere")
    commit(package)
    write_project(folder, [package])
    words = ["examples/s.jl", "--precompile", "--project", folder, "--julia", julia, "-f", "json", *flags]
    done = cli("fix", *words, cwd=package, env=tools(julia).stacked() | (env or {}))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"stderr": done.stderr}, package


def test_the_patch_applies_and_caches_the_code(lts, tools, tmp_path):
    script = """using Mine
now = time()  # no @main here
data = read(joinpath(@__DIR__, "..", "data.txt"), String)
main() = (touch("made"); Mine.work(1.5 + parse(Float64, data)))
abspath(PROGRAM_FILE) == @__FILE__() && main()"""
    result, package = fix(lts, tools, tmp_path, script, "--apply", "--unsafe")
    assert result["applied"] and [edit["remedy"] for edit in result["edits"]] == ["precompile"]
    assert result["precompile_after"]["disk_bytes"] > result["precompile_before"]["disk_bytes"] > 0
    assert all(
        result[side][key] > 0 for side in ("before", "after") for key in ("load_seconds", "workload_seconds")
    )
    project = tomllib.loads((package / "Project.toml").read_text())
    assert "PrecompileTools" in project["deps"] and project["compat"]["PrecompileTools"] == "1"
    assert 'for file in ["data.txt"]' in result["patch"] and "secret" not in result["patch"]
    assert '+include("precompile.jl")\n end # module' in result["patch"]
    assert result["warnings"] == ["The link gone leads nowhere, so the copy that was tried lacks it."]
    assert "not tried on Julia 1.6, which the package supports: --test does that" in result["edits"][0]["why"]
    assert "run_main" not in result["patch"]
    # What was applied is what was printed.
    subprocess.run(["git", "apply", "--reverse"], cwd=package, input=result["patch"], text=True, check=True)
    assert git(package, "status", "--porcelain") == ""


def test_a_workload_that_leaves_something_behind_is_in_no_patch(lts, tools, tmp_path):
    script = f"""using Mine
Mine.work(1.0), Mine.token(), Mine.user()
push!(Mine.SEEN, 1)
const STARTED = time()
isfile("secret.txt") || try read("secret.txt") catch end
read("{tmp_path / "Project.toml"}")
try run(`true`) catch end
try write("{tmp_path / "log.txt"}", "") catch end
occursin("copy-", pathof(Mine)) && try touch(joinpath(pkgdir(Mine), "report.txt")) catch end
"""
    result, package = fix(lts, tools, tmp_path, script, "--apply")
    assert result["patch"] == "" and git(package, "status", "--porcelain") == ""
    assert result["precompiles"] == 0
    why = result["dropped"][0]["why"]
    assert "changes Mine.SEEN, Mine.STATE and a variable that Mine.user has captured" in why
    assert "keeps STARTED" in why and f"writes {tmp_path / 'log.txt'} and report.txt," in why
    assert f"reads secret.txt and {tmp_path / 'Project.toml'}," in why and "runs true," in why


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has Landlock")
def test_a_write_by_a_c_library_is_stopped(lts, tools, tmp_path):
    if ctypes.CDLL(None).syscall(444, 0, 0, 1) < 3:
        pytest.skip("this kernel has no Landlock")
    script = f"""using Mine
Mine.work(1.0)
path = "{tmp_path / "log.txt"}"
systemerror(path, ccall(:fopen, Ptr{{Cvoid}}, (Cstring, Cstring), path, "a") == C_NULL)
"""
    result, _ = fix(lts, tools, tmp_path, script)
    assert result["patch"] == "" and "It threw SystemError" in result["dropped"][0]["why"]


def test_a_workload_leaves_no_method_type_or_hook(lts, tools, tmp_path):
    source = MINE.replace(
        "end # module",
        "abstract type Model end\nfactor(::Val) = 0\nadd(name) = @eval factor(::Val{$name}) = 1\nend",
    )
    script = "using Mine\nMine.add(3)\nstruct Toy <: Mine.Model end\nBase.length(::Toy) = 1\nown(; x) = x\nMine.work(own(x = 1.0))"
    script += '\natexit(() -> println("bye"))'
    why = fix(lts, tools, tmp_path, script, source=source)[0]["dropped"][0]["why"]
    assert "adds or replaces a method of factor and a method of length, which" in why
    assert "defines Toy <: Model," in why and "calls atexit" in why


def test_a_workload_is_tried_without_the_authors_env(lts, tools, tmp_path):
    script = 'using Mine\nMine.work(1.0 * length(ENV["STATION"]))'
    result, _ = fix(lts, tools, tmp_path, script, env={"STATION": "mine"})
    assert result["patch"] == "" and 'needs ENV["STATION"]' in result["dropped"][0]["why"]


def test_where_git_tracks_nothing_no_file_is_taken_along(lts, tools, tmp_path):
    package = write_package(tmp_path / "Mine", "Mine", MINE)
    (package / ".env").write_text("1")
    (package / "s.jl").write_text('using Mine\nMine.work(parse(Float64, read(".env", String)))')
    words = [
        "s.jl",
        "--precompile",
        "--project",
        write_project(tmp_path, [package]),
        "--julia",
        lts,
        "-f",
        "json",
    ]
    result = json.loads(cli("fix", *words, cwd=package, env=tools(lts).stacked()).stdout)
    assert result["patch"] == "" and "reads .env," in result["dropped"][0]["why"]


def test_an_example_takes_no_arguments(tmp_path):
    (tmp_path / "s.jl").write_text("1")
    done = cli("fix", "s.jl", "--precompile", "--", "opensesame", cwd=tmp_path)
    assert done.returncode == 2 and "give it no arguments" in done.stderr


def test_it_is_for_review_and_skipped_only_where_it_fails(lts, newest, tools, tmp_path):
    if LTS != "1.10" or NEWEST == LTS:
        pytest.skip("It needs Julia 1.10 and a later one")
    on_path = {"PATH": f"{lts.parent}{os.pathsep}{os.environ['PATH']}"}
    script = "using Mine\ndisplay(Mine.work(1.0) + length(Memory{Int}(undef, 1)))"
    result, package = fix(newest, tools, tmp_path, script, "--test", "--apply", oldest=LTS, env=on_path)
    assert f'+VERSION >= v"{NEWEST}" && include("precompile.jl")' in result["patch"]
    assert "It fails on Julia 1.10" in result["edits"][0]["why"] and "pushdisplay" in result["patch"]
    assert "--apply --unsafe" in result["not_applied"] and git(package, "status", "--porcelain") == ""


# Any package's `convert` to a String invalidates `work`, which is slow to compile, and `brief`, which is not.
FRAGILE = """module Mine
@noinline label(xs) = convert(String, xs[1])::String
@generated long(::Val{N}, x) where {N} = Expr(:block, [:(x = x > 9 ? error(label(ITEMS)) : sin(x + N + $i)) for i in 1:300]...)
const ITEMS = Any["a"]
work(x) = long(Val(1), x) + long(Val(2), x) + long(Val(3), x)
@noinline brief(xs) = convert(String, xs[1])::String
end
"""


def test_the_workload_and_then_the_edits_that_keep_it_valid(newest, tools, tmp_path):
    body = (
        '# Both of them\nfor _ in 1:2\n    println(stderr, Mine.work(1.0), Mine.brief(Any["noise"]))\nend\n'
    )
    result, _ = fix(
        newest, tools, tmp_path, f"using Mine\n\n{body}", "--audit", "--test", source=FRAGILE, oldest=NEWEST
    )
    assert "noise" not in result["stderr"] and not result["crashed"]
    workload, *kept = result["edits"]
    assert (workload["remedy"], result["tests"]) == ("precompile", "passed")
    # On a busy machine a warm run can seem slower, and the edit is then rightly dropped.
    slower = [edit for edit in result["dropped"] if "warm run" in edit["why"]]
    first, *others = kept or slower
    assert (first["remedy"], first["at"]["line"]) == ("invokelatest", 2)
    # The edit in `brief` gains about the least that an edit must, so it may be in or out.
    assert not kept or all(edit["saved_seconds"] < first["saved_seconds"] / 2 for edit in others)
    assert all(edit["saved_seconds"] > 0 for edit in kept) and result["under_census"]["packages"] > 40
    block = "+@compile_workload redirect_stdout(devnull) do\n+    redirect_stderr(devnull) do\n"
    block += "".join(f"+        {line}\n" for line in body.splitlines()) + "+    end\n+end\n"
    assert block in result["patch"] and "module PrecompileWorkload" not in result["patch"]
    text = Patch(msgspec.convert(result, Fixed)).to_markdown()
    rows = [line.split(" | ")[0][2:] for line in text.splitlines() if line.startswith("| ")][1:]
    assert rows == ["Load", "First use", "First use under the census", "Warm run", "Precompiling", "Cache"]
    assert "tests pass" in text and f"```diff\n{result['patch']}```" in text


def test_an_edit_must_give_seconds_back_and_keep_the_speed():
    """The rule alone, on times that are given. The test above runs it on Julia."""

    def variant(first, warm):
        project = SimpleNamespace(time=lambda *_, **__: Times(0, first), warm_seconds=lambda: warm)
        return Variant((), project, None)

    edits = {name: Rewrite((), name, False, "") for name in ("good", "slow", "slight")}
    outcomes = {"good": variant(2, 1.02), "slow": variant(1, 1.2), "slight": variant(1.95, 1)}
    user = SimpleNamespace(runner=SimpleNamespace(progress=SimpleNamespace(note=print)))
    search = CensusSearch(SimpleNamespace(user=user), variant(5, 1), Path(), 0.1, False)
    search.measure = lambda tried: outcomes[tried[-1].what]
    search.keep_only(edits.values())
    assert (search.best.edits, search.gains) == ((edits["good"],), {edits["good"]: 3})
    assert [dropped.why for dropped in search.dropped.values()] == [
        "It makes a warm run of the example 20% slower.",
        "It gives the example 0.05 s under the census, which is under 2% of the gain.",
    ]


ENTRY = 'PrecompileTools = "aea7be01-6a6a-4083-8856-8a6e6704d82a"'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name = "A"', f'name = "A"\n\n[deps]\n{ENTRY}\n\n[compat]\nPrecompileTools = "1"\n'),
        (
            '\ufeff[deps] # ours\r\nA = "1"\r\nZ = "2"\r\n\r\n[compat]\r\njulia = "1"\r\n[extras]\r\nB = "3"\r\n',
            f'\ufeff[deps] # ours\r\nA = "1"\r\n{ENTRY}\r\nZ = "2"\r\n\r\n'
            '[compat]\r\nPrecompileTools = "1"\r\njulia = "1"\r\n[extras]\r\nB = "3"\r\n',
        ),
        (f'[deps]\n{ENTRY}\n[compat]\nPrecompileTools = "1.2"\n',) * 2,
    ],
)
def test_the_project_file_gains_only_its_two_lines(old, new):
    assert with_dependency(old.encode(), "Project.toml").decode() == new


def test_files_that_cannot_be_added_to_are_refused():
    with pytest.raises(InputError, match="cannot be read"):
        with_dependency(b"[deps\n", "Project.toml")


def test_the_include_gets_a_line_of_its_own():
    assert with_include(b"module A\nf() = 1\nend #= end =#\n", 17, "p.jl") == (
        b'module A\nf() = 1\n\ninclude("p.jl")\nend #= end =#\n'
    )
    assert with_include(b"module A; f() = 1 end", 18, "p.jl") == b'module A; f() = 1 \ninclude("p.jl")\nend'
