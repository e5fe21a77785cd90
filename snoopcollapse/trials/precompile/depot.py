"""Precompile into scratch depots. Each lies in front of the user's depots, which are only read."""

import os
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.phases import Phases
from snoopcollapse.recording.projects.scratch import depot_in_front
from snoopcollapse.recording.protocol.asking import ask_in, job_folder
from snoopcollapse.recording.protocol.caches import (
    PackageKey,
    ReadCaches,
    TimePrecompiling,
    ToPrecompile,
    Worker,
)
from snoopcollapse.text import brief
from snoopcollapse.trials.precompile.loading import Loading
from snoopcollapse.trials.project import Project

# A package asks for this preference while it precompiles, if it has a workload.
SWITCH = "precompile_workload"


def environment_in(depot: Path) -> Path:
    """Return the environment that goes with a scratch depot.

    It is last on the load path, and holds only preferences.
    """
    return depot.with_name(f"{depot.name}-preferences")


def in_front(
    project: Project, depot: Path, behind: Collection[str], preferences: Mapping[PackageKey, str]
) -> Project:
    """Return the project with a new depot in front of those `behind`.

    `preferences` names, by a package's key, one preference that is to be set to false.
    """
    depot.mkdir(parents=True)
    environment_in(depot).mkdir()
    content = {
        "extras": {key.name: key.uuid for key in preferences},
        "preferences": {key.name: {name: False} for key, name in preferences.items()},
    }
    (environment_in(depot) / "Project.toml").write_text(tomlkit.dumps(content), "utf-8")
    usual = project.environment.variables.get("JULIA_LOAD_PATH", os.environ.get("JULIA_LOAD_PATH", ""))
    return project.with_variables(
        **depot_in_front(depot, behind),
        JULIA_LOAD_PATH=os.pathsep.join([usual, str(environment_in(depot))]),
    )


@dataclass(frozen=True)
class Depot:
    """A scratch depot in which `project` has all its packages precompiled."""

    project: Project
    loading: Loading
    folder: Path
    # By package, the process that precompiled it.
    workers: dict[PackageKey, Worker]
    with_workload: tuple[PackageKey, ...]
    # By package, the .ji files that were written here.
    files: dict[PackageKey, list[Path]]

    @staticmethod
    def from_empty(user: Project, loading: Loading, folder: Path) -> "Depot":
        """Precompile everything anew into an empty depot, except the caches that came with Julia."""
        taken = loading.taken
        keys = [key for key in loading.order if not (key in taken and taken[key].came_with_julia)]
        project = in_front(user, folder, loading.caches.depots, {})
        workers = _precompile(project, loading, keys)
        names = [key.name for key in loading.caches.wanted]
        made = project.ask(ReadCaches(names), "Reading the new caches").packages
        new = {
            package.key: [cache for cache in package.caches if Path(cache.path).is_relative_to(folder)]
            for package in made
        }
        asking = (
            package.key
            for package in made
            if not package.parent and any(SWITCH in cache.asks for cache in new[package.key])
        )
        files = {key: [Path(cache.path) for cache in caches] for key, caches in new.items()}
        return Depot(project, loading, folder, workers, tuple(asking), files)

    def without_workloads(self, keys: Collection[PackageKey], folder: Path) -> "Depot":
        """Return another depot in which these packages have no workloads.

        Only they and their dependents are precompiled again.
        """
        affected = set(keys)
        for key, waits in self.loading.waits().items():
            if not affected.isdisjoint(waits):
                affected.add(key)
        project = in_front(self.project, folder, self.loading.caches.depots, dict.fromkeys(keys, SWITCH))
        # The other caches are copied. If this depot were behind the new one, Julia could take any of its caches.
        for cache in (cache for key in self.files.keys() - affected for cache in self.files[key]):
            target = folder / cache.parent.relative_to(self.folder)
            target.mkdir(parents=True, exist_ok=True)
            for file in cache.parent.iterdir():
                if file.stem == cache.stem:
                    shutil.copy2(file, target)
        again = _precompile(project, self.loading, [key for key in self.workers if key in affected])
        return replace(self, project=project, folder=folder, workers=self.workers | again)

    @property
    def cpu_seconds(self) -> float:
        return sum(worker.cpu_seconds for worker in self.workers.values())


def _precompile(project: Project, loading: Loading, keys: list[PackageKey]) -> dict[PackageKey, Worker]:
    if not keys:
        return {}
    positions, waits = {key: position for position, key in enumerate(keys)}, loading.waits()
    order = [
        ToPrecompile(
            name=key.name,
            uuid=key.uuid,
            is_extension=bool(loading.packages[key].parent),
            waits_for=[positions[other] for other in waits[key] if other in positions],
        )
        for key in keys
    ]
    with job_folder() as folder:
        phases = Phases(folder / "phases", project.runner)
        job = TimePrecompiling(order)
        workers = ask_in(folder, job, project.julia, project.runner, project.environment, phases.is_overdue)
    for key, worker in zip(keys, workers, strict=True):
        if worker.is_cached is None:
            printed = re.sub(r"(?s)^.*?(?=ERROR)", "", worker.printed)
            raise Failed(
                "It did not precompile.", f"Precompiling {loading.packages[key].name}", brief(printed)
            )
    return dict(zip(keys, workers, strict=True))
