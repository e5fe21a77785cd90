"""A Julia in which the recorder does not load still gives collapsed trees, with its own error."""

import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT

# The folders that SnoopCollapse.jl includes files from.
SOURCES = "".join(
    (ROOT / "julia/src" / name).read_text("utf-8") for name in ("SnoopCollapse.jl", "common_files.jl")
)
FOLDERS = sorted(set(re.findall(r'"(\w+)/\w+\.jl"', SOURCES)))


def copy_of_ours(folder):
    for name in ("snoopcollapse", "julia", "fixtures/demo"):
        shutil.copytree(ROOT / name, folder / name)
    return folder / "julia" / "src"


def run_copy(folder, *words):
    done = subprocess.run(
        [sys.executable, "-m", "snoopcollapse", *map(str, words)],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    return done, " ".join(done.stdout.split())


@pytest.mark.parametrize("folder", FOLDERS)
def test_demo_prints_its_tree_whatever_fails_to_load(newest, tmp_path, folder):
    for file in (copy_of_ours(tmp_path) / folder).glob("*.jl"):
        file.write_text(f"Core.gone_from_{folder}\n" + file.read_text("utf-8"), "utf-8")
    done, text = run_copy(tmp_path, "demo", "--julia", newest)
    assert done.returncode == 0, done.stderr
    assert "33 method instances invalidated" in text and "FloodDiff adds 2,000 methods of materialize" in text
    assert "bar_width" in text and "barplot" in text
    # No report of a load needs what times a workload, but it says what is missing all the same.
    assert f"`gone_from_{folder}` not defined" in text


def test_a_definition_is_kept_where_only_its_docstring_is_refused(lts, tmp_path):
    """And a script, which runs only once, has its trees too."""
    file = copy_of_ours(tmp_path) / "packages" / "packages.jl"
    file.write_text(file.read_text("utf-8").replace("const BASE,", '"$(Core.gone)"\nconst BASE,'), "utf-8")
    (tmp_path / "s.jl").write_text("using FloodDiff, TinyPlots")
    done, text = run_copy(tmp_path, "analyze", "s.jl", "--project", "fixtures/demo", "--julia", lts)
    if "failed the self-check" in done.stderr:
        pytest.skip("On a Julia that needs the self-check, a script needs the full recorder")
    assert "FloodDiff adds 2,000 methods of materialize" in text, done.stderr
    assert "SnoopCollapse.jl did not load" in text and "packages/packages.jl:" in text
