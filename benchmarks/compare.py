"""snoopcollapse beside a plain load and SnoopCompile: python -m benchmarks.compare --help"""

import argparse
import compileall
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import snoopcollapse
from benchmarks.measure import SNOOPCOLLAPSE, Measured, measure, mebibytes, median

IMPORTS = [sys.executable, "-c", "import typer, rich.console, networkx"]


def _peak(results: list[Measured]) -> int:
    return max(result.peak_bytes for result in results)


def _peer_rows(peers: list[Measured], ours: list[Measured]) -> list[tuple[str, str]]:
    seconds = [
        (peer.when("printing ends") or peer.seconds) - (peer.when("load begins") or 0) for peer in peers
    ]
    bound = "" if all(peer.finished for peer in peers) else "over "
    ratios = [f"{theirs / our.seconds:.1f}×" for theirs, our in zip(seconds, ours, strict=True)]
    return [
        (
            "SnoopCompile, from its load to its last line",
            f"{bound}{statistics.median(seconds):.1f} s, {mebibytes(_peak(peers))}",
        ),
        ("Its output", f"{bound}{peers[-1].lines:,} lines, {peers[-1].output_bytes / 1e6:.0f} MB"),
        ("Ratio: SnoopCompile to our defaults, by round", bound + ", ".join(ratios)),
    ]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--project", required=True, help="a project in which the packages load")
    parser.add_argument("--julia", default="julia", help="the executable")
    parser.add_argument("--runs", type=int, default=5, help="rounds; the median counts")
    parser.add_argument(
        "--peer", action="store_true", help="also run SnoopCompile, which the project must have"
    )
    parser.add_argument(
        "--limit", type=float, default=180, help="seconds that SnoopCompile gets for trees and printing"
    )
    return parser.parse_args()


def main() -> None:
    options = _options()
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
        commands: list[Sequence[object]] = [
            [*script, "plain", *options.packages],
            [*analyze, "--sites", 0],
            [*analyze, "--save", capture],
            [*SNOOPCOLLAPSE, "report", capture],
            IMPORTS,
        ]
        compileall.compile_dir(Path(snoopcollapse.__file__).parent, quiet=1)  # as pip does
        measure(commands[1])  # precompiles what is needed
        # In turns, so that a change in the machine's speed falls on all alike.
        rounds, judging, peers = [], [], []
        for _ in range(options.runs):
            rounds.append([measure(command) for command in commands])
            seconds = snoopcollapse.load(capture).run.timings["verdicts"]
            judging.append(seconds / (rounds[-1][2].seconds - seconds))
            if options.peer:
                peers.append(measure([*script, "peer", *options.packages], options.limit, "trees begin"))
        plain, quick, whole, report, imports = (list(results) for results in zip(*rounds, strict=True))
        run, size = snoopcollapse.load(capture).run, capture.stat().st_size

    rows = [
        ("Julia", run.julia),
        ("Plain load", f"{median(plain):.1f} s, {mebibytes(_peak(plain))}"),
        ("analyze --sites 0", f"{median(quick):.1f} s, {mebibytes(_peak(quick))}"),
        ("analyze", f"{median(whole):.1f} s, {mebibytes(_peak(whole))}"),
        ("Its stages", ", ".join(f"{name} {seconds:.1f} s" for name, seconds in run.timings.items())),
        ("report", f"{median(report):.2f} s, {report[-1].lines} lines"),
        ("Importing typer, rich and networkx", f"{median(imports):.2f} s"),
        ("The capture", f"{size / 1000:,.0f} kB"),
        ("Ratio: --sites 0 to the plain load", f"{median(quick) / median(plain):.2f}×"),
        ("Ratio: defaults to the plain load", f"{median(whole) / median(plain):.2f}×"),
        ("Ratio: judging to the rest of analyze", f"{statistics.median(judging):.1%}"),
        ("Ratio: report to those imports", f"{median(report) / median(imports):.2f}×"),
        ("Ratio: peak memory to the plain load", f"{_peak(whole) / _peak(plain):.2f}×"),
        *(_peer_rows(peers, whole) if peers else []),
    ]
    for name, value in rows:
        print(f"{name:<46}{value}")


if __name__ == "__main__":
    main()
