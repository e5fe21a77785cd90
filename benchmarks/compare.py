"""snoopcollapse beside a plain load and SnoopCompile: python -m benchmarks.compare --help"""

import argparse
import statistics
import tempfile
from pathlib import Path

import snoopcollapse
from benchmarks.measure import SNOOPCOLLAPSE, Measured, measure, mebibytes


def _median(results: list[Measured]) -> float:
    return statistics.median(result.seconds for result in results)


def _peak(results: list[Measured]) -> int:
    return max(result.peak_bytes for result in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--project", required=True, help="a project in which the packages load")
    parser.add_argument("--julia", default="julia", help="the executable")
    parser.add_argument(
        "--runs", type=int, default=3, help="rounds of the plain load and ours; the median counts"
    )
    parser.add_argument(
        "--peer", action="store_true", help="also run SnoopCompile, which the project must have"
    )
    parser.add_argument(
        "--limit", type=float, default=180, help="seconds that SnoopCompile gets for trees and printing"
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
        commands = [
            [*script, "plain", *options.packages],
            [*analyze, "--sites", 0],
            [*analyze, "--save", capture],
        ]
        measure(commands[1])  # precompiles what is needed
        # In turns, so that a change in the machine's speed falls on all alike.
        rounds, judging = [], []
        for _ in range(options.runs):
            rounds.append([measure(command) for command in commands])
            seconds = snoopcollapse.load(capture).run.timings["verdicts"]
            judging.append(seconds / (rounds[-1][-1].seconds - seconds))
        plain, quick, whole = ([results[position] for results in rounds] for position in range(3))
        run, size = snoopcollapse.load(capture).run, capture.stat().st_size
        report = measure([*SNOOPCOLLAPSE, "report", capture])

    rows = [
        ("Julia", run.julia),
        ("Plain load", f"{_median(plain):.1f} s, {mebibytes(_peak(plain))}"),
        ("analyze --sites 0", f"{_median(quick):.1f} s, {mebibytes(_peak(quick))}"),
        ("analyze", f"{_median(whole):.1f} s, {mebibytes(_peak(whole))}"),
        ("Its stages", ", ".join(f"{name} {seconds:.1f} s" for name, seconds in run.timings.items())),
        ("report", f"{report.seconds:.2f} s, {report.lines} lines"),
        ("The capture", f"{size / 1000:,.0f} kB"),
        ("Ratio: --sites 0 to the plain load", f"{_median(quick) / _median(plain):.2f}×"),
        ("Ratio: defaults to the plain load", f"{_median(whole) / _median(plain):.2f}×"),
        ("Ratio: judging to the rest of analyze", f"{statistics.median(judging):.1%}"),
        ("Ratio: peak memory to the plain load", f"{_peak(whole) / _peak(plain):.2f}×"),
    ]
    if options.peer:
        peer = measure([*script, "peer", *options.packages], options.limit, "trees begin")
        seconds = (peer.when("printing ends") or peer.seconds) - (peer.when("load begins") or 0)
        bound = "" if peer.finished else "over "
        rows += [
            (
                "SnoopCompile, from its load to its last line",
                f"{bound}{seconds:.1f} s, {mebibytes(peer.peak_bytes)}",
            ),
            ("Its output", f"{bound}{peer.lines:,} lines, {peer.output_bytes / 1e6:.0f} MB"),
            ("Ratio: SnoopCompile to our defaults", f"{bound}{seconds / _median(whole):.1f}×"),
        ]
    for name, value in rows:
        print(f"{name:<46}{value}")


if __name__ == "__main__":
    main()
