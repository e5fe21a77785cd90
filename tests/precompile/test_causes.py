"""Each kind of cause for which Julia precompiles again."""

import json
import os
import shutil
import subprocess

import pytest
from caches import Site
from support import LTS, write_project

from snoopcollapse.versions import numbers

ALL = ("Low", "High", "Side", "HighExt")


def is_relocatable(julia):
    """From 1.11 on, a cache knows its files by their content and their place in the depot."""
    return numbers(julia.version) >= (1, 11)


def causes(result):
    return [(cause.kind, cause.package, set(cause.packages)) for cause in result.causes]


@pytest.fixture(scope="module")
def precompiled(modern, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("caches") / "é $(x)", modern.executable)
    site.add("Low")
    site.add("Side")
    site.add("High", ["Low"], extension_for="Side")
    assert site.load() == {*ALL}
    shutil.copytree(site.folder, site.folder.with_name("kept"))
    return site


@pytest.fixture
def site(precompiled):
    """As it was when it had been precompiled, and in the same place."""
    shutil.rmtree(precompiled.folder)
    shutil.copytree(precompiled.folder.with_name("kept"), precompiled.folder)
    site = Site(precompiled.folder, precompiled.julia)
    site.packages = dict(precompiled.packages)
    return site


def test_a_file_and_then_the_latest_round(site, monkeypatch):
    site.edit("Low")
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in site.caches()}
    result = site.explain(monkeypatch)
    assert causes(result) == [("file", "Low", {"Low", "High", "HighExt"})]
    assert result.causes[0].detail == f"In Low, src{os.sep}part.jl changed."
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in site.caches()} == before
    assert site.load() == {*result.stale}

    after = site.explain(monkeypatch)
    assert after.stale == () and after.to_text().startswith("Nothing will precompile")
    assert causes(after.data.latest) == causes(result)


def test_a_preference_and_a_package_that_follows_from_two_causes(site, monkeypatch):
    site.prefer(Low=3)
    site.edit("Side")
    result = site.explain(monkeypatch)
    assert causes(result) == [
        ("preference", "Low", {"Low", "High", "HighExt"}),
        ("file", "Side", {"Side", "HighExt"}),
    ]
    assert result.causes[0].detail == "Low's preference level changed from unset to 3."
    assert causes(site.explain(monkeypatch, "Side")) == [("file", "Side", {"Side"})]


def test_the_flags_of_pkg_test(site, monkeypatch):
    site.flags = ["--check-bounds=yes"]
    (cause,) = site.explain(monkeypatch).causes
    assert (cause.kind, {*cause.packages}) == ("flags", {*ALL})
    assert "made with --check-bounds=auto, and this Julia has --check-bounds=yes" in cause.detail
    assert "Pkg.test" in cause.advice


def test_another_version_from_a_stacked_environment(site, monkeypatch):
    site.add("Low", version="0.2.0")
    empty = write_project(site.folder / "empty", [])
    site.variables = {"JULIA_LOAD_PATH": os.pathsep.join(["@", str(site.project), "@stdlib"])}
    result = site.explain(monkeypatch, "High", project=empty)
    assert causes(result) == [("version", "Low", {"Low", "High"})]
    assert result.causes[0].detail == "Low is 0.2.0 here, and the caches are for 0.1.0."


def test_a_dependency_that_was_precompiled_again_alone(site, monkeypatch):
    site.edit("Low")
    site.packages = {"Low": site.packages["Low"]}
    assert site.load() == {"Low"}
    assert causes(site.explain(monkeypatch, "High")) == [("rebuilt", "Low", {"High"})]


def test_another_build_that_is_already_loaded(site, monkeypatch):
    """A second project makes its own build of Low, and Top for it. Both are valid in the first."""
    site.add("Top", ["Low"])
    other = Site(site.folder, site.julia)
    other.depot, other.project = site.folder / "other", site.folder / "second"
    other.packages = {name: site.packages[name] for name in ("Low", "Top")}
    write_project(other.project, other.packages.values())
    other.load()
    shutil.copytree(other.depot, site.depot, dirs_exist_ok=True)
    assert causes(site.explain(monkeypatch, "High", "Top")) == [("loaded", "Low", {"Top"})]


def test_an_evicted_cache(site, monkeypatch):
    site.variables, site.packages = {"JULIA_MAX_NUM_PRECOMPILE_FILES": "1"}, {"Side": site.packages["Side"]}
    site.prefer(Side=1)
    site.load()
    site.prefer()
    assert ("evicted", "Side", {"Side"}) in causes(site.explain(monkeypatch, "Side"))


def test_packages_that_moved(site, monkeypatch):
    (site.folder / "elsewhere").mkdir()
    write_project(
        site.project, [home.rename(site.folder / "elsewhere" / home.name) for home in site.packages.values()]
    )
    (cause,) = site.explain(monkeypatch).causes
    assert (cause.kind, {*cause.packages}) == ("moved", {*ALL})
    assert cause.detail == f"The packages in {site.folder} moved to {site.folder / 'elsewhere'}."


def test_a_depot_that_moved(modern, tmp_path, monkeypatch):
    site = Site(tmp_path / "old", modern.executable)
    site.add("Low")
    (site.depot / "packages" / "Low").mkdir(parents=True)
    write_project(site.project, [site.packages["Low"].rename(site.depot / "packages" / "Low" / "a1B2c")])
    site.load()
    old, site.depot = site.depot, site.depot.rename(tmp_path / "new")
    write_project(site.project, [site.depot / "packages" / "Low" / "a1B2c"])
    details = [cause.detail for cause in site.explain(monkeypatch).causes]
    assert details == ([] if is_relocatable(modern) else [f"The depot moved from {old} to {site.depot}."])


def test_new_times_on_the_same_files(site, modern, monkeypatch):
    for home in site.packages.values():
        (home / "src" / "part.jl").touch()
    found = [(cause.kind, {*cause.packages}) for cause in site.explain(monkeypatch).causes]
    assert found == ([] if is_relocatable(modern) else [("touched", {*ALL})])


def test_a_dependency_that_the_manifest_has_lost(site, monkeypatch):
    manifest = site.project / "Manifest.toml"
    manifest.write_text(manifest.read_text("utf-8").replace('deps = ["Low"]\n', ""), "utf-8")
    assert causes(site.explain(monkeypatch, "High")) == [("dependencies", "High", {"High"})]


def test_another_julia_and_no_cache_at_all(site, monkeypatch):
    low, side = site.caches("Low")[0].parent, site.caches("Side")[0].parent
    shutil.move(low, low.parent.with_name("v1.6") / "Low")
    shutil.rmtree(side)
    result = site.explain(monkeypatch, "Low", "Side")
    assert sorted(causes(result)) == [("julia", "Low", {"Low"}), ("new", "Side", {"Side"})]
    assert "The caches are from Julia 1.6, and this is 1." in result.to_text()


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it names an x86 processor")
def test_another_cpu(site, monkeypatch):
    if subprocess.run([site.julia, "--cpu-target=x86-64", "-e", "0"], capture_output=True).returncode:
        pytest.skip("This build of Julia has no code for a generic CPU")
    site.flags = ["--cpu-target=x86-64"]
    (cause,) = site.explain(monkeypatch).causes
    assert (cause.kind, {*cause.packages}) == ("cpu", {*ALL})


def test_damaged_and_foreign_files_are_named_and_skipped(site):
    (low,), (side,) = site.caches("Low"), site.caches("Side")
    foreign = low.with_name(low.name.replace(".ji", "x.ji"))
    foreign.write_text("no cache \x1b[31m")
    side.write_bytes(side.read_bytes()[:300])
    done = site.cli("-f", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, {*result["stale"]}) == (0, {"Side", "HighExt"})
    assert [cause["kind"] for cause in result["causes"]] == ["damaged"]
    assert sorted(result["warnings"]) == [
        f"Skipped {file}, which is damaged, or no cache file." for file in (foreign, side)
    ]


def test_a_name_that_the_project_lacks(lts, tmp_path):
    site = Site(tmp_path, lts)
    site.add("Low")
    done = site.cli("Lwo", "Loww")
    assert done.returncode == 2 and "has no package Lwo and Loww" in " ".join(done.stderr.split())


def test_a_dependency_that_is_listed_but_not_imported(modern, tmp_path, monkeypatch):
    """Julia 1.10 precompiles it only if it is imported, and later ones whenever a package above it is stale."""
    site = Site(tmp_path, modern.executable)
    site.add("Spare")
    site.add("Mid", ["Spare"])
    site.add("Top", ["Mid"])
    source = site.packages["Mid"] / "src/Mid.jl"
    source.write_text(
        source.read_text().replace("import Spare", "@static if Sys.isjsvm()\nimport Spare\nend")
    )
    site.packages = {"Top": site.packages["Top"]}  # which is all that `load` loads
    assert {*site.explain(monkeypatch, "Top").stale} == site.load()
    site.edit("Top")
    with (tmp_path / "Spare-0.1.0/src/part.jl").open("a") as part:
        part.write("# edited\n")
    assert {*site.explain(monkeypatch, "Top").stale} == site.load()


def test_a_depot_path_that_hides_julias_own(newest, tmp_path, monkeypatch):
    site = Site(tmp_path, newest)
    site.project.mkdir()
    (site.project / "Project.toml").write_text('[deps]\nDates = "ade2ca70-3891-5945-98fb-dc099432e06a"\n')
    site.variables = {"JULIA_DEPOT_PATH": str(site.depot)}
    (cause,) = site.explain(monkeypatch).causes
    assert cause.kind == "depot" and "Dates" in cause.packages and "does not end in" in cause.detail


def test_a_file_that_was_never_there(lts, tmp_path, monkeypatch):
    if LTS != "1.10":
        pytest.skip("Later Julias refuse a dependency on a file that does not exist")
    site = Site(tmp_path, lts)
    site.add("Lockers", body='include_dependency(joinpath(@__DIR__, "local.toml"))')
    site.load()
    (cause,) = site.explain(monkeypatch).causes
    assert (
        "every start: include_dependency at src/Lockers.jl:7 names src/local.toml, which does not exist"
        in cause.detail
    )


def test_a_reason_that_we_do_not_know_is_no_damage(lts, tmp_path, monkeypatch):
    site = Site(tmp_path, lts)
    site.add("Sound")
    site.load()
    rejects = "Base.stale_cachefile(::Base.PkgId, ::UInt128, ::String, ::String) = true"
    (tmp_path / "rejects.jl").write_text(
        rejects if LTS < "1.14" else rejects.replace("::String,", "::Base.PkgLoadSpec,")
    )
    site.flags = [f"--load={tmp_path / 'rejects.jl'}"]
    result = site.explain(monkeypatch)
    assert ([cause.kind for cause in result.causes], result.data.warnings) == (["unknown"], ())
