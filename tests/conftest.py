import asyncio
import functools
import hashlib
import importlib.metadata
import os
import shlex
import shutil
import sys
import warnings
from pathlib import Path

import pytest
import rattler
from filelock import FileLock, Timeout
from hypothesis import settings
from registry import TOOLS, Registry
from support import FIXTURES, LTS, MODERN, NEWEST, ONLY, RELEASES, ROOT, VERSIONS, run_julia, write_project

from snoopcollapse.errors import InputError, SnoopCollapseError
from snoopcollapse.files import cache_folder
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.scratch import install
from snoopcollapse.recording.protocol.jobs import Install
from snoopcollapse.versions import lists_edges

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

pytest_plugins = ["browser"]

USER_ENVIRONMENT = dict(os.environ)
SLOW_FIXTURES = {"julia", "modern", "lts", "newest", "bridge", "browser", "program"}


def pytest_addoption(parser):
    parser.addoption(
        "--programs", type=int, default=8, help="how many generated Julia programs the oracle checks"
    )
    parser.addoption(
        "--quick", action="store_true", help="only the tests that need neither Julia nor a browser"
    )
    parser.addoption(
        "--edited-programs", type=int, default=8, help="how many generated programs `fix --apply` edits"
    )
    parser.addoption("--scripts", type=int, default=1, help="how many generated scripts are healed")
    parser.addoption(
        "--projects", type=int, default=2, help="how many generated projects `precompile` is checked on"
    )
    parser.addoption("--update-snapshots", action="store_true", help="write tests/snapshots anew")


def pytest_collection_modifyitems(config, items):
    # The longest files go first, so that no worker is left with one at the end.
    order = ["trials", "from_julia", "cli", "recording", "precompile", "oracle", "tests"]
    items.sort(key=lambda item: [*order, item.path.parent.name].index(item.path.parent.name))
    if config.getoption("--quick"):
        slow = [
            item for item in items if SLOW_FIXTURES & {*item.fixturenames} or item.get_closest_marker("slow")
        ]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


@functools.cache
def _julia(version):
    """From the user's own cache, so that it is downloaded once and for all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SNOOPCOLLAPSE_CACHE", USER_ENVIRONMENT.get("SNOOPCOLLAPSE_CACHE", ""))
        try:
            return _unoptimized((ONLY or find_julia(RELEASES[version], Runner())).executable, version)
        except InputError as error:
            return error


def _unoptimized(executable, version):
    """The same Julia with -O0. It infers and invalidates alike, and spends far less time in LLVM."""
    if os.name == "nt":
        return executable
    script = _kept_folder(f"unoptimized-{version}") / "bin" / "julia"
    text = f'#!/bin/sh\nexec {shlex.quote(str(executable))} -O0 "$@"\n'
    with FileLock(f"{script.parent.parent}.lock"):
        if not script.exists() or script.read_text("utf-8") != text:
            script.parent.mkdir(parents=True, exist_ok=True)
            script.write_text(text, "utf-8")
            script.chmod(0o755)
        for name in ("lib", "ssl"):  # which are looked for beside a Julia's `bin`
            link, target = script.parent.parent / name, executable.parent.parent / name
            if link.resolve() != target.resolve():
                link.unlink(missing_ok=True)
                link.symlink_to(target)
    return script


def _kept_folder(name):
    """In the user's own cache, so it lasts from one run of the tests to the next."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SNOOPCOLLAPSE_CACHE", USER_ENVIRONMENT.get("SNOOPCOLLAPSE_CACHE", ""))
        return cache_folder("tests") / name


def _precompiled_recorder(version, patience=-1):
    """A depot in which the recorder is precompiled. That is done once for each state of its source."""
    source = hashlib.sha256(os.fsencode(ROOT))
    for file in sorted([*(ROOT / "julia/src").rglob("*.jl"), *(ROOT / "julia/templates").glob("*.jl")]):
        source.update(file.read_bytes())
    kept = _kept_folder(f"recorder-{version}")
    depot = kept / source.hexdigest()[:12]
    with FileLock(f"{kept}.lock", timeout=patience), pytest.MonkeyPatch.context() as patch:
        if not (depot / "complete").exists() and not isinstance(julia := _julia(version), InputError):
            shutil.rmtree(kept, ignore_errors=True)
            patch.setenv("JULIA_DEPOT_PATH", f"{depot}{os.pathsep}")
            run_julia(julia, "@.", "-e", "using SnoopCollapse")
            (depot / "complete").touch()
    return depot


@functools.cache
def _share_recorder(version):
    """Copy it into this worker's depot. While another worker precompiles it, do that for the newest Julia."""
    try:
        depot = _precompiled_recorder(version, patience=1)
    except Timeout:
        _precompiled_recorder(NEWEST if version != NEWEST else LTS)
        depot = _precompiled_recorder(version)
    own = Path(os.environ["JULIA_DEPOT_PATH"].split(os.pathsep)[0])
    shutil.copytree(depot / "compiled", own / "compiled", dirs_exist_ok=True)


def get_julia(version):
    if version not in VERSIONS:
        pytest.skip(f"It needs Julia {version}")
    found = _julia(version)
    if isinstance(found, InputError):
        # A CI run that recorded nothing must not pass.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"Julia {version} cannot be had: {found.message}"
        )
    _share_recorder(version)
    return found


@pytest.fixture(scope="session")
def program():
    """The folder of conda-forge's build of a program, such as `git=2.34`. It is kept in the user's own cache."""

    async def fetch(wanted, folder):
        records = await rattler.solve(
            ["conda-forge"], [wanted], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, folder, show_progress=False)

    def get(wanted):
        folder = _kept_folder(wanted.replace("=", "-"))
        with FileLock(f"{folder}.lock"):
            if not (folder / "complete").exists():
                try:
                    asyncio.run(fetch(wanted, folder))
                except Exception as error:
                    is_needed = os.environ.get("CI") and sys.platform == "linux"
                    (pytest.fail if is_needed else pytest.skip)(f"{wanted} cannot be had: {error}")
                (folder / "complete").touch()
        return next(path for path in (folder / "Library" / "bin", folder / "bin", folder) if path.is_dir())

    return get


@pytest.fixture(scope="session", autouse=True)
def shared(tmp_path_factory, worker_id):
    """A folder for all workers. It holds a cache and a Julia depot, so that the user's are left alone."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder if worker_id == "master" else folder.parent
    with pytest.MonkeyPatch.context() as patch:
        for name in (
            "JULIA_PROJECT",
            "JULIA_LOAD_PATH",
            "SNOOPCOLLAPSE_JULIA",
            "COLUMNS",
            "NO_COLOR",
            "LC_ALL",
        ):
            patch.delenv(name, raising=False)
        patch.setenv("SNOOPCOLLAPSE_CACHE", str(folder / f"cache-{worker_id}"))
        patch.setenv("JULIA_DEPOT_PATH", f"{folder / f'depot-{worker_id}'}{os.pathsep}")
        yield folder


@pytest.fixture(scope="session", params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture(scope="session")
def julia(version):
    """Each Julia in turn."""
    return get_julia(version)


@pytest.fixture(scope="session", params=MODERN)
def modern(request):
    """Each Julia that can edit source, in turn."""
    return Julia(get_julia(request.param), request.param)


@pytest.fixture(scope="session")
def lts():
    """One Julia, for tests of what does not depend on its version."""
    return get_julia(LTS)


@pytest.fixture(scope="session")
def newest():
    """What a new user gets."""
    if not lists_edges(NEWEST):
        pytest.skip("It needs Julia 1.12 or later")
    return get_julia(NEWEST)


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The fixture packages, in a folder whose name needs care."""
    folder = tmp_path_factory.mktemp("project") / "mes paquets é $(x) 'q'"
    shutil.copytree(FIXTURES / "packages", folder)
    return write_project(folder / "env", sorted(folder.iterdir()))


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    """A local registry, in a depot of its own that is stacked on the session's."""
    return Registry(tmp_path_factory.mktemp("registry"))


def _install(package, folder, julia, shared, **options):
    """From a registry. Pkg tries for seconds to reach one, so it is not asked again once it could not."""
    refusal = shared / f"no registry for {package}"
    if refusal.exists():
        raise SnoopCollapseError(refusal.read_text("utf-8"), "")
    try:
        install(Install([package]), folder, julia, Runner(timeout=600), "", **options)
    except SnoopCollapseError as error:
        if "failed to clone" in error.message:
            refusal.write_text(error.message, "utf-8")
        raise


@pytest.fixture(scope="session")
def bridge(tmp_path_factory, shared):
    """Variables under which PythonCall.jl loads, and the Julia for it.

    SNOOPCOLLAPSE_TEST_BRIDGE may name `VERSION=PROJECT` pairs, with commas between, of projects that
    have the PythonCall.jl that matches the installed juliacall. Otherwise it comes from the registry.
    """
    given = dict(
        pair.split("=", 1)
        for pair in USER_ENVIRONMENT.get("SNOOPCOLLAPSE_TEST_BRIDGE", "").split(",")
        if pair
    )

    @functools.cache
    def for_version(version):
        julia = get_julia(version)
        if version in given:
            depots = os.environ["JULIA_DEPOT_PATH"] + str(Path.home() / ".julia") + os.pathsep
            return julia, {
                "JULIA_LOAD_PATH": os.pathsep.join(["@", given[version], "@stdlib"]),
                "JULIA_DEPOT_PATH": depots,
            }
        folder, wanted = (
            tmp_path_factory.mktemp("bridge"),
            f"PythonCall@{importlib.metadata.version('juliacall')}",
        )
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("JULIA_CONDAPKG_BACKEND", "Null")
                _install(wanted, folder, Julia(julia, version), shared, precompile=True)
        except SnoopCollapseError as error:
            return " ".join(error.message.split())[:200]
        return julia, {"JULIA_LOAD_PATH": os.pathsep.join(["@", str(folder), "@stdlib"])}

    def get(version):
        found = for_version(version)
        if isinstance(found, str):
            pytest.skip(f"PythonCall.jl cannot be had: {found}")
        return found

    return get


@pytest.fixture(scope="session")
def tools(tmp_path_factory, shared):
    """For a Julia, a local registry beside which PrecompileTools can be installed.

    That is the real one if Pkg can get it, from the network or from a registry in the user's depot.
    """

    @functools.cache
    def for_julia(julia):
        registry, depot = Registry(tmp_path_factory.mktemp("registry")), tmp_path_factory.mktemp("depot")
        depots = [str(depot), str(Path.home() / ".julia")]
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("JULIA_DEPOT_PATH", os.pathsep.join([*depots, ""]))
                _install("PrecompileTools", depot / "env", Julia(julia, ""), shared)
            registry.others = depots
        except SnoopCollapseError:
            warnings.warn("PrecompileTools cannot be had, so a stand-in is used.", stacklevel=1)
            registry.publish("PrecompileTools", TOOLS, version="1.99.0")  # later than any other registry's
        return registry

    return for_julia


@pytest.fixture
def snapshot(request):
    """Compare some text with a file in tests/snapshots."""

    def compare(name, text):
        file = FIXTURES.parent / "tests" / "snapshots" / name
        if request.config.getoption("--update-snapshots"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        assert text == file.read_text("utf-8"), (
            "If the change is meant, run the tests with --update-snapshots."
        )

    return compare


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """Pkg.test wants a registry, though it needs nothing from it."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in Registry(tmp_path_factory.mktemp("registry")).stacked().items():
            patch.setenv(name, value)
        yield
