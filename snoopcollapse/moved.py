"""Keeps every released name importable from the module that it was released in."""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from importlib.abc import Loader

_ROOT = "snoopcollapse."
_REMEDIES = "analysis.remedies"

# Each former module, and the modules that hold its names.
_HOMES = {
    "analysis.advice": ["analysis.plan.advice"],
    "analysis.blame": ["analysis.report.blame"],
    "analysis.build": ["analysis.report.build"],
    "analysis.candidates": ["analysis.plan.candidates"],
    "analysis.caveats": ["analysis.report.caveats"],
    "analysis.collapse": ["analysis.report.collapse"],
    "analysis.deleting": ["analysis.rewrite.deleting"],
    "analysis.diff": ["analysis.compare.diff"],
    "analysis.edits": ["analysis.plan.options", "analysis.graph.calls"],
    "analysis.families": ["analysis.report.families", "analysis.plan.loops"],
    "analysis.findings": ["analysis.compare.findings"],
    "analysis.fixes": ["analysis.report.fixes", "analysis.report.flows"],
    "analysis.fold": ["analysis.trees.fold"],
    "analysis.inventory": ["analysis.compare.call_sites"],
    "analysis.ownership": ["analysis.compare.attribution"],
    "analysis.policy": ["analysis.compare.policy"],
    "analysis.reach": ["analysis.trees.reach"],
    "analysis.rewriting": [f"analysis.rewrite.{name}" for name in ("source", "splices", "edit", "asserting")],
    "analysis.savings": ["analysis.graph.savings"],
    "analysis.select": ["analysis.report.select"],
    "analysis.syntax": ["analysis.rewrite.syntax"],
    "analysis.tables": ["analysis.report.tables"],
    "analysis.web": ["analysis.graph.simulation"],
    "analysis.whole": ["analysis.report.whole_graph"],
    "trials.patch": ["trials.fix.patch", "analysis.rewrite.splices"],
    "trials.search": ["trials.fix.search"],
    "trials.startup": ["trials.heal.startup"],
    "trials.suite": ["trials.fix.suite"],
    "trials.workshop": ["trials.fix.copies"],
}
_RENAMED = {"Candidate": "Rewrite", "Web": "Simulation"}


def forward(module: str, *homes: str) -> None:
    """Have `module` look in `homes` for the names that it no longer has."""
    former = sys.modules[module]

    def find(name: str) -> object:
        is_file = "__path__" in vars(former) and PathFinder.find_spec(name, former.__path__)
        if not is_file and (name == "__all__" or not name.startswith("_")):
            found = {key: value for home in homes for key, value in vars(_load(home)).items()}
            found["__all__"] = [key for key in found if not key.startswith("_")]
            if (key := _RENAMED.get(name, name)) in found:
                return found[key]
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    vars(former)["__getattr__"] = find


def _load(home: str) -> ModuleType:
    return importlib.import_module(_ROOT + home)


def _homes_of(module: str) -> list[str]:
    name = module.removeprefix(_ROOT) if module.startswith(_ROOT) else ""
    if f"{name}.".startswith(f"{_REMEDIES}."):
        home = name.replace(_REMEDIES, "analysis.plan.remedies")
        return [home] if importlib.util.find_spec(_ROOT + home) else []
    return _HOMES.get(name, [])


class _Former:
    """The finder and loader of the modules that are no longer files."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not _homes_of(name):
            return None
        return ModuleSpec(name, cast("Loader", self), is_package=name == _ROOT + _REMEDIES)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        forward(module.__name__, *_homes_of(module.__name__))


def install() -> None:
    sys.meta_path.insert(0, _Former())
