"""What is kept from one run to the next saves time, and never changes a result."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import PAIR, cli, write_package, write_project

import snoopcollapse
from snoopcollapse import kept
from snoopcollapse.analysis.report import build

SHAPES = "module Shapes\nabstract type Shape end\n@noinline area(::Shape) = 1\nend\n"
GARDEN = """module Garden
import Shapes
total(shapes) = Shapes.area(shapes[1]) + 1
precompile(total, (Vector{Shapes.Shape},))
end
"""
# The second method's body is not in any file of the package, so only the variable tells two runs apart.
SQUARES = """module Squares
import Shapes
struct Square <: Shapes.Shape end
Shapes.area(::Square) = Main.side()
__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || Core.eval(Main, :(side() = $(parse(Int, ENV["SIDE"]))))
end
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def damage(folder):
    (file,) = folder.iterdir()
    content = bytearray(file.read_bytes())
    content[-len(content) // 20] ^= 1
    file.write_bytes(content)


def test_call_sites_are_used_again_only_for_the_same_recording(modern, tmp_path, cache):
    packages = [
        write_package(tmp_path / "Shapes", "Shapes", SHAPES),
        write_package(tmp_path / "Garden", "Garden", GARDEN, ["Shapes"]),
        write_package(tmp_path / "Squares", "Squares", SQUARES, ["Shapes"]),
    ]
    project = write_project(tmp_path / "env", packages)

    def run(side="1"):
        """Return whether Julia searched, the line of the call, and the verdict on the method."""
        words = ["Garden", "Squares", "--project", project, "--julia", modern.executable, "-f", "json"]
        report = json.loads(cli("analyze", *words, env={"SIDE": side}).stdout)
        (group,) = report["groups"]
        verdict = report["causes"][group["causes"][0]]["standing"]["verdict"]
        return "verdicts" in report["run"]["timings"], group["edges"][0]["sites"][0]["at"]["line"], verdict

    assert [run(), run()] == [(True, 3, "same"), (False, 3, "same")]
    damage(cache / "sites")
    assert run() == (True, 3, "same")
    assert run(side="2") == (True, 3, "differs")
    write_package(tmp_path / "Garden", "Garden", f"\n{GARDEN}", ["Shapes"])
    assert run(side="2") == (True, 4, "differs")


def test_a_large_report_is_built_once_whatever_happens_to_its_file(cache, monkeypatch):
    built, original = [], build.build
    monkeypatch.setattr(build, "build", lambda *arguments: built.append(1) or original(*arguments))

    def read(**options):
        return snoopcollapse.load(PAIR["1.10"], **options).to_json()

    cold = read()
    assert (read(), len(built)) == (cold, 1)
    damage(cache / "reports")
    assert (read(), read(), len(built)) == (cold, cold, 2)
    assert read(mine="UnicodePlots") != cold

    shutil.rmtree(cache)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: read(), range(3))) == {cold}
    monkeypatch.setenv("SNOOPCOLLAPSE_CACHE", str(Path(os.devnull, "cache")))
    assert read() == cold


def test_only_the_newest_files_are_kept(cache):
    files = []
    for number in range(12):
        files.append(kept.file_for("things", bytes(number)))
        files[-1].touch()
        os.utime(files[-1], (number, number))
    assert set((cache / "things").iterdir()) == set(files[2:])
