"""Recording a package from its folder, as it is just after `git clone`."""

import json
import os

import pytest
from registry import Registry
from support import cli, commit, uuid_of, write_package

KIT = "module Kit\n@noinline size_of(x) = 1\nend"
MINE = """module Mine
import Kit
@noinline first_size(items) = Kit.size_of(items[1])
precompile(first_size, (Vector{Any},))
const PREFERRED = get(Base.get_preferences(Base.PkgId(@__MODULE__).uuid), "colour", "none")
end"""


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    registry = Registry(tmp_path_factory.mktemp("registry"))
    registry.publish("Kit", KIT)
    registry.publish("Kit", KIT, version="0.2.0")
    registry.publish(
        "Other", "module Other\nimport Kit\nstruct Big end\nKit.size_of(::Big) = 2\nend", ["Kit"]
    )
    registry.publish("Mine", "module Mine end", version="0.0.1")
    return registry.stacked()


@pytest.fixture
def clone(tmp_path):
    folder = write_package(tmp_path / "my clone", "Mine", MINE, ["Kit"], compat='Kit = "0.1"')
    (folder / "LocalPreferences.toml").write_text('[Mine]\ncolour = "red"\n')
    return folder


def analyze(folder, julia, env, *arguments):
    """The report. No file under `folder` may change."""
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = cli("analyze", *arguments, "--julia", julia, "-f", "json", cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert "Updating" not in done.stderr and "] + " not in done.stderr
    report = json.loads(done.stdout)
    return report | {"versions": {package["name"]: package["version"] for package in report["packages"]}}


def test_a_fresh_clone_with_another_package(clone, julia, env):
    report = analyze(clone, julia, env, ".", "Other", "-e", '@assert Mine.PREFERRED == "red"')
    assert report["versions"].items() >= {"Mine": "0.1.0", "Kit": "0.1.0", "Other": "0.1.0"}.items()
    assert [(step["at"]["file"], step["at"]["line"]) for step in report["plan"]] == [("src/Mine.jl", 3)]


@pytest.mark.parametrize("arguments", [[], ["Mine"], ["Mine", "--project", "."]])
def test_the_clone_is_meant_and_not_the_release(clone, lts, env, arguments):
    report = analyze(clone, lts, env, *arguments)
    assert (report["run"]["packages"], report["versions"]["Mine"]) == (["Mine"], "0.1.0")


def test_code_that_loads_the_clone_gets_the_clone(clone, lts, env):
    assert analyze(clone, lts, env, "-e", "using Other, Mine")["versions"]["Mine"] == "0.1.0"


def test_the_header_says_where_each_package_came_from(clone, lts, env):
    code = 'isfile("my clone/src/Mine.jl")'
    done = cli("analyze", "./my clone", "Kit@0.1", "-e", code, "--julia", lts, cwd=clone.parent, env=env)
    assert f"using Mine (0.1.0 from my clone), Kit (0.1.0) · {code}" in done.stdout
    assert analyze(clone, lts, env, "Mine@0.0.1")["versions"]["Mine"] == "0.0.1"


@pytest.mark.parametrize("way", ["sources", "workspace"])
def test_a_subpackage_that_no_registry_has(tmp_path, newest, lts, env, way):
    folder = write_package(tmp_path, "Mine", "module Mine\nimport Sub\nend", ["Sub"])
    write_package(folder / "lib" / "Sub", "Sub", "module Sub\nimport Kit\nend", ["Kit"], "3.0.0")
    with (folder / "Project.toml").open("a") as project:
        project.write(
            '[sources]\nSub = {path = "lib/Sub"}\n'
            if way == "sources"
            else '[workspace]\nprojects = ["lib/Sub"]\n'
        )
    for julia in (newest, lts) if way == "sources" else (newest,):
        assert analyze(folder, julia, env)["versions"]["Sub"] == "3.0.0"


def test_a_source_in_a_repository(tmp_path, lts, env):
    commit(write_package(tmp_path / "Sub", "Sub", "module Sub end", version="3.0.0"))
    folder = write_package(tmp_path / "Mine", "Mine", "module Mine\nimport Sub\nend", ["Sub"])
    with (folder / "Project.toml").open("a") as project:
        project.write(f'[sources]\nSub = {{url = "{(tmp_path / "Sub").as_uri()}"}}\n')
    assert analyze(folder, lts, env)["versions"]["Sub"] == "3.0.0"


@pytest.mark.parametrize("way", ["targets", "project"])
def test_the_test_environment(clone, newest, env, way):
    other = f'Other = "{uuid_of("Other")}"\n'
    (clone / "test").mkdir()
    with (clone / ("Project.toml" if way == "targets" else "test/Project.toml")).open("a") as project:
        project.write(
            f'[extras]\n{other}[targets]\ntest = ["Other"]\n' if way == "targets" else f"[deps]\n{other}"
        )
    assert analyze(clone, newest, env, ".", "--test-env", "-e", "using Other")["summary"]["lost"] == 1


def test_files_of_code_and_flags_for_julia(tmp_path, lts, env):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "top.jl").write_text(
        "@noinline a(x) = 1; b(xs) = a(xs[1]); precompile(b, (Vector{Any},)); @eval a(::Int) = 2"
    )
    (tmp_path / "jobs" / "work.jl").write_text(
        '@assert Threads.nthreads() == 2\r\ninclude("more.jl")\r\n', "utf-8-sig"
    )
    (tmp_path / "jobs" / "more.jl").write_text("b(Any[1])")
    image = lts.parent.parent / "lib" / "julia" / "sys.so"
    flags = ["--julia-flag=--threads=2", *[f"--julia-flag=--sysimage={image}"] * image.exists()]
    report = analyze(tmp_path, lts, env, "-e", 'include("top.jl")', "--workload", "jobs/work.jl", *flags)
    assert (report["workload"]["error"], report["workload"]["recompiled"]) == (None, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "absent.jl"], "Cannot read"),
        (["./nowhere"], "holds no Julia package"),
        (["Kit@latest"], "names no version"),
        (["-e", "1", "--julia-flag=--sysimage=absent.so"], "does not start with"),
        (["-e", "1", "--julia-flag=--project=x"], "cannot be a flag"),
        (["Kit", "--test-env"], "a package's own folder"),
        ([], "Nothing to record"),
    ],
)
def test_a_wish_that_cannot_be_met(arguments, message, lts, tmp_path):
    done = cli("analyze", *arguments, "--julia", lts, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr


def test_a_name_that_was_meant_as_a_folder(tmp_path, lts, env):
    write_package(tmp_path / "Unpublished", "Unpublished", "module Unpublished end")
    done = cli("analyze", "Unpublished", "--julia", lts, cwd=tmp_path, env=env)
    assert done.returncode == 2
    assert f"give .{os.sep}Unpublished in place" in done.stderr
