"""snoopcollapse beside a plain load and SnoopCompile: python -m benchmarks.compare --help"""

import argparse
import statistics
from pathlib import Path

import snoopcollapse
from benchmarks.measure import (
    SNOOPCOLLAPSE,
    Measured,
    forget_kept_work,
    measure,
    mebibytes,
    median,
    own_cache,
)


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
    parser.add_argument("--save", type=Path, help="keep the capture, for benchmarks.reading")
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

    with own_cache() as folder:
        capture, plain_load = folder / "capture", [*script, "plain", *options.packages]
        measure([*analyze, "--sites", 0])  # precompiles what is needed
        # In turns, so that a change in the machine's speed falls on all alike.
        plain, quick, whole, second, peers = (list[Measured]() for _ in range(5))
        for _ in range(options.runs):
            plain.append(measure(plain_load))
            forget_kept_work()
            quick.append(measure([*analyze, "--sites", 0]))
            whole.append(measure([*analyze, "--save", capture]))
            second.append(measure(analyze))
            if options.peer:
                peers.append(measure([*script, "peer", *options.packages], options.limit, "trees begin"))
        report = snoopcollapse.load(capture)
        if options.save:
            report.save(options.save)

    def to_plain(results: list[Measured]) -> str:
        return f"{median(results):.1f} s, {median(results) / median(plain):.2f}×"

    rows = [
        ("Julia", report.run.julia),
        ("Invalidated", f"{report.summary.lost:,}, with {len(report.data.packages)} packages loaded"),
        ("Plain load", f"{median(plain):.1f} s, {mebibytes(_peak(plain))}"),
        ("analyze", to_plain(whole)),
        ("Its stages", ", ".join(f"{name} {seconds:.1f} s" for name, seconds in report.run.timings.items())),
        ("A second analyze", to_plain(second)),
        ("analyze --sites 0", to_plain(quick)),
        ("Peak memory", f"{mebibytes(_peak(whole))}, {_peak(whole) / _peak(plain):.2f}×"),
        *(_peer_rows(peers, whole) if peers else []),
    ]
    for name, value in rows:
        print(f"{name:<46}{value}")


if __name__ == "__main__":
    main()
