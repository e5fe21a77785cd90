"""Collapse all the packages that would precompile into the changes behind them."""

from collections.abc import Iterable, Iterator, Mapping

from snoopcollapse.recording.protocol.caches import CachedPackage, CacheFile, PackageKey
from snoopcollapse.trials.precompile import differences
from snoopcollapse.trials.precompile.differences import CacheDifference
from snoopcollapse.trials.precompile.loading import Loading
from snoopcollapse.trials.precompile.results import StaleCause


def collapse(
    loading: Loading,
    own: Mapping[PackageKey, list[CacheDifference]],
    follows: Mapping[PackageKey, Iterable[PackageKey]],
    prices: Mapping[PackageKey, float],
) -> tuple[StaleCause, ...]:
    """Return a cause for each difference, with the costliest first.

    `own` has the differences in each package's own cache. `follows` has the packages whose precompiling makes it
    precompile too, and it shares their causes.
    """
    reaching: dict[PackageKey, dict[CacheDifference, None]] = {}
    members: dict[CacheDifference, list[PackageKey]] = {}
    for key in (key for key in loading.order if key in own):
        reaching[key] = dict.fromkeys(own[key])
        for other in follows[key]:
            reaching[key] |= reaching.get(other, {})
        for difference in reaching[key]:
            members.setdefault(difference, []).append(key)
    causes = (
        StaleCause(
            difference.kind,
            difference.package,
            difference.detail,
            difference.advice,
            tuple(loading.packages[key].name for key in keys),
            price(keys, prices),
        )
        for difference, keys in members.items()
    )
    return tuple(
        sorted(causes, key=lambda cause: (-(cause.seconds or 0), -len(cause.packages), cause.detail))
    )


def price(keys: Iterable[PackageKey], prices: Mapping[PackageKey, float]) -> float | None:
    known = [prices[key] for key in keys if key in prices]
    return round(sum(known), 2) if known else None


def of_next_load(loading: Loading, julia: str, prices: Mapping[PackageKey, float]) -> tuple[StaleCause, ...]:
    own, follows = {}, {}
    for key in loading.stale:
        package = loading.packages[key]
        cache = _best(loading, package)
        follows[key] = (
            [*package.needs, *(other for other, _ in loading.required(cache))] if cache else package.needs
        )
        if package.has_hidden_cache:
            own[key] = [differences.hidden(package)]
        elif cache is None:
            own[key] = [differences.without_cache(package, julia)]
        elif cache.is_valid:
            own[key] = [*_of_dependencies(loading, cache, julia)]
        else:
            own[key] = [*differences.of(package, cache, loading.caches, julia)]
    return collapse(loading, own, follows, prices)


def _lacking(loading: Loading, cache: CacheFile) -> dict[PackageKey, str]:
    """Return the builds that a cache needs and cannot have, by their packages' keys."""
    return {key: build for key, build in loading.required(cache) if not loading.is_available(key, build)}


def _best(loading: Loading, package: CachedPackage) -> CacheFile | None:
    """Return the cache that comes nearest to being used."""

    def unexplained(cache: CacheFile) -> tuple[int, float]:
        return len(_lacking(loading, cache).keys() - loading.stale), -cache.used

    valid = [cache for cache in package.caches if cache.is_valid]
    return min(valid, key=unexplained) if valid else differences.nearest(package)


def _of_dependencies(loading: Loading, cache: CacheFile, julia: str) -> Iterator[CacheDifference]:
    """Yield the reasons why Julia cannot load the builds of the dependencies that a valid cache was made with.

    A dependency that has to precompile is left out, since it has a reason of its own.
    """
    lacking = _lacking(loading, cache)
    for key, build in lacking.items():
        other = loading.packages[key]
        if key in loading.stale or not lacking.keys().isdisjoint(other.needs):
            continue  # the cause lies deeper
        wanted, name = loading.by_build.get((key, build)), other.name
        if wanted and wanted.is_valid:
            detail = f"Another build of {name} is already loaded by then: two projects or flags have each made one."
            advice = f"Load the packages in another order, or delete {wanted.path}"
            yield CacheDifference("loaded", detail, advice, name)
        elif wanted:
            yield from differences.of(other, wanted, loading.caches, julia)
        elif differences.is_full(other, loading.caches):
            yield differences.evicted(other, loading.caches)
        else:
            detail = f"{name} has been precompiled again, and the caches that depend on it have not."
            yield CacheDifference(
                "rebuilt", detail, "After a change, Pkg.precompile() does them all at once.", name
            )
