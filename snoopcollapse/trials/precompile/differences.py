"""Say in words how a cache file differs from what Julia wants now.

Equal differences of several packages are one cause.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import commonpath, relpath
from pathlib import Path

from snoopcollapse.recording.protocol.caches import CachedPackage, CacheFile, Caches
from snoopcollapse.text import listing
from snoopcollapse.trials.precompile.results import CauseKind

_KEEP_MORE = "Set JULIA_MAX_NUM_PRECOMPILE_FILES higher, or give this project a depot of its own."


@dataclass(frozen=True)
class CacheDifference:
    kind: CauseKind
    detail: str
    advice: str
    package: str = field(default="", compare=False)


def nearest(package: CachedPackage) -> CacheFile | None:
    """Return the rejected cache that Julia would take after the least change."""

    def distance(cache: CacheFile) -> tuple[object, ...]:
        is_foreign = bool(cache.julia or cache.cpu)
        own = bool(cache.changes) + bool(cache.preferences) + bool(cache.gone) + 4 * cache.is_unexplained
        return cache.is_damaged, is_foreign, bool(cache.source), len(cache.flags), own, -cache.used

    return min((cache for cache in package.caches if not cache.is_valid), key=distance, default=None)


def home_of(package: CachedPackage) -> Path:
    folders = Path(package.source).parents
    return next((folder.parent for folder in folders if folder.name in ("src", "ext")), folders[0])


def file_in(package: CachedPackage, path: str) -> str:
    home = home_of(package)
    return Path(relpath(path, home)).as_posix() if Path(path).is_relative_to(home) else path


def is_full(package: CachedPackage, caches: Caches) -> bool:
    return len(package.caches) >= caches.most_files


def evicted(package: CachedPackage, caches: Caches) -> CacheDifference:
    detail = f"The cache of {package.name} was evicted: Julia keeps {caches.most_files}, and others have taken its place."
    return CacheDifference("evicted", detail, _KEEP_MORE, package.name)


def hidden(package: CachedPackage) -> CacheDifference:
    detail = (
        "These standard libraries have caches that come with Julia. "
        f"They are hidden, as JULIA_DEPOT_PATH does not end in `{os.pathsep}`."
    )
    return CacheDifference(
        "depot",
        detail,
        f"End JULIA_DEPOT_PATH with `{os.pathsep}`, which adds Julia's own depot.",
        package.name,
    )


def without_cache(package: CachedPackage, julia: str) -> CacheDifference:
    if package.julias:
        return _other_julia(package, max(package.julias), julia)
    detail = "These have no cache in this depot."
    return CacheDifference(
        "new", detail, "That happens once. In CI or a container, keep the depot.", package.name
    )


def of(package: CachedPackage, cache: CacheFile, caches: Caches, julia: str) -> Iterator[CacheDifference]:
    name = package.name
    if cache.is_damaged:
        detail = f"The cache of {name} is damaged: {cache.path}"
        yield CacheDifference(
            "damaged", detail, "If that happens again, check the disk, or how the depot is copied.", name
        )
    elif cache.is_unexplained:
        detail = f"Julia rejects the cache of {name}, for a reason that snoopcollapse does not know."
        yield CacheDifference(
            "unknown", detail, "Load it with JULIA_DEBUG=loading, and Julia gives its reason.", name
        )
    elif cache.julia:
        yield _other_julia(package, cache.julia, julia)
    elif (cache.source or cache.flags or cache.preferences) and is_full(package, caches):
        yield evicted(package, caches)
    if cache.julia:
        return
    if cache.flags:
        yield _other_flags(name, cache)
    if cache.cpu:
        detail = (
            f"The caches are for the CPU target {cache.cpu}, which this Julia cannot run on {caches.cpu}."
        )
        advice = 'Precompile with a JULIA_CPU_TARGET that all your machines have, such as "generic".'
        yield CacheDifference("cpu", detail, advice, name)
    if cache.source:
        yield _other_source(package, cache.source, cache)
    yield from _other_files(package, cache)
    if cache.gone:
        detail = f"{name} imports {listing(cache.gone)}, which its manifest no longer gives it."
        yield CacheDifference("dependencies", detail, "Run Pkg.resolve().", name)
    yield from _other_preferences(name, cache)


def _other_julia(package: CachedPackage, theirs: str, ours: str) -> CacheDifference:
    whose = f"another build of Julia {ours}, or another system image" if theirs == ours else f"Julia {theirs}"
    detail = f"The caches are from {whose}" + ("." if theirs == ours else f", and this is {ours}.")
    return CacheDifference("julia", detail, "Each Julia needs its own. That happens once.", package.name)


def _other_flags(name: str, cache: CacheFile) -> CacheDifference:
    old, new = (" ".join(flags) for flags in zip(*cache.flags, strict=True))
    advice = "Each set of these flags needs caches of its own. Start Julia with the same ones."
    if "--check-bounds=yes" in (*old.split(), *new.split()):
        advice = 'Before Julia 1.13, Pkg.test uses --check-bounds=yes. To share the caches: Pkg.test(julia_args = ["--check-bounds=auto"])'
    return CacheDifference(
        "flags", f"The caches were made with {old}, and this Julia has {new}.", advice, name
    )


def _other_source(package: CachedPackage, source: str, cache: CacheFile) -> CacheDifference:
    name, home = package.parent or package.name, home_of(package)
    inside = Path(package.source).relative_to(home).parts
    old = Path(source).parents[len(inside) - 1]
    is_installed = home.parent.parent.name == "packages"
    if old.name == home.name and "@depot" not in old.parts and (is_installed or not cache.source_is_there):
        # The end that both paths share has moved along with the package.
        shared = len(Path(commonpath([Path(*reversed(path.parts[1:])) for path in (old, home)])).parts)
        kept = min(shared, 3) if is_installed else shared
        before, after = (path.parents[kept - 1] for path in (old, home))
        if is_installed:
            advice = "Before Julia 1.11 a cache holds its depot's path. Mount the depot at the old one."
            return CacheDifference("moved", f"The depot moved from {before} to {after}.", advice, name)
        advice = "A cache holds the path of a dev'ed package. Keep it in one place."
        return CacheDifference("moved", f"The packages in {before} moved to {after}.", advice, name)
    if cache.version == package.version:
        detail = f"{name} is in {home} here, and the caches are for its copy in {old}."
    else:
        detail = f"{name} is {package.version or 'another version'} here, and the caches are for {cache.version or 'another version'}."
    advice = f"That happens once after an update. If you switch between projects, give them the same {name}."
    return CacheDifference("version", detail, advice, name)


def _line_naming(package: CachedPackage, path: str) -> str:
    """Return where the package calls `include_dependency` with this file's name, as " at src/A.jl:2", or an empty
    text.
    """
    for file in sorted(Path(package.source).parent.rglob("*.jl")):
        for number, line in enumerate(file.read_bytes().split(b"\n"), 1):
            if b"include_dependency" in line and os.fsencode(Path(path).name) in line:
                return f" at {file_in(package, str(file))}:{number}"
    return ""


def _other_files(package: CachedPackage, cache: CacheFile) -> Iterator[CacheDifference]:
    name = package.name
    changed = [change for change in cache.changes if change.how != "touched"]
    if absent := next((change.path for change in changed if change.how == "never there"), None):
        detail = (
            f"{name} precompiles at every start: include_dependency{_line_naming(package, absent)} "
            f"names {file_in(package, absent)}, which does not exist."
        )
        yield CacheDifference("file", detail, "Create the file, or guard that call with isfile.", name)
    elif changed:
        files = listing([file_in(package, change.path) for change in changed], 4)
        verb = "went missing" if all(change.how == "missing" for change in changed) else "changed"
        advice = "While you edit it, Revise takes in a change with no precompiling."
        yield CacheDifference("file", f"In {name}, {files} {verb}.", advice, name)
    elif cache.changes:
        detail = "Source files have new times and the same content, as after a copy or a checkout."
        advice = "Before Julia 1.11 a cache goes by those times. Keep them, as `cp -p` and `tar` do."
        yield CacheDifference("touched", detail, advice, name)


def _other_preferences(name: str, cache: CacheFile) -> Iterator[CacheDifference]:
    advice = "Each value needs caches of its own. Set it back, or precompile once."
    unclear = [change for change in cache.preferences if change.old is None]
    if len(unclear) > 1:
        now = listing([f"{change.name} = {change.new}" for change in unclear], 6)
        yield CacheDifference(
            "preference", f"One of {name}'s preferences changed. They are now {now}.", advice, name
        )
        return
    for change in cache.preferences:
        detail = (
            f"{name}'s preference {change.name} changed from {change.old or 'another value'} to {change.new}."
        )
        yield CacheDifference("preference", detail, advice, name)
