"""Take a census, and write the Julia package that has a method for each of its shapes."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from snoopcollapse.capture import census as files
from snoopcollapse.capture.census import OTHERS, CensusFile
from snoopcollapse.capture.schema import Audit, Capture
from snoopcollapse.errors import InputError
from snoopcollapse.files import bundled, cache_folder, write_atomically
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.environment import prepare, starting_project
from snoopcollapse.recording.protocol.asking import Environment, ask_in, job_folder
from snoopcollapse.recording.protocol.jobs import TakeCensus
from snoopcollapse.recording.protocol.recording import Audited, RecordingFolder
from snoopcollapse.recording.request import PackageRequest, Request
from snoopcollapse.text import listing


def built_in() -> Path:
    return bundled("census") / "census.json"


def take(request: Request, julia: Julia, runner: Runner) -> tuple[CensusFile, Environment, tuple[str, ...]]:
    """Take a census of the request's packages and all that they load.

    This also returns the environment that has the packages, and the names of those that were asked for.
    """
    with job_folder(request.settings()) as folder:
        start = Environment(starting_project(request))
        environment, survey = prepare(request, RecordingFolder(folder), julia, runner, start)
        runner.begin("Taking the census")
        text = bytes(ask_in(folder, TakeCensus(), julia, runner, environment))
    census = files.in_order(files.decode(text, "That set of packages"))
    return files.in_order(files.thinned(census)), environment, survey.packages


def resolved(request: Request, julia: Julia, runner: Runner) -> Request:
    """If the request is against a project, take that project's census and return a request against the census
    file.
    """
    if request.against is None:
        return request
    census = take(PackageRequest(project=request.against, all_deps=True), julia, runner)[0]
    content = files.encode(census)
    path = cache_folder("censuses") / f"{hashlib.sha256(content).hexdigest()[:12]}.json"
    write_atomically(path, content)
    return replace(request, against=None, census=str(path))


def of(request: Request) -> CensusFile:
    return files.read(Path(os.path.expanduser(request.census)) if request.census else built_in())  # noqa: PTH111


def package_folder(census: CensusFile) -> Path:
    """Write the package that stands for a census, and return the folder to put on Julia's load path.

    The package stays in our cache, so that Julia precompiles it only once.
    """
    source = bundled("julia") / "src"
    texts = {
        f"{OTHERS}.jl": (source / "census" / "others.jl").read_bytes(),
        "defining.jl": (source / "internals" / "defining.jl").read_bytes(),
        "names": "".join(f"{name}\n" for name in census.names).encode(),
        "shapes": "".join(f"{shape.words}\n" for shape in census.shapes).encode(),
    }
    folder = cache_folder(
        "censuses", hashlib.sha256(b"\0".join(texts.values())).hexdigest()[:12], OTHERS, "src"
    )
    for name, text in texts.items():
        if not (folder / name).exists():
            write_atomically(folder / name, text)
    return folder.parent.parent


def audit_row(census: CensusFile, capture: Capture, audited: Audited) -> Audit:
    """Return what a report needs of the census, so that an audit's capture can be read without it."""
    outcome = audited.census
    # All the builds between two releases have one version, and may well differ in their names.
    is_same_julia = census.julia == capture.run.julia and "-" not in census.julia
    if not outcome.methods or (outcome.missing and is_same_julia):
        names = [census.names[number].replace(" ", ".") for number in outcome.missing]
        raise InputError(
            f"The census names {listing(names)}, which Julia {capture.run.julia} does not have."
            if names
            else f"No shape of the census is a method that Julia {capture.run.julia} can add.",
            "Make it again with `snoopcollapse census`.",
        )
    holders = {number: set(shape.packages) for number, shape in enumerate(census.shapes, 1)}
    for twin, method in zip(outcome.twins[::2], outcome.twins[1::2], strict=True):
        holders[method] |= holders[twin]
    # A package that the audited one loads was there when that was precompiled, so it cannot invalidate its code.
    before = audited.before
    return Audit(
        packages={member.name: member.version for member in census.packages},
        digest=census.digest,
        triggers=[
            (index, sorted(n for n in holders.get(row.line, ()) if census.packages[n].name not in before))
            for index, row in enumerate(capture.methods)
            if capture.packages[row.package].name == OTHERS
        ],
        precompiled={name: count for name, count in audited.precompiled.items() if name in capture.run.mine},
    )
