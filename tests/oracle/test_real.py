"""Real packages against the oracle: SNOOPCOLLAPSE_TEST_REAL='PROJECT=A;B,C' loads A, and then B with C."""

import os
from collections import Counter
from pathlib import Path

import pytest
from oracles import check_containment, modes, record_scripts
from support import NEWEST, lost_signatures, oracle_signatures, run_julia

import snoopcollapse
from snoopcollapse.versions import lists_edges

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
    logged = tmp_path / modes(NEWEST)[-1]
    report = snoopcollapse.load(logged / f"{script.stem}.capture")
    found, oracle = lost_signatures(report), oracle_signatures(logged / f"{script.stem}.oracle")
    # The world ages also show our own code, and the little that docs/limits.md says the count leaves out.
    others = (
        oracle
        - found
        - Counter(i.signature for i in report.data.instances if i.compiled_by == "SnoopCollapse")
    )
    print(f"{packages}: {found.total()} invalidated, and {others.total()} more by world ages")
    assert found - oracle == {} and others.total() <= 0.02 * found.total()
    if lists_edges(NEWEST):
        check_containment(tmp_path, script.stem)
