"""Precompiling into scratch depots. Each lies in front of the user's, which are only read."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.phases import Phases
from snoopcollapse.recording.protocol.asking import ask_in, job_folder
from snoopcollapse.recording.protocol.caches import ReadCaches, TimePrecompiling, Worker
from snoopcollapse.text import brief
from snoopcollapse.trials.precompile.loading import Loading
from snoopcollapse.trials.project import Project

# A package asks for this while it precompiles, if it has a workload.
SWITCH = "precompile_workload"


def environment_in(depot: Path) -> Path:
    """It is last on the load path, and holds only preferences."""
    return depot / "project"


def in_front(
    project: Project, depot: Path, behind: Collection[str], preferences: Mapping[str, str]
) -> Project:
    """With a new depot, and with one preference set to false for each key in `preferences`."""
    environment_in(depot).mkdir(parents=True)
    names = {key: key.split() for key in preferences}
    content = {
        "extras": dict(names.values()),
        "preferences": {names[key][0]: {name: False} for key, name in preferences.items()},
    }
    (environment_in(depot) / "Project.toml").write_text(tomlkit.dumps(content), "utf-8")
    usual = project.environment.variables.get("JULIA_LOAD_PATH", os.environ.get("JULIA_LOAD_PATH", ""))
    return project.with_variables(
        JULIA_DEPOT_PATH=os.pathsep.join([str(depot), *behind]),
        JULIA_LOAD_PATH=os.pathsep.join([usual, str(environment_in(depot))]),
    )


@dataclass(frozen=True)
class Depot:
    """A scratch depot in which `project` has all its packages precompiled, each by its one of the `workers`."""

    project: Project
    loading: Loading
    folder: Path
    workers: dict[str, Worker]
    with_workload: tuple[str, ...] = ()

    @staticmethod
    def from_empty(user: Project, loading: Loading, folder: Path) -> "Depot":
        """All but the caches that came with Julia are made anew."""
        own, taken = loading.caches.own_folder, loading.taken
        keys = [
            key for key in loading.order if not (key in taken and Path(taken[key].path).is_relative_to(own))
        ]
        project = in_front(user, folder, loading.caches.depots, {})
        workers = _precompile(project, loading, keys)
        names = [key.partition(" ")[0] for key in loading.caches.wanted]
        made = project.ask(ReadCaches(names), "Reading the new caches").packages
        asking = (
            package.key
            for package in made
            for cache in package.caches
            if SWITCH in cache.asks and Path(cache.path).is_relative_to(folder) and not package.parent
        )
        return Depot(project, loading, folder, workers, tuple(asking))

    def without_workloads(self, keys: Collection[str], folder: Path) -> "Depot":
        """Another, in which only these packages and their dependents are precompiled again."""
        affected = set(keys)
        for key, waits in self.loading.waits().items():
            if not affected.isdisjoint(waits):
                affected.add(key)
        behind = [str(self.folder), *self.loading.caches.depots]
        project = in_front(self.project, folder, behind, dict.fromkeys(keys, SWITCH))
        again = _precompile(project, self.loading, [key for key in self.workers if key in affected])
        return replace(self, project=project, folder=folder, workers=self.workers | again)

    @property
    def cpu_seconds(self) -> float:
        return sum(worker.cpu_seconds for worker in self.workers.values())


def _precompile(project: Project, loading: Loading, keys: list[str]) -> dict[str, Worker]:
    if not keys:
        return {}
    positions, waits = {key: position for position, key in enumerate(keys)}, loading.waits()
    order = [
        " ".join(
            [
                key,
                "extension" if loading.packages[key].parent else "package",
                *(str(positions[other]) for other in waits[key] if other in positions),
            ]
        )
        for key in keys
    ]
    with job_folder({}) as folder:
        phases = Phases(folder / "phases", project.runner)
        job = TimePrecompiling(order)
        workers = ask_in(folder, job, project.julia, project.runner, project.environment, phases.is_overdue)
    for key, worker in zip(keys, workers, strict=True):
        if worker.is_cached is None:
            printed = re.sub(r"(?s)^.*?(?=ERROR)", "", worker.printed)
            raise Failed(brief(printed), f"Precompiling {loading.packages[key].name}")
    return dict(zip(keys, workers, strict=True))
