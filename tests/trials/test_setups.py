"""`fix` and `heal` in a workspace and in a monorepo, on a package that is also an application."""

import json
import shutil
import subprocess
import tomllib

import pytest
from support import cli, uuid_of, write_package

HOST = """module Host
abstract type Thing end
mass(x::Thing) = x.kg
@noinline total(xs) = mass(xs[1])
precompile(total, (Vector{Thing},))
end
"""
MINE = """module Mine
import Host
struct Sack <: Host.Thing; kg::Int; end
Host.mass(x::Sack) = x.kg
export main
@static VERSION >= v"1.11" && @eval (@main)(args) = (touch(ENV["MAIN_RAN"]); 2)
end
"""
# Kit is in no registry, and itself wants Mine by a path.
TESTS = """using Mine, Kit
open(io -> println(io, pathof(Kit.Mine)), ENV["TESTED"], "a")
@assert Mine.Host.mass(Mine.Sack(2)) == 2
"""


def add(file, text):
    with file.open("a") as stream:
        stream.write(text)


def sources(**paths):
    return "[sources]\n" + "".join(f'{name} = {{path = "{path}"}}\n' for name, path in paths.items())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def repository(tmp_path, monkeypatch, offline):
    """Only the tests of Mine have Kit, which triggers an extension of Host."""
    root = tmp_path / "a repository"
    host = write_package(root / "Host", "Host", HOST)
    add(host / "Project.toml", f'[weakdeps]\nKit = "{uuid_of("Kit")}"\n[extensions]\nHostKitExt = "Kit"\n')
    (host / "ext").mkdir()
    (host / "ext" / "HostKitExt.jl").write_text("module HostKitExt end")
    kit = write_package(root / "Kit", "Kit", "module Kit\nimport Mine\nend", ["Mine"])
    add(kit / "Project.toml", sources(Mine="../Mine"))
    mine = write_package(root / "Mine", "Mine", MINE, ["Host"])
    add(mine / "Project.toml", sources(Host="../Host"))
    (mine / "test").mkdir()
    (mine / "test" / "runtests.jl").write_text(TESTS)
    deps = "".join(f'{name} = "{uuid_of(name)}"\n' for name in ("Mine", "Kit"))
    (mine / "test" / "Project.toml").write_text(f"[deps]\n{deps}{sources(Mine='..', Kit='../../Kit')}")
    monkeypatch.setenv("MAIN_RAN", str(tmp_path / "main ran"))
    monkeypatch.setenv("TESTED", str(tmp_path / "tested"))
    yield root
    assert not (tmp_path / "main ran").exists()


def fix_with_tests(root, julia):
    before = files_in(root)
    done = cli("fix", "--test", "--julia", julia, "-f", "json", cwd=root / "Mine")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["before"]["lost"] - result["after"]["lost"] == 1
    tested = (root.parent / "tested").read_text().splitlines()
    assert len(tested) >= 2 and not any(str(root) in path for path in tested)
    assert files_in(root) == before


def test_a_monorepo_with_relative_sources(repository, lts):
    fix_with_tests(repository, lts)


def test_a_workspace_whose_tests_trigger_an_extension(repository, newest, tmp_path):
    mine = repository / "Mine"
    add(mine / "Project.toml", '[workspace]\nprojects = ["test"]\n')
    resolve = 'ENV["JULIA_PKG_PRECOMPILE_AUTO"] = 0; using Pkg; Pkg.resolve()'
    subprocess.run([newest, f"--project={mine / 'test'}", "-e", resolve], check=True, capture_output=True)
    assert tomllib.loads((mine / "Manifest.toml").read_text())["deps"]["Host"][0]["weakdeps"] == ["Kit"]
    fix_with_tests(repository, newest)

    (mine / "job.jl").write_text(
        "import Mine\nprintln(map(n -> Mine.Host.total([Mine.Sack(n)]), 1:2), @__DIR__)"
    )
    done = cli("heal", "job.jl", "--into", "Quick", "--julia", newest, "-f", "json", cwd=mine)
    assert done.returncode == 0, done.stderr

    moved = shutil.move(repository, tmp_path / "moved") / "Mine"
    command = json.loads(done.stdout)["command"]
    subprocess.run(command, cwd=moved, check=True, capture_output=True)
    ran = subprocess.run(
        [command[0], "--trace-compile=stderr", *command[1:]], cwd=moved, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout) == (0, f"[1, 2]{moved}\n")
    assert "not used" not in ran.stderr and "Sack" not in ran.stderr
