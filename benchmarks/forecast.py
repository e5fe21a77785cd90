"""How well an audit foresees what real packages invalidate, and how long it takes beside `analyze`.

python -m benchmarks.forecast --julia JULIA --project PROJECT --causes A,B VICTIM...
"""

import argparse
from typing import Any

import snoopcollapse
from benchmarks.measure import SNOOPCOLLAPSE, fastest


def own_code(report: snoopcollapse.Report, package: str) -> set[tuple[str, str]]:
    """The invalidated instances that are of the package's methods, or that it precompiled."""
    data = report.data
    found = ((i, data.methods[i.method]) for i in data.instances if i.lost and i.method is not None)
    return {(f"{m.file}:{m.line}", i.signature) for i, m in found if package in (i.compiled_by, m.package)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--julia", "--project", "--causes"):
        parser.add_argument(name, required=True)
    parser.add_argument("--timed", type=int, default=0, help="how often to time each command")
    parser.add_argument("victims", nargs="+")
    given = parser.parse_args()
    settings: dict[str, Any] = {"julia": given.julia, "project": given.project, "sites": 0, "progress": False}
    print("| Package | Foreseen | Invalidated | Both | `audit`, to `analyze` |\n" + "|---" * 5 + "|")
    totals = [0, 0, 0]
    for victim in given.victims:
        foreseen = own_code(snoopcollapse.audit(victim, **settings), victim)
        real = own_code(snoopcollapse.analyze(given.causes, preload=victim, **settings), victim)
        counts, ratio = [len(foreseen), len(real), len(foreseen & real)], ""
        totals = [a + b for a, b in zip(totals, counts, strict=True)]
        if given.timed:
            words = [victim, "--julia", given.julia, "--project", given.project]
            audit, plain = (
                fastest([*SNOOPCOLLAPSE, name, *words], given.timed) for name in ("audit", "analyze")
            )
            ratio = f"{audit.seconds / plain.seconds:.1f}×"
        print(f"| {victim} | {' | '.join(f'{count:,}' for count in counts)} | {ratio} |", flush=True)
    print(
        f"\n{totals[2] / totals[1]:.0%} was foreseen, and {totals[2] / totals[0]:.0%} of the forecast came true."
    )


if __name__ == "__main__":
    main()
