"""Reading a capture through each interface: python -m benchmarks.reading --help"""

import argparse
import os
import pty
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import snoopcollapse
from benchmarks.measure import SNOOPCOLLAPSE, measure, own_cache
from snoopcollapse.analysis.names import function_label
from snoopcollapse.files import bundled

# typer imports pydantic only once it parses a command line, so the libraries are made to parse one.
TYPER = "import msgspec, rich.cells, typer\ndef f(n: int = 0): pass\napp = typer.Typer(); app.command()(f); app([], standalone_mode=False)"

# This shows a capture as the REPL does, twice, and prints the seconds of the second time.
IN_JULIA = """using SnoopCollapse
show_it() = repr("text/plain", SnoopCollapse.Report(nothing, ARGS[1], nothing))
show_it(); print(@elapsed show_it())"""


def seconds(*command: object) -> float:
    return measure(command).seconds


def python(code: str, *words: object) -> Callable[[], float]:
    return partial(seconds, sys.executable, "-c", code, *words)


def explore(capture: Path) -> float:
    """Return the seconds until `explore` has drawn its first screen."""
    ours, theirs = pty.openpty()
    began, drawn = time.perf_counter(), b""
    with subprocess.Popen(
        [*SNOOPCOLLAPSE, "explore", capture], stdin=theirs, stdout=theirs, stderr=theirs
    ) as child:
        os.close(theirs)
        while b"invalidated" not in drawn:
            drawn += os.read(ours, 2**16)
        taken = time.perf_counter() - began
        child.kill()
    os.close(ours)
    return taken


def in_julia(julia: str, capture: Path) -> float:
    command = [julia, "--startup-file=no", f"--project={bundled('julia')}", "-e", IN_JULIA, str(capture)]
    named = {"SNOOPCOLLAPSE_COMMAND": str(Path(sys.executable).with_name("snoopcollapse"))}
    return float(subprocess.run(command, env=os.environ | named, capture_output=True, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("--julia", help="the executable, to time the REPL's display too")
    parser.add_argument("--runs", type=int, default=5, help="rounds; the median counts")
    options = parser.parse_args()
    capture = options.capture
    with own_cache() as cache:
        data = snoopcollapse.load(capture).data
        name = function_label(
            data.methods[data.instances[data.groups[0].edges[0].dependents[0]].method or 0].name
        )
        command = partial(partial, seconds, *SNOOPCOLLAPSE)
        load = "import snoopcollapse, sys; report = snoopcollapse.load(sys.argv[1]); "

        def unkept() -> float:
            shutil.rmtree(cache / "reports", ignore_errors=True)
            return seconds(*SNOOPCOLLAPSE, "report", capture)

        # Each row has what is timed, and the import of the libraries that it uses.
        rows: dict[str, tuple[Callable[[], float], Callable[[], float]]] = {
            "report, of a capture from elsewhere": (unkept, python(TYPER)),
            "report": (command("report", capture), python(TYPER)),
            "show 1": (command("show", capture, 1), python(TYPER)),
            "why": (command("why", capture, name), python(f"import networkx\n{TYPER}")),
            "explore, to its first screen": (
                partial(explore, capture),
                python(f"import textual.app, textual.widgets\n{TYPER}"),
            ),
            "--format json": (command("report", capture, "-f", "json"), python(TYPER)),
            "--format html": (command("report", capture, "-f", "html"), python(f"import jinja2\n{TYPER}")),
            "Python: load and print": (
                python(f"{load}print(report)", capture),
                python("import msgspec, rich.cells"),
            ),
            "A notebook's display": (
                python(f"{load}report._repr_html_()", capture),
                python("import msgspec, rich.cells, jinja2"),
            ),
        }
        if options.julia:
            rows["Julia: a display in the REPL"] = (partial(in_julia, options.julia, capture), python(TYPER))
        rounds = [
            {row: (ours(), theirs()) for row, (ours, theirs) in rows.items()} for _ in range(options.runs)
        ]
    for row in rows:
        ours, theirs = (statistics.median(each[row][side] for each in rounds) for side in (0, 1))
        print(f"{row:<38}{ours:6.2f} s{ours / theirs:6.1f}× the {theirs:.2f} s of its libraries")


if __name__ == "__main__":
    main()
