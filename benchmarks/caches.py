"""`precompile` beside a plain loop over `Base.isprecompiled`: python -m benchmarks.caches --help"""

import argparse
import os
import random
import subprocess
import tempfile
import uuid
from pathlib import Path

import tomlkit

from benchmarks.measure import SNOOPCOLLAPSE, measure, median

LOOP = """for (name, entries) in Base.get_deps(Base.parsed_toml(Base.project_file_manifest_path(Base.active_project())))
    id = Base.PkgId(Base.UUID(entries[1]["uuid"]), name)
    Base.in_sysimage(id) || println(name, " ", Base.isprecompiled(id))
end"""


def generate(folder: Path, count: int) -> None:
    """In layers, so that a package depends on some dozens at most. The first is the one that most depend on."""
    chance, ids = random.Random(count), {f"P{n}": str(uuid.UUID(int=n + 1)) for n in range(count)}
    names, manifest = list(ids), {}
    for number, name in enumerate(names):
        below = names[: min(number, number // 4 + 1)]
        deps = sorted(chance.sample(below, min(2, len(below))))
        (folder / name / "src").mkdir(parents=True)
        imports = "".join(f"import {dep}\n" for dep in deps)
        (folder / name / "src" / f"{name}.jl").write_text(f"module {name}\n{imports}end\n")
        about = {"name": name, "uuid": ids[name], "deps": {dep: ids[dep] for dep in deps}}
        (folder / name / "Project.toml").write_text(tomlkit.dumps(about))
        manifest[name] = [{"uuid": ids[name], "path": name} | ({"deps": deps} if deps else {})]
    (folder / "Project.toml").write_text(tomlkit.dumps({"deps": ids}))
    (folder / "Manifest.toml").write_text(tomlkit.dumps({"manifest_format": "2.0", "deps": manifest}))


def compare(julia: str, project: Path, runs: int) -> float:
    plain = [julia, "--startup-file=no", f"--project={project}", "-e", LOOP]
    ours = [*SNOOPCOLLAPSE, "precompile", "--project", project, "--julia", julia]
    loops, answers = zip(*((measure(plain), measure(ours)) for _ in range(runs)), strict=True)
    loop, answer = median(list(loops)), median(list(answers))
    print(
        f"{loops[0].lines} packages: the loop takes {loop:.2f} s, and precompile {answer:.2f} s "
        f"({answer / loop:.2f}×) for {answers[0].lines} lines"
    )
    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--julia", default="julia", help="the executable, 1.11 or later")
    parser.add_argument("--project", type=Path, help="default: generated ones, after an edit to one package")
    parser.add_argument("--sizes", type=int, nargs=2, default=[80, 800], help="of the generated projects")
    parser.add_argument("--runs", type=int, default=5, help="rounds; the median counts")
    options = parser.parse_args()
    if options.project:
        compare(options.julia, options.project, options.runs)
        return
    seconds = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["JULIA_DEPOT_PATH"] = f"{Path(scratch, 'depot')}{os.pathsep}"
            generate(project := Path(scratch), size)
            precompile = [options.julia, f"--project={project}", "-e", "Base.Precompilation.precompilepkgs()"]
            subprocess.run(precompile, check=True, capture_output=True)
            with (project / "P1" / "src" / "P1.jl").open("a") as source:
                source.write("# edited\n")
            seconds.append(compare(options.julia, project, options.runs))
    print(
        f"{options.sizes[1] / options.sizes[0]:.0f} times the packages take {seconds[1] / seconds[0]:.1f} times as long"
    )


if __name__ == "__main__":
    main()
