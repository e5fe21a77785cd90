"""Every record of Julia's log, recorded by real Julia: against known answers, and against the oracle."""

import pytest
from oracles import check_recordings, modes, record_scripts
from support import FIXTURES, lost_functions, run_julia

import snoopcollapse
from snoopcollapse import capture
from snoopcollapse.versions import lists_edges

SCRIPTS = sorted((FIXTURES / "records").glob("*.jl"))
NEED_BINDINGS = {"constant", "type", "constant_at_load"}

# Each scenario's groups, as (kind of cause, its name) and the functions that lost code.
EXPECTED = {
    "superseding": {("insert", "a"): ["b", "c"]},
    "missing_method": {("insert", "a"): ["b", "c"]},
    "deletion": {("delete", "a"): ["b", "c"]},
    "overwriting": {("overwrite", "a"): ["b", "c"]},
    "dispatch_cache": {},
    "invoke": {("insert", "a"): ["b"]},
    "cycle": {("insert", "a"): ["b", "c"]},
    "deep_chain": {("insert", "a"): sorted(f"link{n}" for n in range(1200))},
    "constant": {("binding", "LIMIT"): ["b", "c"]},
    "type": {("binding", "Point"): ["b", "c"]},
    "reused_index": {
        ("insert", "first_index"): ["calls_first_index"],
        ("insert", "second_index"): ["calls_second_index"],
    },
    "invoke_at_load": {("insert", "invoked"): ["calls_invoke"]},
    "removed_before_load": {
        ("delete", "deleted"): ["calls_deleted"],
        ("overwrite", "overwritten"): ["calls_overwritten"],
    },
    "cause_in_other_log": {("insert", "joined"): ["calls_via_joined", "via_joined"]},
    "extension": {("insert", "extended"): ["calls_extended"]},
    "constant_at_load": {
        ("binding", "LIMIT"): ["calls_limited", "limited"],
        ("binding", "WIDTH"): ["reads_width"],
    },
}


@pytest.fixture(scope="module")
def recorded(julia, version, project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    scripts = [script for script in SCRIPTS if lists_edges(version) or script.stem not in NEED_BINDINGS]
    packages = (
        "FirstImage, SecondImage, TwoEdges, Invokes, CallsRemoved, CallsDead, CallsStale, UsesConstants"
    )
    run_julia(julia, project, "-e", f"using {packages}, Extended, Trigger")
    for mode in modes(version):
        record_scripts(julia, project, folder, mode, scripts)

    def load(name, mode="quick"):
        if not lists_edges(version) and name in NEED_BINDINGS:
            pytest.skip("Julia tracks redefined constants and types only from 1.12 on")
        return snoopcollapse.load(folder / mode / f"{name}.capture"), folder

    return load


@pytest.mark.parametrize("name", [script.stem for script in SCRIPTS])
def test_the_oracles_agree(recorded, version, name):
    check_recordings(recorded(name)[1], name, version)


@pytest.mark.parametrize("name", EXPECTED)
def test_known_answer(recorded, version, name):
    for mode in modes(version):
        report, _ = recorded(name, mode)
        assert report.summary.unattributed == 0
        assert {(g.causes[0].kind, g.causes[0].name): lost_functions(g) for g in report.groups} == EXPECTED[
            name
        ]
        assert report.saves(methods=report.data.causes).lost == report.summary.lost


def test_both_images_do_use_one_index(recorded, version):
    if lists_edges(version):
        pytest.skip("Julia 1.12 does not number edges")
    log = capture.read_bytes(recorded("reused_index")[0].content, "").capture.logs[0]
    first, second = (log.values[i + 2] for i in range(len(log.kinds)) if log.kinds.startswith("isnl", i))
    assert first == second


def test_an_edge_without_dependents_forms_no_group(recorded, version):
    report, _ = recorded("edge_without_dependents")
    assert report.summary.lost == 1
    # Julia 1.12 logs the caller under each failed edge; earlier versions only under the first.
    assert report.summary.groups == (2 if lists_edges(version) else 1)


def test_a_cause_from_before_the_recording_is_named(recorded, version):
    for mode in modes(version):
        (group,) = recorded("cause_before_recording", mode)[0].groups
        assert "calls_via_stale" in lost_functions(group)
        assert [cause.name for cause in group.causes] == ["stale"]


def test_an_extension_belongs_to_its_parent(recorded):
    (cause,) = recorded("extension")[0].groups[0].causes
    assert (cause.package, cause.module, cause.file) == (
        "Extended",
        "ExtendedTriggerExt",
        "ext/ExtendedTriggerExt.jl",
    )
    assert not cause.piracy


def test_a_global_in_a_methods_source_has_its_own_record(recorded):
    assert (
        "method_globalref"
        in capture.read_bytes(recorded("constant_at_load", "log")[0].content, "").capture.texts
    )


def test_names_arrive_whole(recorded):
    assert lost_functions(recorded("hostile_names")[0].groups[0]) == [
        "\x1b[2Jclear",
        "</script><img src=x onerror=alert(1)>",
        "[red]x[/red]",
        "a|b`c\"d'@octocat",
        "bad\\xffbyte",
        "two\nlines",
    ]
