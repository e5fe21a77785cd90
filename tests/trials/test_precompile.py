"""`fix --precompile`, and the files of its patch."""

import json
import subprocess
import tomllib

import pytest
from support import cli, commit, git, write_package, write_project

from snoopcollapse.errors import InputError
from snoopcollapse.trials.fix.workload_patch import with_dependency, with_include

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


def fix(julia, tools, folder, script, *flags):
    package = write_package(folder / "Mine", "Mine", MINE)
    commit(package)
    write_project(folder, [package])
    (folder / "s.jl").write_text(script)
    words = ["s.jl", "--precompile", "--julia", julia, "-f", "json", *flags, "--", "1.5"]
    done = cli("fix", *words, cwd=folder, env=tools(julia).stacked())
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), package


def test_the_patch_applies_and_caches_the_code(lts, tools, tmp_path):
    script = """using Mine
now = time()  # no @main here
main() = (touch("made"); Mine.work(parse(Float64, ARGS[1])))
abspath(PROGRAM_FILE) == @__FILE__() && main()"""
    result, package = fix(lts, tools, tmp_path, script, "--apply")
    assert result["applied"] and [edit["remedy"] for edit in result["edits"]] == ["precompile"]
    assert result["precompile_after"]["disk_bytes"] > result["precompile_before"]["disk_bytes"] > 0
    assert all(
        result[side][key] > 0 for side in ("before", "after") for key in ("load_seconds", "workload_seconds")
    )
    project = tomllib.loads((package / "Project.toml").read_text())
    assert "PrecompileTools" in project["deps"] and project["compat"] == {"PrecompileTools": "1"}
    assert "run_main" not in result["patch"]
    # What was applied is what was printed.
    subprocess.run(["git", "apply", "--reverse"], cwd=package, input=result["patch"], text=True, check=True)
    assert git(package, "status", "--porcelain") == ""


def test_a_workload_that_leaves_something_behind_is_in_no_patch(lts, tools, tmp_path):
    script = """using Mine
Mine.work(1.0), Mine.token(), Mine.user()
push!(Mine.SEEN, 1)
const STARTED = time()
write(joinpath(@__DIR__, "report.txt"), "")
"""
    result, package = fix(lts, tools, tmp_path, script, "--apply")
    assert result["patch"] == "" and git(package, "status", "--porcelain") == ""
    why = result["dropped"][0]["why"]
    assert "changes Mine.SEEN, Mine.STATE and a variable that Mine.user has captured" in why
    assert "keeps STARTED" in why and "writes src/report.txt" in why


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
    with pytest.raises(InputError, match="not written so"):
        with_dependency(b'deps = {A = "1"}\n', "Project.toml")


def test_the_include_gets_a_line_of_its_own():
    assert with_include(b"module A\nf() = 1\nend #= end =#\n", 17, "p.jl") == (
        b'module A\nf() = 1\n\ninclude("p.jl")\nend #= end =#\n'
    )
    assert with_include(b"module A; f() = 1 end", 18, "p.jl") == b'module A; f() = 1 \ninclude("p.jl")\nend'
