"""What `fix` costs, beside one precompile and recording: python -m benchmarks.fixing --help"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.measure import SNOOPCOLLAPSE, measure, median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the package to edit, which is copied first")
    parser.add_argument("--after", action="append", default=[], help="a package to load before it")
    parser.add_argument("--julia", default="julia", help="the executable")
    parser.add_argument("--runs", type=int, default=5, help="rounds; the median counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(options.folder, Path(scratch, "package"))
        arguments = [*options.after, copy, "--julia", options.julia]
        measure([*SNOOPCOLLAPSE, "analyze", *arguments])  # installs and precompiles its dependencies
        once, fixes = [], []
        for _ in range(options.runs):
            for file in copy.glob("src/*.jl"):  # so that it precompiles again
                file.write_bytes(file.read_bytes() + b"\n")
            once.append(measure([*SNOOPCOLLAPSE, "analyze", *arguments]))
            fixes.append(measure([*SNOOPCOLLAPSE, "fix", *arguments]))
    print(f"One precompile and recording  {median(once):.1f} s")
    print(f"fix                           {median(fixes):.1f} s")
    print(f"Ratio                         {median(fixes) / median(once):.2f}×")
    print("The last fix:\n" + "".join(line for _, line in fixes[-1].messages), end="")


if __name__ == "__main__":
    main()
