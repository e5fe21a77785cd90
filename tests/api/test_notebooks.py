"""Display objects, and notebooks run in a real kernel."""

import json
import pickle
import re
import sys

import nbformat
import networkx as nx
import pytest
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient
from support import CAPTURES, MODERN, PAIR, ROOT, run_julia

import snoopcollapse


def execute(notebook, folder, monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    NotebookClient(
        notebook, timeout=600, kernel_name="python3", resources={"metadata": {"path": folder}}
    ).execute()
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def test_the_example_runs_from_top_to_bottom(lts, monkeypatch):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    outputs = [
        o for cell in execute(notebook, ROOT / "examples", monkeypatch, SNOOPCOLLAPSE_JULIA=lts) for o in cell
    ]
    shown = [output.data for output in outputs if "text/html" in output.get("data", {})]
    assert len(shown) >= 5
    assert all("invalidat" in data["text/plain"] and "<details" in data["text/html"] for data in shown)
    assert shown[0]["text/plain"].startswith("33 method instances invalidated")
    assert "Loading TinyPlots" in "".join(output.get("text", "") for output in outputs)


@pytest.mark.parametrize("version", PAIR)
def test_the_real_pair_adds_little_to_a_notebook(version):
    report = snoopcollapse.load(PAIR[version])
    for shown in (
        report,
        report.groups,
        report.groups[0],
        report.groups[20:],
        snoopcollapse.diff(PAIR["1.9"], report),
    ):
        assert len(json.dumps([shown._repr_html_(), repr(shown)])) < 250_000


def test_everything_displays_in_little_room():
    report = snoopcollapse.load(CAPTURES / "pair-verdicts-julia-1.12.capture")
    flood, saved = report.group(13), report.saves(methods=[">", ">="])
    rich = [report, report.plan, report.plan[:2], *report.plan[:3], report.why("lineplot"), saved]
    rich += [report.family("f1"), flood, *report.groups[:2], report.groups[30:]]
    plain = [report.data, report.fixes, report.to_records(), flood.causes, flood.instances, flood.edges]
    for shown in rich + plain:
        formats, _ = DisplayFormatter().format(shown)
        assert ("text/html" in formats) == any(shown is each for each in rich)
        assert len(json.dumps(formats)) < 250_000, type(shown)
    assert repr(saved).startswith(f"That would save {saved.lost:,} invalidations")
    assert report.plan[3] == report.data.plan[3] and repr(report.plan[3]).startswith(
        " 4  UnicodePlots/src/interface/lineplot.jl:79"
    )
    assert (
        repr(report.why("lineplot")) + "\n"
        == report.why("lineplot")
        == pickle.loads(pickle.dumps(report.why("lineplot")))
    )
    assert pickle.loads(pickle.dumps(report.plan[0])) == report.plan[0]


def test_the_rows_that_a_notebook_leaves_out_are_reached():
    groups = snoopcollapse.load(PAIR["1.12"]).groups
    shown, seen = groups, set()
    for _ in groups:
        html = shown._repr_html_()
        seen |= set(re.findall(r"· id ([\w-]+)", html))
        if not (more := re.search(r"report\.groups\[(\d+):\]", html)):
            break
        shown = groups[int(more[1]) :]
    in_families = {id_ for family in groups.as_report().data.families for id_ in family.groups}
    assert seen | in_families == {group.id for group in groups}


def test_slices_display_as_reports():
    groups = snoopcollapse.load(PAIR["1.10"]).groups
    assert [group.rank for group in groups[3:5]] == [4, 5]
    assert groups[3].title in repr(groups[3:5])
    assert groups[0].title not in groups[3:5]._repr_html_()
    assert groups[-1].rank == len(groups)


def test_the_data_is_handed_over():
    report = snoopcollapse.load(PAIR["1.10"])
    graph, top = report.to_networkx(), report.groups[0]
    assert graph.in_degree(("group", top.id)) == 2001
    assert (
        sum(
            graph.nodes[node]["lost"]
            for node in nx.descendants(graph, ("group", top.id))
            if node[0] == "instance"
        )
        == top.lost
    )
    rows = report.to_records()
    assert len({row["instance"] for row in rows}) == report.summary.lost
    assert len(top.to_records()) == top.lost
    for table in ("instances", "causes", "groups", "fixes"):
        rows = report.to_records(table)
        assert len({tuple(row) for row in rows}) == 1
        assert all(
            value is None or isinstance(value, (str, int, float)) for row in rows for value in row.values()
        )


LIVE = [
    "import snoopcollapse\nfrom juliacall import Main\n%load_ext snoopcollapse",
    """
for n in range(3):
    Main.seval(f"@noinline a{n}(x) = 1; b{n}(xs) = a{n}(xs[1]); precompile(b{n}, (Vector{{Any}},))")
    with snoopcollapse.snoop() as recording:
        Main.seval(f"a{n}(::Int) = 2")
    assert [(g.causes[0].name, g.lost) for g in recording.report.groups] == [(f"a{n}", 1)]
    assert Main.isinteractive()
recording
""",
    """
try:
    with snoopcollapse.snoop() as outer:
        with snoopcollapse.snoop():
            pass
except snoopcollapse.InputError as error:
    assert "cannot be nested" in str(error)
assert outer.report.summary.partial
Main.seval("@noinline z(x) = 1; y(xs) = z(xs[1]); precompile(y, (Vector{Any},))")
try:
    with snoopcollapse.snoop() as failed:
        Main.seval('z(::Int) = 2; error("oops")')
except Exception:
    pass
assert failed.report.summary.lost == 1, failed.report
assert "oops" in failed.report.error_message, failed.report.error_message
# Had the log stayed on, switching it on again would give the old entries.
assert Main.seval("let n = length(ccall(:jl_debug_method_invalidation, Any, (Cint,), 1)); "
                  "ccall(:jl_debug_method_invalidation, Any, (Cint,), 0); n end") == 0
""",
    "%%snoopcollapse report\nusing Painter, Pirate",
    "assert 'piracy' in [group.blame for group in report.groups], report",
    "%%snoopcollapse\nusing Painter",
    '%%snoopcollapse\nerror("in the cell")',
]


@pytest.mark.parametrize("version", MODERN)
def test_live_recording(bridge, version, project, tmp_path, monkeypatch):
    julia, variables = bridge(version)
    variables = variables | {
        "PYTHON_JULIACALL_EXE": julia,
        "PYTHON_JULIACALL_PROJECT": project,
        "JULIA_CONDAPKG_BACKEND": "Null",
        "JULIA_PYTHONCALL_EXE": sys.executable,
    }
    # For the kernel's -O2, or Julia 1.10 would have Pkg look for a registry. The recorder must do without.
    run_julia(julia, project, "-O2", "-e", "using Painter, Pirate")
    # The kernel loads the system's OpenSSL before Julia starts, and Julia may need a newer one.
    libraries = [julia.parent.parent / "lib" / name for name in ("libcrypto.so.3", "libssl.so.3")]
    variables["LD_PRELOAD"] = " ".join(str(library) for library in libraries if library.exists())
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in LIVE])
    outputs = execute(notebook, tmp_path, monkeypatch, **variables)
    texts = [
        " ".join(cell[-1].data["text/plain"].split()) if cell and "data" in cell[-1] else ""
        for cell in outputs
    ]
    assert "Main adds a2(::Int64)" in outputs[1][-1].data["text/html"]
    assert "Type piracy by Pirate" in texts[3]
    assert "Painter had loaded before the recording began" in texts[5]
    assert "snoopcollapse.analyze()" in texts[5]
    assert "Partial result: the recorded code failed." in texts[6] and "in the cell" in outputs[6][0].text
