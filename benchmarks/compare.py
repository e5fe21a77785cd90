"""snoopcollapse beside SnoopCompile, on the same packages: python -m benchmarks.compare --help"""

import argparse
import sys
import tempfile
from pathlib import Path

import snoopcollapse
from benchmarks.measure import SNOOPCOLLAPSE, Measured, fastest, measure, mebibytes


def after_load(result: Measured) -> float:
    return result.seconds - (result.when("Writing the capture") or 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+")
    parser.add_argument(
        "--project", required=True, help="a project in which the packages and SnoopCompile load"
    )
    parser.add_argument("--julia", default="julia", help="the executable")
    parser.add_argument(
        "--limit", type=float, default=180, help="seconds that SnoopCompile gets for trees and printing"
    )
    parser.add_argument(
        "--runs", type=int, default=2, help="runs of each of ours and of the loads; the fastest counts"
    )
    options = parser.parse_args()
    script = [
        options.julia,
        "--startup-file=no",
        f"--project={options.project}",
        Path(__file__).with_name("peer.jl"),
    ]
    analyze = [
        *SNOOPCOLLAPSE,
        "analyze",
        *options.packages,
        "--project",
        options.project,
        "--julia",
        options.julia,
    ]

    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "capture")
        quick = min((measure([*analyze, "--sites", 0]) for _ in range(max(options.runs, 2))), key=after_load)
        plain, logged = (
            fastest([*script, mode, *options.packages], options.runs) for mode in ("plain", "logged")
        )
        whole = fastest([*analyze, "--save", capture], options.runs)
        run, size = snoopcollapse.load(capture).run, capture.stat().st_size
        report = fastest([*SNOOPCOLLAPSE, "report", capture], 7)
    imports = fastest([sys.executable, "-c", "import typer, rich.console, networkx"], 7)
    peer = measure([*script, "peer", *options.packages], options.limit, "trees begin")
    start, printing = peer.when("trees begin") or 0, peer.when("printing begins")
    peer_seconds = (peer.when("printing ends") or peer.seconds) - start
    bound = "" if peer.finished else "over "

    rows = [
        ("Julia", run.julia),
        ("Plain load (whole process)", f"{plain.seconds:.1f} s, {mebibytes(plain.peak_bytes)}"),
        ("Logged load (whole process)", f"{logged.seconds:.1f} s, {mebibytes(logged.peak_bytes)}"),
        ("Ours: capture", f"{run.timings['capture']:.2f} s, {size / 1000:,.0f} kB"),
        ("Ours: call sites", f"{run.timings['sites']:.1f} s ({run.sites})"),
        ("Ours: report", f"{report.seconds:.2f} s, {report.lines} lines"),
        ("Ours: end of load to report, sites off", f"{after_load(quick):.2f} s"),
        ("Ours: whole analyze", f"{whole.seconds:.1f} s, {mebibytes(whole.peak_bytes)}"),
        ("SnoopCompile: trees", f"{printing - start:.1f} s" if printing else f"over {peer_seconds:.0f} s"),
        ("SnoopCompile: trees and printing", f"{bound}{peer_seconds:.1f} s, {mebibytes(peer.peak_bytes)}"),
        ("SnoopCompile: output", f"{bound}{peer.lines:,} lines, {peer.output_bytes / 1e6:.0f} MB"),
        ("Ratio: SnoopCompile to ours, after the load", f"{bound}{peer_seconds / after_load(quick):.1f}×"),
        ("Ratio: whole analyze to logged load", f"{whole.seconds / logged.seconds:.2f}×"),
        ("Ratio: report to Python's imports", f"{report.seconds / imports.seconds:.2f}×"),
        ("Ratio: peak memory to logged load", f"{whole.peak_bytes / logged.peak_bytes:.2f}×"),
    ]
    for name, value in rows:
        print(f"{name:<46}{value}")


if __name__ == "__main__":
    main()
