"""`ci` on git repositories whose base is hard to record."""

import json

import pytest
from registry import Registry
from support import NEWEST, cli, commit, git, uuid_of, write_package

KIT = "module Kit\n@noinline size_of(x) = 1\nend"
WEAK = "@noinline first_size(items) = Kit.size_of(items[1]); precompile(first_size, (Vector{Any},))"


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    registry = Registry(tmp_path_factory.mktemp("registry"))
    registry.publish("Kit", KIT)
    registry.publish("Kit", KIT, version="0.1.1")
    registry.publish(
        "Other", "module Other\nimport Kit\nstruct Big end\nKit.size_of(::Big) = 2\nend", ["Kit"]
    )
    return registry.stacked() | {"GIT_ALLOW_PROTOCOL": "file"}


@pytest.fixture
def check(newest, env):
    def run(folder, base, *arguments):
        done = cli(
            "ci",
            "--base",
            base,
            "--script",
            "using Other, Mine",
            "--julia",
            newest,
            *arguments,
            cwd=folder,
            env=env,
        )
        assert done.returncode in (0, 1), done.stderr
        assert git(folder, "status", "--porcelain", "--ignore-submodules=none") == ""
        return done

    return run


def mine(folder, body, deps=("Kit",), more=""):
    write_package(folder, "Mine", f"module Mine\nimport {', '.join(deps)}\n{body}\nend", deps)
    with (folder / "Project.toml").open("a") as project:
        project.write(more)
    return folder


def counts(done):
    result = json.loads(done.stdout)
    return result["old"]["lost"], result["new"]["lost"], result["passed"]


def test_a_submodule_at_each_revision_of_its_own(check, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "part.jl").write_text("")
    commit(tmp_path / "part")
    folder = mine(tmp_path / "mine", 'include("../vendor/a part/part.jl")')
    commit(folder)
    git(folder, "submodule", "add", (tmp_path / "part").as_uri(), "vendor/a part")
    base = commit(folder)
    (folder / "vendor" / "a part" / "part.jl").write_text(WEAK)
    commit(folder / "vendor" / "a part"), commit(folder)
    assert counts(check(folder, base, "-f", "json")) == (0, 1, False)


def test_a_package_that_must_be_built(check, tmp_path):
    folder = mine(tmp_path, 'include("../deps/deps.jl")')
    (folder / "deps").mkdir()
    (folder / "deps" / "build.jl").write_text('write(joinpath(@__DIR__, "deps.jl"), "const BUILT = true")')
    base = commit(folder)
    commit(mine(folder, f'include("../deps/deps.jl")\n{WEAK}'))
    assert counts(check(folder, base, "-f", "json")) == (0, 1, False)


@pytest.mark.parametrize(
    "more", ['[sources]\nSub = {path = "lib/Sub"}\n', '[workspace]\nprojects = ["lib/Sub"]\n']
)
def test_the_base_loads_its_own_subpackage(check, tmp_path, more):
    folder = mine(tmp_path, "", ["Sub"], more)
    write_package(folder / "lib" / "Sub", "Sub", "module Sub\nimport Kit\nend", ["Kit"])
    base = commit(folder)
    write_package(folder / "lib" / "Sub", "Sub", f"module Sub\nimport Kit\n{WEAK}\nend", ["Kit"])
    commit(folder)
    assert counts(check(folder, base, "-f", "json", "--package", "Sub")) == (0, 1, False)


def test_preferences_and_a_versioned_manifest(check, tmp_path, env):
    """Git ignores the preferences, so both sides have them. The manifest holds Kit back."""
    body = f'@assert pkgversion(Kit) == v"0.1.0"\nif Base.get_preferences(Base.PkgId(Kit).uuid)["weak"]\n{WEAK}\nend'
    folder = mine(tmp_path, body)
    versions = env["JULIA_DEPOT_PATH"].split(":")[1] + "/registries/Local/Kit/Versions.toml"
    with open(versions) as listed:  # noqa: PTH123
        entry = f'uuid = "{uuid_of("Kit")}"\nversion = "0.1.0"\n{listed.readlines()[1]}'
    (folder / f"Manifest-v{NEWEST}.toml").write_text(
        f'julia_version = "{NEWEST}.0"\nmanifest_format = "2.0"\n[[deps.Kit]]\n{entry}'
    )
    (folder / ".gitignore").write_text("LocalPreferences.toml\n")
    (folder / "LocalPreferences.toml").write_text("[Kit]\nweak = true\n")
    assert counts(check(folder, commit(folder), "-f", "json")) == (1, 1, True)


def test_a_branch_of_the_remote_in_a_shallow_clone(check, tmp_path):
    origin = mine(tmp_path / "origin", "")
    commit(origin)
    git(origin, "branch", "-M", "main")
    git(origin, "checkout", "-b", "change")
    commit(mine(origin, WEAK))
    git(tmp_path, "clone", "--depth=1", origin.as_uri(), "clone")
    done = check(tmp_path / "clone", "origin/main", "--all")
    assert done.returncode == 1 and "Mine/src/Mine.jl:3" in done.stdout


def test_what_landed_on_the_base_since_is_not_the_branchs_doing(check, tmp_path):
    fork = commit(mine(tmp_path, WEAK))
    git(tmp_path, "branch", "-M", "main")
    commit(mine(tmp_path, ""))
    git(tmp_path, "checkout", "-b", "change", fork)
    (tmp_path / "README.md").write_text("Words")
    commit(tmp_path)
    done = check(tmp_path, "main", "-f", "json")
    assert counts(done) == (1, 1, True) and f"Comparing with {fork[:10]}" in done.stderr


def test_a_base_that_does_not_load_is_said_with_julias_reason(check, tmp_path, lts):
    folder = mine(tmp_path / "mine", 'error("the real reason")')
    base = commit(folder)
    commit(mine(folder, WEAK))
    done = check(
        folder, base, "--outputs", tmp_path / "outputs", "--markdown", tmp_path / "summary", "--julia", lts
    )
    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    assert (done.returncode, outputs["compared"]) == (0, "false") and "could not be recorded" in outputs[
        "reason"
    ]
    # An error's message can hold anything, so it is in the log, and not in what is kept.
    assert "the real reason" in done.stderr and "the real reason" not in done.stdout + outputs["reason"]
    assert done.stdout.startswith("Nothing was compared")
    assert (tmp_path / "summary").read_text().startswith("### Nothing was compared")
    done = check(folder, base, "--require-base")
    assert done.returncode == 1 and done.stdout.startswith("Failed: nothing was compared for Mine")
    assert "the real reason" in " ".join(done.stderr.split())
