"""The GitHub action's own commands, on pull requests to a small package."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml
from support import ROOT, commit, git, write_package

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps need bash")

KIT = """module Kit
abstract type Item end
struct Plain <: Item end
@noinline size_of(::Item) = 1
@noinline weight(::Item) = 1
@noinline colour(::Item) = 1
@noinline weigh(items::Vector{Item}) = weight(items[1])
@noinline paint(item::Plain) = colour(item)
precompile(weigh, (Vector{Item},))
precompile(paint, (Plain,))
end"""
OTHER = "module Other\nusing Kit\nstruct Big <: Kit.Item end\nKit.size_of(::Big) = 2\nend"
FLOOD = "module Flood\nusing Kit\nstruct F{N} <: Kit.Item end\nfor n in 1:200\n@eval Kit.weight(::F{$n}) = 2\nend\nend"
MINE = """module Mine
using Kit, Flood
first_size(items::Vector{Kit.Item}) = Kit.size_of(items[1])
precompile(first_size, (Vector{Kit.Item},))
end"""
WEAK_CALL = "last_size(items::Vector{Kit.Item}) = Kit.size_of(items[end])\nprecompile(last_size, (Vector{Kit.Item},))\nend"
SCRIPT = 'using Other, Mine # "quoted" $(touch injected) `touch injected`'


def run_step(repository, folder, julia, registry, event=None, **given):
    """The action's last step, with its expressions filled in as the runner does it."""
    values = {
        f"github.event.pull_request.{side}.sha": (event or {}).get(side, "") for side in ("base", "head")
    }

    values["steps.python.outputs.python-path"] = sys.executable

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: values[name[1]], text)

    inputs = {name: filled(about["default"]) for name, about in ACTION["inputs"].items()}
    values |= {
        f"inputs.{name}": value for name, value in (inputs | {"sarif": str(folder / "sarif")} | given).items()
    }
    step = ACTION["runs"]["steps"][-1]
    env = {name: filled(value) for name, value in step["env"].items()}
    env |= {"GITHUB_STEP_SUMMARY": str(folder / "summary"), "GITHUB_OUTPUT": str(folder / "outputs")}
    env |= {"SNOOPCOLLAPSE_PYTHON": sys.executable, "SNOOPCOLLAPSE_JULIA": str(julia), **registry.variables}
    return subprocess.run(
        ["bash", "-e", "-c", step["run"]],
        cwd=repository,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def pull_request(lts, registry, tmp_path_factory):
    registry.publish("Kit", KIT)
    registry.publish("Other", OTHER, ["Kit"])
    registry.publish("Flood", "module Flood\nend", ["Kit"])
    registry.publish("Flood", FLOOD, ["Kit"], "0.2.0")

    def run(source, flood="0.1", shallow=False):
        folder = tmp_path_factory.mktemp("action")
        repository = folder / "repository"
        write_package(repository / "lib é", "Mine", MINE, ["Kit", "Flood"], compat='Flood = "0.1"')
        base = commit(repository)
        write_package(repository / "lib é", "Mine", source, ["Kit", "Flood"], compat=f'Flood = "{flood}"')
        commit(repository)
        if shallow:
            git(folder, "clone", "--depth=1", repository.as_uri(), "clone")
            repository = folder / "clone"
        done = run_step(repository, folder, lts, registry, base=base, test_script=SCRIPT, path="lib é")
        assert done.returncode in (0, 1), done.stderr
        assert git(repository, "status", "--porcelain") == ""
        results = json.loads((folder / "sarif").read_text())["runs"][0]["results"]
        places = [(r["level"], r["locations"][0]["physicalLocation"]) for r in results]
        return SimpleNamespace(
            status=done.returncode,
            text=" ".join(done.stdout.split()),
            summary=(folder / "summary").read_text("utf-8"),
            outputs=dict(line.split("=") for line in (folder / "outputs").read_text().splitlines()),
            findings=[(level, p["artifactLocation"]["uri"], p["region"]["startLine"]) for level, p in places],
        )

    return run


def test_moved_lines_are_no_difference(pull_request):
    result = pull_request(
        MINE.replace("using", "# A comment.\n\nconst twice = x -> 2x\nusing"), flood="0.1", shallow=True
    )
    assert (result.status, result.findings) == (0, [])
    assert result.summary.startswith("### ✅ Invalidations · No difference")
    assert result.outputs == {
        **{"total": "000000001", "deps": "000000001", "passed": "true"},
        **{
            "lost": "1",
            "deps_lost": "1",
            "base_lost": "1",
            "compared": "true",
            "trend": "same",
            "reason": "",
        },
    }
    assert result.outputs.keys() == ACTION["outputs"].keys()


def test_a_new_uninferred_call_fails_at_its_line(pull_request):
    result = pull_request(MINE.removesuffix("end") + WEAK_CALL)
    assert (result.status, result.findings) == (1, [("error", "lib%20%C3%A9/src/Mine.jl", 5)])
    assert "Mine added a poorly inferred call" in result.text
    assert "`Mine/src/Mine.jl:5`" in result.summary


def test_new_piracy_fails(pull_request):
    result = pull_request(MINE.removesuffix("end") + "Kit.colour(::Kit.Plain) = 2\nend")
    assert (result.status, result.findings) == (1, [("error", "lib%20%C3%A9/src/Mine.jl", 5)])
    assert "Mine added type piracy" in result.text
    assert result.outputs.items() >= {"total": "000000002", "deps": "000000001", "passed": "false"}.items()


def test_a_dependencys_new_flood_is_reported_and_passes(pull_request):
    result = pull_request(MINE + "\n# Adapted to Flood 0.2.", flood="0.2")
    assert result.status == 0
    for words in (
        "Flood 0.1.0 → 0.2.0",
        "Newly invalidated Flood adds",
        "methods of weight",
        "from a dependency",
    ):
        assert words in result.text


def test_a_fix_is_a_gain_and_a_wider_bound_changes_no_version(pull_request):
    result = pull_request(MINE.replace("items[1]", "items[1]::Kit.Plain"), flood="0.1, 0.3")
    assert result.status == 0
    assert result.text.startswith("Passed: Mine is better")
    assert "Mine fixed poorly inferred calls" in result.text
    assert "versions differ" not in result.text


def test_the_base_is_what_the_pull_request_was_merged_onto(pull_request, lts, registry, tmp_path):
    """Main gained a weak call after the event's base, and the pull request changes only the README."""
    origin = write_package(tmp_path / "origin", "Mine", MINE, ["Kit", "Flood"], compat='Flood = "0.1"')
    event = {"base": commit(origin)}
    (origin / "README.md").write_text("Words")
    event["head"] = commit(origin)
    git(origin, "checkout", "-b", "trunk", event["base"])
    (origin / "src" / "Mine.jl").write_text(MINE.removesuffix("end") + WEAK_CALL)
    commit(origin)
    git(origin, "checkout", "-b", "merge")
    git(origin, "merge", "--no-ff", "-m", "Merge", event["head"])
    git(tmp_path, "clone", "--depth=1", origin.as_uri(), "clone")
    done = run_step(tmp_path / "clone", tmp_path, lts, registry, event, test_script=SCRIPT, max_growth="0")
    assert (done.returncode, done.stdout.startswith("No difference for Mine")) == (0, True), done.stderr
    # A base that the workflow names is taken as it is, and so are the inputs of the check.
    given = {"base": event["head"], "test_script": SCRIPT, "fail_on": "piracy, ordinary", "max_growth": "0"}
    done = run_step(tmp_path / "clone", tmp_path, lts, registry, event, **given)
    assert (
        done.returncode == 1
        and "Failed: 1 problem" in done.stdout
        and "Too much growth: 1 more" in done.stdout
    )


def test_no_input_is_spliced_into_a_command():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    assert {"test_script", "package_name", "max_invalidations"} <= ACTION["inputs"].keys()


@pytest.mark.parametrize("workflow", ["examples/invalidations.yml", ".github/workflows/tests.yml"])
def test_actionlint_accepts_the_workflows(program, workflow):
    done = subprocess.run(
        [program("actionlint") / "actionlint", ROOT / workflow], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_the_example_may_upload_its_findings_from_a_private_repository():
    job = yaml.safe_load((ROOT / "examples/invalidations.yml").read_text())["jobs"]["invalidations"]
    assert job["permissions"] == {"contents": "read", "actions": "read", "security-events": "write"}
    assert job["steps"][-1]["with"]["sarif_file"] == job["steps"][-2]["with"]["sarif"]
