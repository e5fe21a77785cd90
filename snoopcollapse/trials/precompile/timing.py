"""Find where the time of precompiling goes: by package, by line, and along the longest chain of dependencies."""

import heapq
import linecache
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from snoopcollapse import versions
from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder, write_atomically
from snoopcollapse.recording.protocol.caches import PackageKey
from snoopcollapse.trials.precompile.depot import Depot
from snoopcollapse.trials.precompile.differences import file_in
from snoopcollapse.trials.precompile.results import PackageTime, PrecompileTime, SlowLine

_LINES = 20


def remembered(julia: str) -> dict[PackageKey, float]:
    """Return the CPU seconds of each package that has been timed on this minor version of Julia, by its key."""
    with suppress(OSError, InputError, msgspec.DecodeError):
        return dict(
            msgspec.json.decode(_seconds_file(julia).read_bytes(), type=list[tuple[PackageKey, float]])
        )
    return {}


def remember(julia: str, depot: Depot) -> None:
    seconds = remembered(julia) | {key: worker.cpu_seconds for key, worker in depot.workers.items()}
    with suppress(InputError):  # a full cache must not cost the user the result
        write_atomically(_seconds_file(julia), msgspec.json.encode([*seconds.items()]))


def _seconds_file(julia: str) -> Path:
    return cache_folder("precompile") / "seconds-{}.{}.json".format(*versions.numbers(julia))


def starts(
    seconds: Mapping[PackageKey, float], waits: Mapping[PackageKey, set[PackageKey]], cores: int
) -> dict[PackageKey, float]:
    """Return when each package starts, if a free core always takes the one that has been ready longest."""
    dependents: dict[PackageKey, list[PackageKey]] = {key: [] for key in seconds}
    left = {key: len(waits[key] & seconds.keys()) for key in seconds}
    for key in seconds:
        for other in waits[key] & seconds.keys():
            dependents[other].append(key)
    ready, free = sorted((0.0, key) for key in seconds if not left[key]), [0.0] * cores
    began: dict[PackageKey, float] = {}
    while ready:
        since, key = heapq.heappop(ready)
        began[key] = max(since, heapq.heappop(free))
        heapq.heappush(free, began[key] + seconds[key])
        for other in dependents[key]:
            left[other] -= 1
            if not left[other]:
                ends = (began[each] + seconds[each] for each in waits[other] & seconds.keys())
                heapq.heappush(ready, (max(ends), other))
    return began


def _critical_path(
    ends: Mapping[PackageKey, float], waits: Mapping[PackageKey, set[PackageKey]]
) -> list[PackageKey]:
    path, among = [], set(ends)
    while among:
        path.append(max(sorted(among), key=ends.__getitem__))
        among = waits[path[-1]] & ends.keys()
    return path[::-1]


def _slow_lines(depot: Depot) -> Iterator[SlowLine]:
    for key, worker in depot.workers.items():
        package, totals = depot.loading.packages[key], dict[tuple[str, int], float]()
        for statement in worker.statements:
            place = (statement.file, statement.line)
            totals[place] = totals.get(place, 0) + statement.seconds
        for (file, number), seconds in totals.items():
            source = linecache.getline(file, number).strip()[:200]
            yield SlowLine(package.name, file_in(package, file), number, source, round(seconds, 2))


def workload_seconds(depot: Depot, without: Depot) -> dict[PackageKey, float]:
    return {
        key: max(depot.workers[key].cpu_seconds - without.workers[key].cpu_seconds, 0)
        for key in depot.with_workload
    }


def summary(depot: Depot, without: Depot) -> PrecompileTime:
    """Summarize the times of a depot. `without` has the same packages with their workloads off."""
    packages, waits = depot.loading.packages, depot.loading.waits()
    seconds = {key: worker.seconds for key, worker in depot.workers.items()}
    workloads, here = workload_seconds(depot, without), os.cpu_count() or 1

    def ends(cores: int) -> dict[PackageKey, float]:
        return {key: start + seconds[key] for key, start in starts(seconds, waits, cores).items()}

    def wait(cores: int) -> float:
        return round(max(ends(cores).values(), default=0), 2)

    unlimited = ends(len(seconds) + 1)
    rows = (
        PackageTime(
            packages[key].name,
            round(worker.cpu_seconds, 2),
            round(worker.seconds, 2),
            round(unlimited[key] - worker.seconds, 2),
            round(workloads[key], 2) if key in workloads else None,
            bool(worker.is_cached),
        )
        for key, worker in depot.workers.items()
    )
    return PrecompileTime(
        cpu_seconds=round(depot.cpu_seconds, 2),
        seconds=wait(here),
        cores=here,
        packages=tuple(sorted(rows, key=lambda row: -row.cpu_seconds)),
        critical_path=tuple(packages[key].name for key in _critical_path(unlimited, waits)),
        critical_seconds=wait(len(seconds) + 1),
        by_cores={cores: wait(cores) for cores in sorted({1, 2, 4, 8, 16, here})},
        lines=tuple(heapq.nlargest(_LINES, _slow_lines(depot), key=lambda line: line.seconds)),
    )
