"""`audit`, with the built-in census and with one of the user's own, on real Julia."""

import json

import pytest
from support import cli, commit, run_julia, write_package, write_project

import snoopcollapse
from snoopcollapse.capture import census
from snoopcollapse.recording.census import built_in, package_folder

MINE = """module Mine
struct Mark end
Base.convert(::Type{Symbol}, ::Mark) = :mark
@noinline named(xs) = convert(String, xs[1])
@noinline sound(xs) = xs[1] + 1
precompile(named, (Vector{Any},))
precompile(sound, (Vector{Int},))
end
"""
LABELS = (
    "module {0}\nstruct Label; text::String; end\nBase.convert(::Type{{String}}, l::Label) = l.text\nend\n"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("audit")
    write_package(home / "Mine", "Mine", MINE)
    write_package(home / "Bare", "Bare", "module Bare\nf(x) = convert(String, x)\nend")
    write_project(
        home / "stack", [write_package(home / name, name, LABELS.format(name)) for name in ("Labels", "Tags")]
    )
    write_project(home, [home / name for name in ("Mine", "Bare", "Labels")])
    return home


@pytest.fixture(scope="module")
def own_census(lts, home):
    done = cli(
        "census", "--all-deps", "--project", home / "stack", "--julia", lts, "-o", home / "census.json"
    )
    assert done.returncode == 0, done.stderr
    return home / "census.json"


def test_the_built_in_census_foresees_a_package_that_it_does_not_hold(modern, home):
    settings = {"project": home, "julia": modern.executable, "progress": False}
    report, real = (
        snoopcollapse.audit("Mine", **settings),
        snoopcollapse.analyze("Mine", "Labels", mine="Mine", **settings),
    )
    assert report.warnings == () and "Labels" not in report.data.census.packages
    assert report.summary.lost == real.data.outlook.own_lost == 1 < real.summary.lost
    (step,) = report.plan
    assert (step.at.line, step.saves) == (4, 1) and set(step.triggers) <= set(report.data.census.packages)
    assert report.data.census.harm.lost > 0 and report.data.census.harm.causes[0].line == 3
    for text in (report.to_text(width=200), report.to_markdown(), report.to_html(), report._repr_html_()):
        assert "This is a forecast" in text and "Triggered by" in text
        assert f"snoopcollapse analyze Mine {step.triggers[0]}" in text


def test_no_package_of_the_census_makes_the_recorder_compile_again(newest, home):
    """It loads after the user's packages, and each function that they invalidate costs the user seconds."""
    snoopcollapse.audit("Bare", project=home, julia=newest, sites=0, progress=False)  # precompiles the census
    code = """
        push!(LOAD_PATH, ARGS[1]); pushfirst!(DEPOT_PATH, joinpath(ARGS[1], ".depot"))
        Base.require(Base.PkgId("OtherPackages"))
        using SnoopCollapse: save_request, judge_causes!, write_facts, write_observation
        for entry in (save_request, judge_causes!, write_facts, write_observation)
            codes = [s.cache for m in methods(entry) for s in Base.specializations(m) if isdefined(s, :cache)]
            println(entry, " ", any(code -> code.max_world == typemax(UInt), codes))
        end"""
    done = run_julia(newest, home, "-e", code, package_folder(census.read(built_in())))
    assert [line for line in done.stdout.splitlines() if not line.endswith(" true")] == []
    assert done.stdout.count("true") == 4


def test_against_a_project_and_its_census(lts, home, own_census):
    settings = {"project": home, "julia": lts, "progress": False}
    against, from_file = (
        snoopcollapse.audit("Mine", **how, **settings)
        for how in ({"against": home / "stack"}, {"census": own_census})
    )
    assert against.plan[0].triggers == from_file.plan[0].triggers == ("Labels", "Tags")
    assert list(from_file.data.census.peers) == ["Labels", "Tags"]
    # Another census is nobody's change.
    assert snoopcollapse.diff(from_file, snoopcollapse.audit("Mine", **settings), package="Mine").passed
    assert snoopcollapse.fix("Mine", census=own_census, **settings).before.lost == 1


def test_no_precompiled_code_is_not_called_clean(lts, home, own_census):
    text = snoopcollapse.audit("Bare", census=own_census, project=home, julia=lts, progress=False).to_text()
    assert text.startswith("Bare has no precompiled code") and "--precompile" in text


def test_the_check_fails_a_new_exposure(lts, own_census, offline, tmp_path):
    package = write_package(tmp_path / "Mine", "Mine", MINE.replace("(Vector{Any},)", "(Vector{String},)"))
    base = commit(package)
    (package / "src" / "Mine.jl").write_text(MINE.replace("named", "other"))
    done = cli("ci", "--base", base, "--census", own_census, "--julia", lts, cwd=package)
    assert done.returncode == 1 and "src/Mine.jl:4" in done.stdout, done.stdout + done.stderr


def test_a_name_that_julia_lacks_is_refused_and_never_run(lts, home, own_census, tmp_path):
    content = json.loads(own_census.read_text())
    content["names"].append(f'Base touch("{tmp_path / "ran"}")')
    (tmp_path / "c.json").write_text(json.dumps(content))
    done = cli("audit", "Mine", "--census", tmp_path / "c.json", "--project", home, "--julia", lts)
    assert not (tmp_path / "ran").exists()
    if "-" in content["julia"]:  # Two builds of one prerelease may differ in their names.
        assert done.returncode == 0, done.stderr
    else:
        assert done.returncode == 2 and "does not have" in done.stderr


def test_the_built_in_census_is_small_and_wide():
    taken = census.read(built_in())
    assert built_in().stat().st_size < 10**6
    assert sum(member.invalidates is not None for member in taken.packages) >= 40


WHOLE = {
    "format": "snoopcollapse-census",
    "version": 1,
    "julia": "1.12.5",
    "packages": [{"name": "A", "version": "1.0.0"}],
    "names": ["Base show", "Core Any"],
    "shapes": [["f0 o1 t2", [0]]],
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shapes": [["f0 o2 t2", [0]]]}, "a name that the census does not list"),
        ({"shapes": [["f0 o1 t2", [1]]]}, "a package that the census does not list"),
        ({"shapes": [["f0 o1 t3", [0]]]}, "is not whole"),
        ({"shapes": [["f0 v0 t2", [0]]]}, "a name that"),
        ({"shapes": [["f0 exit() t2", [0]]]}, "has the word"),
        ({"names": ["Base show\nexit()", "Core Any"]}, "names"),
        ({"version": 2}, "version"),
    ],
)
def test_a_damaged_census(change, message):
    assert census.decode(json.dumps(WHOLE).encode("utf-16"), "c").shapes
    with pytest.raises(snoopcollapse.InputError, match=message):
        census.decode(json.dumps(WHOLE | change).encode(), "c")
    with pytest.raises(snoopcollapse.InputError, match="truncated"):
        census.decode(json.dumps(WHOLE).encode()[:-9], "c")
