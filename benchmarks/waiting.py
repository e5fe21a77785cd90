"""The first minute, and the loop of editing and recording: python -m benchmarks.waiting --help"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.measure import SNOOPCOLLAPSE, Measured, measure, median, own_cache
from snoopcollapse.recording.projects.names import package_name


def first_demo(julia: str) -> Measured:
    with own_cache() as cache, mock.patch.dict(os.environ, JULIA_DEPOT_PATH=f"{cache / 'depot'}{os.pathsep}"):
        return measure([*SNOOPCOLLAPSE, "demo", "--julia", julia])


def after_edits(julia: str, source: Path, runs: int) -> None:
    """Edit a copy of a package before each run, so that Julia has to precompile it again."""
    with own_cache(), tempfile.TemporaryDirectory() as scratch:
        clone, project, name = (
            shutil.copytree(source, Path(scratch, "clone")),
            Path(scratch, "env"),
            package_name(source),
        )
        plain = [julia, "--startup-file=no", f"--project={project}", "-e"]
        measure([*plain, "import Pkg; Pkg.develop(path = ARGS[1])", clone])
        commands: dict[str, list[object]] = {
            "Julia's own precompiling and load": [*plain, f"using {name}"],
            "analyze, in a project that has it dev'ed": [
                *SNOOPCOLLAPSE,
                "analyze",
                name,
                "--project",
                project,
                "--julia",
                julia,
            ],
            "analyze, in a clone with no manifest": [*SNOOPCOLLAPSE, "analyze", clone, "--julia", julia],
        }
        results: dict[str, list[Measured]] = {row: [] for row in commands}
        for _ in range(runs + 1):
            for row, command in commands.items():
                with (clone / "src" / f"{name}.jl").open("a") as file:
                    file.write("\n# edited\n")
                results[row].append(measure(command))
    medians = {row: median(each[1:]) for row, each in results.items()}  # the first round also sets things up
    for row, seconds in medians.items():
        print(f"{row:<44}{seconds:5.1f} s, {seconds / next(iter(medians.values())):.2f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--julia", default="julia", help="the executable")
    parser.add_argument(
        "--edit", type=Path, help="a package's folder; without it, `demo` is timed from an empty depot"
    )
    parser.add_argument("--runs", type=int, default=5, help="rounds; the median counts")
    options = parser.parse_args()
    if options.edit:
        after_edits(options.julia, options.edit, options.runs)
    else:
        print(
            f"demo, from an empty cache and depot: {median([first_demo(options.julia) for _ in range(options.runs)]):.1f} s"
        )


if __name__ == "__main__":
    main()
