"""Scale captures up, and time every format on it. Needs no Julia: python -m benchmarks.synthetic --help"""

import argparse
import gzip
import sys
import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks.measure import SNOOPCOLLAPSE, Measured, fastest, mebibytes
from benchmarks.shapes import SHAPES, shared
from snoopcollapse import capture
from snoopcollapse.capture.log import FAILED_EDGE, REJECTED
from snoopcollapse.capture.schema import Capture, Log
from snoopcollapse.capture.trace import Trace

REAL = Path(__file__).parent.parent / "fixtures" / "captures" / "pair-julia-1.12.capture"
DIMENSIONS = ["causes", "dependents", "depth"]
FORMATS = ["text", "json", "markdown", "html", "dot", "sarif", "all", "plan", "diff", "notebook"]
# The number of weak calls in a made-up shape at 1×.
_SMALLEST = 60


def scaled(trace: Trace, dimension: str, factor: int) -> Capture:
    """Copy each cause, or each lost instance side by side, or each lost instance into a chain."""
    real = trace.capture
    causes, wide, deep = (factor if dimension == name else 1 for name in DIMENSIONS)
    methods = [
        replace(row, signature=row.signature + (f" #{n}" if n else ""))
        for n in range(causes)
        for row in real.methods
    ]
    instances = [
        replace(row, signature=row.signature + (f" #{n}" if n else ""))
        for n in range(wide * deep)
        for row in real.instances
    ]
    step = len(real.instances)
    lists = [[m + n * len(real.methods) for n in range(causes) for m in rows] for rows in real.lists]
    list_of: dict[object, int] = {}
    kinds, values = [], []
    for edge, blamed, dependents in trace.hits:
        if edge.kind in ("i", "t"):
            if blamed not in list_of:
                list_of[blamed] = len(lists)
                lists.append([cause.row + n * len(real.methods) for n in range(causes) for cause in blamed])
            kinds.append(edge.kind + "snl" + "isn" * (len(dependents) * wide))
            values += [edge.row, 0, 0, list_of[blamed]]
            values += [value for n in range(wide) for row in dependents for value in (row + n * step, 1, 0)]
    top = (deep - 1) * step
    links = [(row + n * step, row + (n + 1) * step) for row in trace.lost for n in range(deep - 1)]
    links += [
        (a + top + n * step, b + n * step)
        for a, callers in trace.callers.items()
        for b in callers
        for n in range(wide)
    ]
    kinds.append("isi" * len(links))
    values += [value for callee, caller in links for value in (caller, 1, callee)]
    return replace(
        real,
        methods=methods,
        instances=instances,
        lists=lists,
        texts=[FAILED_EDGE, REJECTED],
        logs=[Log("".join(kinds), values)],
        searches=[
            replace(row, dependent=row.dependent + n * step) for n in range(wide) for row in real.searches
        ],
    )


def _commands(path: Path, before: Path, owner: str) -> dict[str, list[object]]:
    report: list[object] = [*SNOOPCOLLAPSE, "report", path]
    notebook = "import sys, snoopcollapse; print(snoopcollapse.load(sys.argv[1])._repr_html_())"
    return {
        **{kind: [*report, "--format", kind] for kind in ("text", "json", "markdown", "html", "dot")},
        "sarif": [*report, "--format", "sarif", "--package", owner],
        "all": [*report, "--all"],
        "plan": [*report, "--by", "plan"],
        "diff": [*SNOOPCOLLAPSE, "diff", before, path, "--package", owner, "--format", "html"],
        "notebook": [sys.executable, "-c", notebook, path],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--factors", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--dimensions", nargs="+", choices=DIMENSIONS + SHAPES, default=DIMENSIONS + SHAPES)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--runs", type=int, default=1, help="runs of each; the fastest counts")
    parser.add_argument("--keep", type=Path, help="a folder to leave the captures in")
    options = parser.parse_args()
    trace = capture.read_bytes(capture.read_file(REAL), REAL.name)
    with tempfile.TemporaryDirectory() as folder:
        for dimension in options.dimensions:
            before: dict[str, Measured] = {}
            for factor in options.factors:
                path = old = Path(options.keep or folder, f"{dimension}-{factor}.capture")
                size = factor * _SMALLEST
                made = shared(dimension, size) if dimension in SHAPES else scaled(trace, dimension, factor)
                path.write_bytes(gzip.compress(msgspec.json.encode(made), 1))
                if dimension in SHAPES:  # a change that brought half of the calls
                    (old := path.with_suffix(".old")).write_bytes(
                        msgspec.json.encode(shared(dimension, size, size // 2))
                    )
                commands = _commands(path, old, "Mine" if dimension in SHAPES else "UnicodePlots")
                for kind in options.formats:
                    now = fastest(commands[kind], options.runs)
                    line = f"{dimension:<11}{factor:>4}× {kind:<9}{now.seconds:7.2f} s {mebibytes(now.peak_bytes):>10}"
                    line += f" {now.output_bytes / 1e6:8.2f} MB out"
                    if last := before.get(kind):
                        line += f"   step: {now.seconds / last.seconds:4.1f}× time, {now.peak_bytes / last.peak_bytes:4.1f}× memory"
                    print(line, flush=True)
                    before[kind] = now


if __name__ == "__main__":
    main()
