"""What `fix --precompile --audit` gives real packages: python -m benchmarks.first_use --help"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import snoopcollapse

ROUNDS = 3


def first_use(julia: str, project: Path, packages: list[str], example: Path) -> float:
    """In plain Julia, after the packages have loaded. The quickest of a few fresh processes."""
    code = f"using {', '.join(packages)}; print(stderr, '\\n', @elapsed include(ARGS[1]))"
    command = [julia, "--startup-file=no", f"--project={project}", "-e", code, str(example)]
    runs = (subprocess.run(command, cwd=project, capture_output=True, check=True) for _ in range(ROUNDS))
    return min(float(run.stderr.split()[-1]) for run in runs)


def run_pkg(julia: str, project: Path, code: str, *words: object) -> None:
    command = [julia, "--startup-file=no", f"--project={project}", "-e", f"using Pkg; {code}"]
    subprocess.run([*command, *map(str, words)], capture_output=True, check=True)


def row(julia: str, source: Path, example: Path, beside: list[str], project: Path) -> tuple[str, float]:
    """A line of the table, and the share of the first use that is left beside the others."""
    name, clone = example.stem, shutil.copytree(source, project / "package")
    run_pkg(julia, project, "Pkg.develop(path = ARGS[1]); Pkg.add(ARGS[2:end])", clone, *beside)
    old = [first_use(julia, project, loaded, example) for loaded in ([name], [name, *beside])]
    fixed = snoopcollapse.fix(
        example, precompile=True, audit=True, test=True, apply=True, unsafe=True, project=project, julia=julia
    )
    print(fixed.to_text())
    run_pkg(julia, project, "Pkg.resolve(); Pkg.precompile()")
    new = [first_use(julia, project, loaded, example) for loaded in ([name], [name, *beside])]
    cells = [
        f"{before:.2f} → {after:.2f} s ({after / before:.0%})" for before, after in zip(old, new, strict=True)
    ]
    warm = (fixed.after.second_run_seconds or 1) / (fixed.before.second_run_seconds or 1) - 1
    cells = [name, str(len(fixed.edits[1:])), *cells, f"{warm:+.0%}", fixed.data.tests]
    return f"| {' | '.join(cells)} |", new[1] / old[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="+", type=Path, help="for each package, a script with its name")
    parser.add_argument(
        "--clones", type=Path, required=True, help="the folder of the packages, which are copied"
    )
    parser.add_argument("--beside", required=True, help="packages that invalidate, with commas between")
    parser.add_argument("--julia", default="julia", help="the executable")
    options, rows = parser.parse_args(), []
    for example in options.examples:
        with tempfile.TemporaryDirectory() as scratch:
            source, beside = options.clones / example.stem, options.beside.split(",")
            rows.append(row(options.julia, source, example.absolute(), beside, Path(scratch)))
    print("| Package | Edits | Alone | Beside the others | Warm run | Tests |\n" + "|---" * 6 + "|")
    print("\n".join(line for line, _ in rows))
    print(f"Left beside the others, in the median: {statistics.median(share for _, share in rows):.0%}")


if __name__ == "__main__":
    main()
