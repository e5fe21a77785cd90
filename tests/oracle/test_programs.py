"""Generated programs against the oracles. `--programs 300` runs the long version."""

import random
from collections import Counter

import programs
import pytest
from oracles import check_recordings, modes, record_scripts
from support import lost_signatures, run_julia, write_package, write_project

import snoopcollapse

ORDERS = ["GenVictim_first", "GenCause_first"]


def record(julia, folder, count, wanted_modes, is_kept=lambda _: True):
    sources, scripts = programs.batch(range(count), is_kept)
    folders = [
        write_package(folder / name, name, source, [] if name == "GenShared" else ["GenShared"])
        for name, source in sources.items()
    ]
    project = write_project(folder, folders)
    run_julia(julia, project, "-e", "import GenVictim, GenCause")
    for name, script in scripts.items():
        (folder / f"{name}.jl").write_text(script)
        for mode in wanted_modes:
            record_scripts(julia, project, folder, mode, [folder / f"{name}.jl"])


@pytest.fixture(scope="module")
def count(request):
    return request.config.getoption("--programs")


@pytest.fixture(scope="module")
def folder(julia, version, count, tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    record(julia, folder, count, modes(version))
    return folder


@pytest.mark.parametrize("order", ORDERS)
def test_the_oracles_agree(folder, version, count, order):
    report = check_recordings(folder, order, version)
    print(f"{order}: {report.summary}")
    assert report.summary.lost > count  # or the programs test too little
    assert report.summary.unattributed == 0


@pytest.mark.parametrize("share", [0.3, 0.7])
def test_the_graph_predicts_what_is_lost_without_some_causes(julia, version, folder, count, share, tmp_path):
    def is_kept(key):
        return random.Random(f"{key} {share}").random() > share

    record(julia, tmp_path, count, ["quick"], is_kept)
    for order in ORDERS:
        before, after = (snoopcollapse.load(f / "quick" / f"{order}.capture") for f in (folder, tmp_path))
        saving = before.saves(methods=[c for c in before.data.causes if not is_kept(programs.cause_key(c))])
        predicted = lost_signatures(before) - Counter(instance.signature for instance in saving.instances)
        measured = lost_signatures(after)
        wrong = predicted - measured, measured - predicted
        print(f"{version} {order}: {before.summary.lost} lost, predicted {predicted.total()}, measured {measured.total()}, "
              f"wrongly lost {wrong[0].total()}, wrongly saved {wrong[1].total()}")  # fmt: skip
        assert 0 < saving.lost < before.summary.lost
        assert wrong == ({}, {})
