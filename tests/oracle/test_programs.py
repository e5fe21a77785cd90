"""Generated programs against the oracle. `--programs 300` runs the long version."""

from pathlib import Path

import programs
from support import lost_signatures, oracle_signatures, run_julia, write_package, write_project

import snoopcollapse

HERE = Path(__file__).parent


def test_world_ages_agree_in_both_load_orders(julia, tmp_path, request):
    count = request.config.getoption("--programs")
    sources, scripts = programs.batch(range(count))
    folders = [
        write_package(tmp_path / name, name, source, [] if name == "GenShared" else ["GenShared"])
        for name, source in sources.items()
    ]
    project = write_project(tmp_path, folders)
    run_julia(julia, project, "-e", "import GenVictim, GenCause")
    for name, script in scripts.items():
        (tmp_path / f"{name}.jl").write_text(script)
        run_julia(julia, project, HERE / "run.jl", tmp_path, tmp_path / f"{name}.jl")
        report = snoopcollapse.load(tmp_path / f"{name}.capture")
        ours, oracle = lost_signatures(report), oracle_signatures(tmp_path / f"{name}.oracle")
        print(f"{name}: {report.summary}")
        assert (ours - oracle, oracle - ours) == ({}, {})
        assert report.summary.lost > count  # or the programs test too little
        assert report.summary.unattributed == 0
        assert report.warnings == ()
