"""`precompile --time`, and the workloads that a script can spare."""

import json
import os
import shutil
import subprocess

import jsonschema
import msgspec
import pytest
from caches import Site
from registry import TOOLS
from support import FIXTURES, ROOT, cli, git, write_package

from snoopcollapse.api.caches import Precompilation
from snoopcollapse.trials.precompile.results import Precompiling
from snoopcollapse.trials.precompile.timing import starts


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_house(modern, tmp_path):
    house, depot = shutil.copytree(FIXTURES / "precompile" / "house", tmp_path / "house"), tmp_path / "depot"
    wall = house / "Wall" / "src" / "Wall.jl"
    wall.write_text(wall.read_text().replace("sleep(4)", "sleep(1.5)"))
    variables = {"JULIA_DEPOT_PATH": f"{depot}{os.pathsep}", "SNOOPCOLLAPSE_CACHE": str(tmp_path / "cache")}
    command = [modern.executable, "--startup-file=no", f"--project={house}", "-e", "using House, Shed"]
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    (house / "LocalPreferences.toml").write_text('[Stone]\nquarry = "south"\n')
    before = files_in(depot) | files_in(house)

    def explain(*words):
        done = cli(
            "precompile",
            "--project",
            house,
            "--julia",
            modern.executable,
            "-f",
            "json",
            *words,
            env=variables,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    timed, later = explain("--time"), explain()
    jsonschema.validate(timed, json.loads((ROOT / "docs/schema/precompile.json").read_text()))
    assert files_in(depot) | files_in(house) == before
    (cause,) = later["causes"]
    assert cause["detail"] == "Stone's preference quarry changed from unset to a value of yours."
    assert {*cause["packages"]} == {"Stone", "Wall", "Roof", "House"}
    rows = {row["package"]: row for row in timed["time"]["packages"]}
    assert all(0 < row["cpu_seconds"] < os.cpu_count() * (row["seconds"] + 60) for row in rows.values())
    assert cause["seconds"] == pytest.approx(
        sum(rows[name]["cpu_seconds"] for name in cause["packages"]), abs=0.05
    )
    assert timed["time"]["critical_path"] == ["Stone", "Wall", "House"]
    slowest = timed["time"]["lines"][0]
    assert (slowest["package"], slowest["line"]) == ("Wall", 4) and slowest["seconds"] >= 1.5

    result = Precompilation(msgspec.convert(timed, Precompiling, str_keys=True))
    for text in (result.to_text(), result.to_markdown(), result.to_html(), result._repr_html_()):
        assert "Stone → Wall → House" in " ".join(text.split()) and "sleep(1.5)" in text
    assert "sc-timeline" in result.to_html()


def test_more_cores_shorten_only_what_does_not_wait():
    seconds, waits = {"a": 2, "b": 3, "c": 1}, {"a": set(), "b": set(), "c": {"a"}}
    assert starts(seconds, waits, 1) == {"a": 0, "b": 2, "c": 5}
    assert starts(seconds, waits, 2) == starts(seconds, waits, 9) == {"a": 0, "b": 0, "c": 2}


LONG = """using PrecompileTools
@generated long(x) = Expr(:block, [:(x = x > $i ? sin(x) : sqrt(abs(x - $i))) for i in 1:1000]...)
@compile_workload long(1.0)
"""


def test_a_script_spares_the_workload_that_it_does_not_use(lts, tmp_path):
    site = Site(tmp_path, lts)
    site.packages["PrecompileTools"] = write_package(tmp_path / "Tools", "PrecompileTools", TOOLS)
    site.add("Unused", ["PrecompileTools"], LONG)
    site.add("Used", ["PrecompileTools", "Unused"], LONG)
    # The project lists only what the script loads.
    project = site.project / "Project.toml"
    project.write_text("".join(line for line in project.read_text().splitlines(True) if "Unused" not in line))
    (tmp_path / "job.jl").write_text("using Used\nprintln(Used.long(2.0))\n")
    # The session's depot has the recorder.
    site.variables = {"JULIA_DEPOT_PATH": f"{site.depot}{os.pathsep}{os.environ['JULIA_DEPOT_PATH']}"}

    done = site.cli(tmp_path / "job.jl", "--rerun", "-f", "json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)["workloads"]
    assert {use["package"]: use["is_switched_off"] for use in found["uses"]} == {
        "Used": False,
        "Unused": True,
    }
    assert (found["measured"], found["same_output"], site.caches()) == (True, True, [])

    (tmp_path / "patch").write_text(found["patch"])
    git(site.project, "apply", tmp_path / "patch")
    code = "using Used; print(Used.PrecompileTools.is_on.([Used, Used.Unused]) == [true, false])"
    command = [lts, "--startup-file=no", f"--project={site.project}", "-e", code]
    assert subprocess.check_output(command, env=os.environ | site.environment(), text=True) == "true"
