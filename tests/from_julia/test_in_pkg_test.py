"""`test_invalidations`, under the real `Pkg.test`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from registry import Registry
from support import ROOT, run_julia, uuid_of, write_package, write_project

SHAPES = """module Shapes
abstract type Shape end
struct Circle <: Shape end
@noinline area(::Shape) = 1
@noinline sides(x) = 0
total(shapes) = sides(shapes[1]) + 1
precompile(total, (Vector{Symbol},))
end
"""
SQUARES = "module Squares\nimport Shapes\nstruct Square <: Shapes.Shape end\nShapes.area(::Square) = 2\nend\n"
SOUND = """module Garden
import Shapes
struct Bed
    shape::Shapes.Circle
end
@noinline size_of(bed::Bed) = Shapes.area(bed.shape) + 1
precompile(size_of, (Bed,))
end
"""
POORLY_INFERRED = SOUND.replace("shape::Shapes.Circle", "shape::Shapes.Shape")
PIRATING = SOUND.replace("precompile(", "Shapes.sides(::Symbol) = 3\nprecompile(")


@pytest.fixture(scope="module", autouse=True)
def command():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SNOOPCOLLAPSE_COMMAND", str(Path(sys.executable).with_name("snoopcollapse")))
        yield


def garden(folder, source):
    return write_package(folder / "Garden", "Garden", source, ["Shapes"])


def outcomes(julia, folder, source, *calls):
    """Run the test with each of these keywords, and return what was printed and how each ended."""
    packages = [
        garden(folder, source),
        write_package(folder / "Shapes", "Shapes", SHAPES),
        write_package(folder / "Squares", "Squares", SQUARES, ["Shapes"]),
    ]
    script = """using Test, SnoopCollapse, Garden
    function outcome(; keywords...)
        counts = try
            set = SnoopCollapse.test_invalidations(Garden; keywords...)
            println("@", isempty(set.results) ? "pass" : "broken")
        catch problem
            problem isa Test.TestSetException || rethrow()
            println("@", problem.fail == 1 ? "fail" : "error")
        end
    end
    """ + "\n".join(f"outcome({call})" for call in calls)
    printed = run_julia(julia, write_project(folder / "env", packages), "-e", script).stdout
    return printed, re.findall(r"(?m)^@(\w+)$", printed)


def test_a_poorly_inferred_call_fails_only_beside_its_cause_and_can_be_accepted(newest, tmp_path):
    beside = 'beside = ["Squares"]'
    printed, ended = outcomes(newest, tmp_path, POORLY_INFERRED, "", beside, f"{beside}, broken = true")
    assert ended == ["pass", "fail", "broken"]
    assert "Garden/src/Garden.jl:6 in size_of" in printed
    assert "shape::Shapes.Shape" in printed, "the step is at the field"
    accept = re.search(r"\[\[accept\]\]\n.*\n.*\n", printed)[0]
    (tmp_path / "Garden" / "snoopcollapse.toml").write_text(accept, "utf-8")
    moved = POORLY_INFERRED.replace("struct Bed", "unrelated() = 1\nstruct Bed")
    printed, ended = outcomes(newest, tmp_path, moved, beside, f"{beside}, max_lost = 0")
    assert ended == ["pass", "fail"]
    assert "Over budget: 1 method instance invalidated in all, at most 0" in printed


def test_piracy_fails_unless_the_policy_does_not_ask_for_it(lts, tmp_path):
    printed, ended = outcomes(lts, tmp_path, PIRATING, "", 'beside = "Absent"')
    assert ended == ["fail", "error"]
    assert "Garden/src/Garden.jl:7 adds sides" in printed
    assert "has no package Absent" in printed
    (tmp_path / "Garden" / "snoopcollapse.toml").write_text('treat_as_own = ["Shapes"]')
    assert outcomes(lts, tmp_path, PIRATING, "")[1] == ["pass"]


def test_the_audit_fails_for_a_call_that_other_packages_invalidate(newest, tmp_path):
    source = "module Garden\nimport Shapes\nnames(xs) = String(xs[1])\nprecompile(names, (Vector{AbstractString},))\nend\n"
    source = source.replace("String(xs[1])", "xs[1] != 1.0").replace("AbstractString", "Real")
    printed, ended = outcomes(newest, tmp_path, source, "", "audit = true")
    assert ended == ["pass", "fail"]
    assert "in the audit" in printed and "Garden/src/Garden.jl:3" in printed


def test_it_runs_under_pkg_test_with_coverage(modern, tmp_path):
    registry = Registry(tmp_path / "registry")
    registry.publish("Shapes", SHAPES)
    registry.publish("Squares", SQUARES, ["Shapes"])
    package = garden(tmp_path, POORLY_INFERRED)
    (package / "test").mkdir()
    (package / "test" / "runtests.jl").write_text(
        'using Test, SnoopCollapse, Garden\nSnoopCollapse.test_invalidations(Garden; beside = ["Squares"])\n'
    )
    (package / "test" / "Project.toml").write_text(
        f'[deps]\nSquares = "{uuid_of("Squares")}"\nTest = "8dfed614-e22c-5e08-85e1-65c5234f0b40"\n'
    )
    # Pkg.test's own flags would precompile the recorder once more, which this test need not wait for.
    script = """import Pkg
        Pkg.activate("test"); Pkg.develop(path = ARGS[1])
        Pkg.activate("."); Pkg.test(coverage = true, julia_args = ["-O0", "--check-bounds=auto"])"""
    done = subprocess.run(
        [modern.executable, "--startup-file=no", "-e", script, ROOT / "julia"],
        cwd=package,
        env=os.environ | registry.stacked() | {"JULIA_PKG_PRECOMPILE_AUTO": "0"},
        capture_output=True,
        encoding="utf-8",
        timeout=1500,
    )
    assert done.returncode == 1
    assert "Garden/src/Garden.jl:6 in size_of" in done.stderr, done.stderr
