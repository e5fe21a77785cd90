"""What is kept from one run to the next saves time, and never changes a result."""

import gzip
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import PAIR, cli, write_package, write_project

import snoopcollapse
from snoopcollapse import kept
from snoopcollapse.analysis.report import build
from snoopcollapse.api.views import Report
from snoopcollapse.capture import file, log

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
    (path,) = folder.iterdir()
    content = bytearray(path.read_bytes())
    content[-len(content) // 20] ^= 1
    path.write_bytes(content)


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


# Nothing is compiled yet when this runs, so no log has the change. Garden's code is then rejected as it loads.
CHANGES = {
    "deletion": 'Base.delete_method(which(area, (ENV["WHICH"] == "first" ? Int : Char,)))',
    "constant": 'Core.eval(Shapes, :(const $(Symbol(ENV["WHICH"], :_name)) = "other"))',
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_graph_is_read_again_if_the_load_changed_something_else(newest, tmp_path, change):
    shapes = f"""module Shapes
    area(x) = 0
    area(::Int) = 1
    area(::Char) = 2
    const first_name, second_name = "a", "b"
    __init__() = ccall(:jl_generating_output, Cint, ()) == 1 || {CHANGES[change]}
    end"""
    garden = """module Garden
    using Shapes: Shapes, area
    both(a, b) = (area(a), area(b), Shapes.first_name, Shapes.second_name)
    precompile(both, (Int, Char))
    end"""
    packages = [
        write_package(tmp_path / "Shapes", "Shapes", shapes),
        write_package(tmp_path / "Garden", "Garden", garden, ["Shapes"]),
    ]
    words = ["Garden", "--project", write_project(tmp_path / "env", packages), "--julia", newest]

    def run(which):
        """Return whether Julia read the graph, and the causes."""
        report = json.loads(cli("analyze", *words, "-f", "json", env={"WHICH": which}).stdout)
        return "graph" in report["run"]["timings"], [cause["signature"] for cause in report["causes"]]

    cold, warm, other = run("first"), run("first"), run("second")
    assert (cold[0], warm[0], other[0]) == (True, False, True)
    assert cold[1] == warm[1] != other[1]


def test_a_recording_that_differs_only_in_its_timings_gets_the_kept_report(cache, monkeypatch):
    built, original = [], build.build
    monkeypatch.setattr(build, "build", lambda *arguments: built.append(1) or original(*arguments))
    first = file.decode(gzip.decompress(PAIR["1.10"].read_bytes()), "first")

    def recorded(seconds, **changes):
        capture = replace(first, run=replace(first.run, timings={"load": seconds}), **changes)
        content = file.encode(capture)
        return Report.of(content, log.parse(capture)).data, Report.read(content, "again").data

    (cold, _), (warm, read_again) = recorded(1.0), recorded(2.0)
    assert len(built) == 1
    assert warm == read_again == replace(cold, run=replace(cold.run, timings={"load": 2.0}))
    instance = next(row for row, count in log.parse(first).lost.items() if count)
    assert recorded(2.0, load_costs=[(instance, 0.5)])[0].summary.load_seconds == 0.5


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
