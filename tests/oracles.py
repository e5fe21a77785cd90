"""Running scripts under tests/oracle/run.jl, and comparing the reports with what it finds by other means."""

from collections import Counter

from support import ROOT, lost_signatures, oracle_signatures, run_julia

import snoopcollapse
from snoopcollapse.versions import lists_edges


def modes(version):
    """Before 1.12 there is one log, and it is always on."""
    return ["quick", "log"] if lists_edges(version) else ["quick"]


def record_scripts(julia, project, folder, mode, scripts):
    (folder / mode).mkdir(exist_ok=True)
    run_julia(julia, project, ROOT / "tests/oracle/run.jl", folder / mode, mode, *scripts, checked=True)


def check_containment(folder, name):
    """The quick result has all that the log names, and each extra instance has a path to a broken call."""
    report = snoopcollapse.load(folder / "quick" / f"{name}.capture")
    assert (report.run.source, report.data.graph.whole, report.summary.unattributed) == ("images", True, 0)
    quick = lost_signatures(report)
    logged, paths = (oracle_signatures(folder / "log" / f"{name}.{kind}") for kind in ("logged", "paths"))
    print(f"{name}: {quick.total()} lost, {(quick - logged).total()} of them not in the log")
    assert lost_signatures(snoopcollapse.load(folder / "log" / f"{name}.capture")) - logged == {}
    assert logged - quick - ours(folder, name) == {}
    assert quick - logged - paths == {}


def ours(folder, name):
    """Here the recorder has loaded first, so its own code can be hit. The report leaves that out."""
    instances = snoopcollapse.load(folder / "log" / f"{name}.capture").data.instances
    return Counter(instance.signature for instance in instances if instance.compiled_by == "SnoopCollapse")


def check_recordings(folder, name, version):
    """With the log on, the report names exactly what Julia's world ages do."""
    logged = modes(version)[-1]
    report = snoopcollapse.load(folder / logged / f"{name}.capture")
    found, oracle = lost_signatures(report), oracle_signatures(folder / logged / f"{name}.oracle")
    assert (found - oracle, oracle - found) == ({}, {})
    if lists_edges(version):
        check_containment(folder, name)
    report = snoopcollapse.load(folder / "quick" / f"{name}.capture")
    # Up to 1.10 an image's table of calls is told by its ordinary calls, and this image has only an `invoke`.
    whole = lists_edges(version) or name != "invoke_at_load"
    assert (report.warnings, report.data.graph.whole) == ((), whole)
    return report
