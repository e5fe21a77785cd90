"""Real packages against the oracle: SNOOPCOLLAPSE_TEST_REAL='PROJECT=A;B,C' loads A, and then B with C."""

import os
from pathlib import Path

import pytest
from oracles import check_recordings, modes, record_scripts
from support import NEWEST, run_julia

PROJECT, _, LOADS = os.environ.get("SNOOPCOLLAPSE_TEST_REAL", "").partition("=")


@pytest.mark.skipif(not LOADS, reason="SNOOPCOLLAPSE_TEST_REAL names no project with real packages")
@pytest.mark.parametrize("packages", LOADS.split(";"))
def test_the_counts_agree_with_the_world_ages(modern, packages, tmp_path, monkeypatch):
    if modern.version != NEWEST:
        pytest.skip(f"The project is taken to be for Julia {NEWEST}")
    monkeypatch.setenv("JULIA_DEPOT_PATH", f"{Path.home() / '.julia'}{os.pathsep}")
    script = tmp_path / f"{packages.replace(',', '_')}.jl"
    script.write_text(f"recording = @snoopr using {packages}\n")
    run_julia(
        modern.executable, PROJECT, "-e", f"using SnoopCollapse, {packages}"
    )  # precompiling would move the counts
    for mode in modes(NEWEST):
        record_scripts(modern.executable, PROJECT, tmp_path, mode, [script])
    check_recordings(tmp_path, script.stem, NEWEST)
