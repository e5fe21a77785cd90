"""`analyze` and `heal` on the scripts in benchmarks/scripts, beside plain runs of each.

python -m benchmarks.healing --julia JULIA --project PROJECT
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import snoopcollapse

SCRIPTS = Path(__file__).with_name("scripts")


def run(command: Sequence[str]) -> tuple[float, bytes]:
    began = time.perf_counter()
    printed = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - began, printed


def row(script: Path, julia: str, project: str, rounds: int, folder: Path) -> str:
    settings: dict[str, Any] = {"julia": julia, "project": project, "progress": False}
    healed = snoopcollapse.heal(script, into=folder / "Quick", **settings)
    snoopcollapse.heal(workload=script, into=folder / "Startup", **settings)
    (folder / "startup.jl").write_text("using Startup")
    loading = "\n".join(re.findall(r"(?m)^(?:using|import) .*", script.read_text()))
    commands = [
        [f"--project={project}", str(script)],
        [f"--project={project}", "-e", loading],
        healed.command[1:],
        [f"--project={folder / 'Startup'}", "-L", str(folder / "startup.jl"), str(script)],
    ]
    runs, reports = [], []
    for _ in range(rounds):  # in turns, since the machine drifts
        runs.append([run([julia, "--startup-file=no", *words]) for words in commands])
        reports.append(snoopcollapse.analyze(script, sites=0, **settings).time)
    before, load, after, as_workload = (
        statistics.median(seconds for seconds, _ in column) for column in zip(*runs, strict=True)
    )
    total, running = (statistics.median(getattr(t, part) for t in reports) for part in ("total", "run"))
    is_same = all(each[0][1] == each[2][1] for each in runs)
    return (
        f"| {script.name} | {before:.2f} s | {total / before:.2f}× | {load:.2f} s | {running:.2f} s | {after:.2f} s "
        f"| {(after - running) / load:.2f}× | {as_workload:.2f} s | {'yes' if is_same else 'NO'} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--julia", required=True)
    parser.add_argument("--project", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("scripts", nargs="*", type=Path, default=sorted(SCRIPTS.glob("*.jl")))
    given = parser.parse_args()
    print(
        "| Script | Plain | `total`, to that | Load | Running | Healed | Beyond running, to the load | As a `--workload` | Same output |"
    )
    print("|---" * 9 + "|")
    for script in given.scripts:
        with tempfile.TemporaryDirectory() as folder:
            print(row(script, given.julia, given.project, given.rounds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
