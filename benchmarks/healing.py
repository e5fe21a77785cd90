"""`heal` on scripts, beside plain runs of each. By default those in benchmarks/scripts.

python -m benchmarks.healing --julia JULIA --project PROJECT [SCRIPT…]
"""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import snoopcollapse

SCRIPTS = Path(__file__).with_name("scripts")
EDIT = '\nprintln("edited")\n'


@dataclass(frozen=True)
class Row:
    """`seconds` are the medians of whole commands, by what was run."""

    name: str
    seconds: dict[str, float]
    total: float
    expected: float
    differing: frozenset[str]  # the ways whose output is not the plain run's


def run(command: Sequence[str]) -> tuple[float, bytes]:
    began = time.perf_counter()
    printed = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - began, printed


def measure(source: Path, julia: str, project: Path, rounds: int, folder: Path) -> Row:
    home = shutil.copytree(project, folder / "healed")
    script, edited, text = home / "job.jl", home / "edited.jl", source.read_text("utf-8")
    script.write_text(text, "utf-8")
    edited.write_text(text + EDIT, "utf-8")
    settings: dict[str, Any] = {"julia": julia, "progress": False}
    healed = snoopcollapse.heal(script, into=home / "Quick", **settings).data
    start = [f"--project={home}", "-L", str(home / "Quick" / "start.jl")]
    commands = {
        "plain": [f"--project={home}", str(script)],
        "load": [f"--project={home}", "-e", "\n".join(re.findall(r"(?m)^(?:using|import) .*", text))],
        "healed": [*start, str(script)],
        "edited": [*start, str(edited)],
    }
    runs = [  # in turns, since the machine drifts
        {way: run([julia, "--startup-file=no", *words]) for way, words in commands.items()}
        for _ in range(rounds)
    ]
    differing = frozenset(
        way
        for each in runs
        for way in commands.keys() - {"load"}
        if each[way][1].removesuffix(b"edited\n") != each["plain"][1]
    )
    seconds = {way: statistics.median(each[way][0] for each in runs) for way in commands}
    return Row(
        source.name if source.parent == SCRIPTS else source.parts[-3],
        seconds,
        healed.before.total,
        healed.saved_seconds,
        differing,
    )


def line(row: Row) -> str:
    plain, load = row.seconds["plain"], row.seconds["load"]
    cells = [row.name, f"{plain:.2f} s", f"{row.total / plain:.2f}×", f"{load:.2f} s"]
    for way in ("healed", "edited"):
        after = row.seconds[way]
        cells.append(f"{after:.2f} s, {(plain - after) / (plain - load):.0%}")
    cells += [
        f"{row.expected:.2f} s, {plain - row.seconds['healed']:.2f} s",
        ", ".join(sorted(row.differing)) or "none",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--julia", required=True)
    parser.add_argument(
        "--project",
        required=True,
        type=Path,
        help="It is copied, so must name no package by a relative path.",
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("scripts", nargs="*", type=Path, default=sorted(SCRIPTS.glob("*.jl")))
    given, rows = parser.parse_args(), []
    print(
        "| Script | Plain | `total`, to that | Load | `heal` | After an edit "
        "| `heal`'s gain: expected, measured | Other output |"
    )
    print("|---" * 8 + "|")
    for script in given.scripts:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(script.absolute(), given.julia, given.project, given.rounds, Path(folder)))
        print(line(rows[-1]), flush=True)
    seconds = {way: sum(row.seconds[way] for row in rows) for way in rows[0].seconds}
    total, expected = sum(row.total for row in rows), sum(row.expected for row in rows)
    print(
        line(Row("Together", seconds, total, expected, frozenset().union(*(row.differing for row in rows))))
    )


if __name__ == "__main__":
    main()
