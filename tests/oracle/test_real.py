"""Real packages against the second opinion: SNOOPCOLLAPSE_TEST_REAL='PROJECT=A;B,C' loads A, and then B with C."""

import os
from pathlib import Path

import pytest
from oracles import check_containment, modes, record_scripts
from support import NEWEST, run_julia

PROJECT, _, LOADS = os.environ.get("SNOOPCOLLAPSE_TEST_REAL", "").partition("=")


@pytest.mark.skipif(not LOADS, reason="SNOOPCOLLAPSE_TEST_REAL names no project with real packages")
@pytest.mark.parametrize("packages", LOADS.split(";"))
def test_the_quick_result_contains_the_logged_one(newest, packages, tmp_path, monkeypatch):
    monkeypatch.setenv("JULIA_DEPOT_PATH", f"{Path.home() / '.julia'}{os.pathsep}")
    script = tmp_path / f"{packages.replace(',', '_')}.jl"
    script.write_text(f"recording = @snoopr using {packages}\n")
    run_julia(newest, PROJECT, "-e", f"using SnoopCollapse, {packages}")  # precompiling would move the counts
    for mode in modes(NEWEST):
        record_scripts(newest, PROJECT, tmp_path, mode, [script])
    check_containment(tmp_path, script.stem)
