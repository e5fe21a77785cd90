"""Explain the latest round of precompiling, from the times of files and from the older caches that are left."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from snoopcollapse.recording.protocol.caches import CacheFile, PackageKey
from snoopcollapse.trials.precompile import causes, differences
from snoopcollapse.trials.precompile.differences import CacheDifference
from snoopcollapse.trials.precompile.loading import Loading
from snoopcollapse.trials.precompile.results import LatestRound

# Caches that were written more than this many seconds apart belong to two rounds.
_PAUSE = 600


def _clock(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().isoformat(" ", "seconds")


def _members(loading: Loading, made_here: Mapping[PackageKey, CacheFile]) -> list[PackageKey]:
    """Return the packages that precompiled in the latest round.

    The search goes back from the newest cache. It stops at a long pause between two caches, or at the last
    change of a file.
    """
    newest_first = sorted(made_here, key=lambda key: -made_here[key].built)
    ended = made_here[newest_first[0]].built
    files = [
        *loading.caches.files,
        *(cache.newest_source for cache in made_here.values() if cache.newest_source),
    ]
    began = max((file.time for file in files if file.time < ended), default=0)
    members, last = [], ended
    for key in newest_first:
        if (built := made_here[key].built) < max(began, last - _PAUSE):
            break
        members.append(key)
        last = built
    return members


def _own(
    loading: Loading, key: PackageKey, before: float | None, is_follower: bool, julia: str
) -> Iterator[CacheDifference]:
    """Yield the package's own reasons for precompiling in the latest round.

    `before` is when the round before it ended.
    """
    package, cache = loading.packages[key], loading.taken[key]
    name, source = package.name, cache.newest_source
    if source and before and before < source.time < cache.built:
        if differences.home_of(package).parent.parent.name == "packages":
            detail = (
                f"{package.parent or name} was installed or updated, to {package.version or 'this version'}."
            )
            yield CacheDifference("version", detail, "That happens once.", name)
        else:
            detail = f"In {name}, {differences.file_in(package, source.path)} changed at {_clock(source.time)[11:19]}."
            yield CacheDifference(
                "file", detail, "While you edit it, Revise takes in a change with no precompiling.", name
            )
        return
    older = differences.nearest(package)
    if older and older.built < cache.built and not older.is_damaged:
        yield from differences.of(package, older, loading.caches, julia)
    elif not is_follower:
        detail = "The files cannot tell why: no older cache is left. They may be new, or their caches were written over."
        yield CacheDifference("unknown", detail, "Next time, run this before you load them.", name)


def latest_round(loading: Loading, julia: str, prices: Mapping[PackageKey, float]) -> LatestRound | None:
    """Describe the latest round of precompiling. Return None if every cache came with Julia."""
    made_here = {key: cache for key, cache in loading.taken.items() if not cache.came_with_julia}
    if not made_here:
        return None
    members = set(_members(loading, made_here))
    before = max((cache.built for key, cache in made_here.items() if key not in members), default=None)
    follows = {
        key: [other for other, _ in loading.required(made_here[key]) if other in members] for key in members
    }
    own = {key: [*_own(loading, key, before, bool(follows[key]), julia)] for key in members}
    return LatestRound(
        _clock(max(made_here[key].built for key in members)),
        tuple(package.name for key, package in loading.order.items() if key in members),
        causes.collapse(loading, own, follows, prices),
    )
