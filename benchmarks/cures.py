"""What each cure says it saves, beside what making its edit does: python -m benchmarks.cures --help"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tomlkit

import snoopcollapse

FIXTURES = Path(__file__).parent.parent / "fixtures"


def _replace(file: Path, old: str, new: str) -> None:
    assert old in file.read_text("utf-8")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def _extension(package: Path, dropped: str, weak: dict[str, str], code: str) -> None:
    """`code` becomes an extension for the `weak` dependency."""
    project, (trigger,) = tomlkit.parse((package / "Project.toml").read_text("utf-8")).unwrap(), weak
    del project["deps"][dropped]
    project |= {"weakdeps": weak, "extensions": {"Extension": trigger}}
    (package / "Project.toml").write_text(tomlkit.dumps(project), "utf-8")
    (package / "ext").mkdir()
    (package / "ext" / "Extension.jl").write_text(
        f"module Extension\nusing {package.name}, {trigger}\n{code}\nend\n"
    )


def forms(home: Path) -> None:
    _replace(home / "src/Forms.jl", "    io = IOBuffer()", "    @nospecialize\n    io = IOBuffer()")


def diaries(home: Path) -> None:
    source, block = home / "src/Diaries.jl", (home / "src/with_dates.jl").read_text("utf-8")
    _replace(source, "using Requires\n", "")
    _replace(source, "    @require", "    # @require")
    code = block.replace("using .Dates", "import Diaries: summary_line")
    _extension(home, "Requires", {"Dates": "ade2ca70-3891-5945-98fb-dc099432e06a"}, code)


def scalings(home: Path) -> None:
    source, method = (
        home / "src/Scalings.jl",
        "SparseArrays.sparse(s::Scaling) = SparseArrays.spdiagm(s.factors)",
    )
    _replace(source, "import SparseArrays\n", "")
    _replace(source, method, "")
    _extension(home, "SparseArrays", {"SparseArrays": "2f01184e-e22b-5df5-ae63-d93ebab69eaf"}, method)


def harbours(home: Path) -> None:
    _replace(home / "src/Harbours.jl", "Crates.label(c::Crate) = c.name", "")


def ledgers(home: Path) -> None:
    (home / "LocalPreferences.toml").unlink()


# A fixture's folder, its package, the script if it has no job.jl, and the edit that the first cure asks for.
CASES: list[tuple[str, str, str, Callable[[Path], None]]] = [
    ("time/many-copies", "Forms", "", forms),
    ("time", "Diaries", "using Dates, Diaries", diaries),
    ("time", "Scalings", "using Scalings", scalings),
    ("precompile/never-cached", "Harbours", "using Harbours", harbours),
    ("precompile/workload-off", "Ledgers", "", ledgers),
]


def _run(julia: str, home: Path, *words: str) -> float:
    began = time.perf_counter()
    subprocess.run([julia, "--startup-file=no", f"--project={home}", *words], check=True, capture_output=True)
    return time.perf_counter() - began


def _copy(julia: str, folder: str, package: str, code: str, to: Path, edit: Callable[[Path], None]) -> Path:
    home = shutil.copytree(FIXTURES / folder, to) / package
    if code:
        (to / "job.jl").write_text(code)
    edit(home)
    _run(julia, home, "-e", "import Pkg; Pkg.instantiate()")
    _run(julia, home, str(to / "job.jl"))
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--julia", default="julia", help="the executable; Pkg must have Requires and PrecompileTools"
    )
    parser.add_argument("--runs", type=int, default=7, help="rounds; the median counts")
    options = parser.parse_args()
    print("| Package | First cure | Said | Saved | Ratio |\n|---|---|---|---|---|")
    for folder, package, code, edit in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            before = _copy(options.julia, folder, package, code, Path(scratch, "before"), lambda _: None)
            after = _copy(options.julia, folder, package, code, Path(scratch, "after"), edit)
            said, saved = [], []
            for _ in range(options.runs):
                report = snoopcollapse.analyze(
                    before.with_name("job.jl"), project=before, julia=options.julia, sites=0, progress=False
                )
                assert report.data.breakdown
                said.append(cure := report.data.breakdown.cures[0])
                old, new = (
                    _run(options.julia, home, str(home.with_name("job.jl"))) for home in (before, after)
                )
                saved.append(old - new)
            forecast, gain = statistics.median(each.saves for each in said), statistics.median(saved)
            print(
                f"| {package} | `{cure.kind}` | {forecast:.2f} s | {gain:.2f} s | {gain / forecast:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
