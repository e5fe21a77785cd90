"""Generated programs do the same after `fix --apply`. `--edited-programs 300` runs the long version."""

import json

import packages_to_edit
from support import cli, run_julia, write_package, write_project

AT_ONCE = 30


def edit(julia, folder, seeds, *options):
    """The seeds of the programs that were edited, and of those whose results changed."""
    sources, check = packages_to_edit.batch(seeds)
    needs = {"Host": [], "Mine": ["Host"], "Adder": ["Host", "Mine"]}
    project = write_project(folder, [write_package(folder / n, n, sources[n], needs[n]) for n in sources])
    (folder / "check.jl").write_text(check, "utf-8")
    before = run_julia(julia, project, folder / "check.jl").stdout.splitlines()
    done = cli(
        "fix",
        "Mine",
        "Adder",
        "--project",
        project,
        "--mine",
        "Mine",
        "--julia",
        julia,
        "--apply",
        "-f",
        "json",
        *options,
    )
    assert done.returncode == 0, done.stderr
    after = run_julia(julia, project, folder / "check.jl").stdout.splitlines()
    modules = (
        text.split("\nmodule P")[1:]
        for text in (sources["Mine"], (folder / "Mine/src/Mine.jl").read_text("utf-8"))
    )
    edited = {seed for seed, old, new in zip(seeds, *modules, strict=True) if old != new}
    changed = {int(old.split()[0]) for old, new in zip(before, after, strict=True) if old != new}
    return edited, changed, json.loads(done.stdout)


def test_no_safe_edit_changes_a_result(newest, request, tmp_path):
    count, edited, refused = request.config.getoption("--edited-programs"), set(), 0
    for first in range(0, count, AT_ONCE):
        seeds = range(first, min(first + AT_ONCE, count))
        made, changed, result = edit(newest, tmp_path / str(first), seeds)
        assert changed == set()
        assert all(each["keeps_behaviour"] for each in result["edits"])
        edited, refused = edited | made, refused + len(result["dropped"])
    print(f"{len(edited)} of {count} programs were edited, and {refused} edits were refused")
    assert 4 * len(edited) >= count and refused
