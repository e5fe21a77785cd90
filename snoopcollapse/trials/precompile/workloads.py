"""Find which of its packages' workloads a script needs, and what switching the others off gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from snoopcollapse.recording.loads import moved
from snoopcollapse.recording.protocol.caches import PackageKey, TimeSignatures
from snoopcollapse.recording.protocol.recording import CompiledSignature
from snoopcollapse.trials.precompile import preferences
from snoopcollapse.trials.precompile.depot import Depot, environment_in
from snoopcollapse.trials.precompile.results import FirstResult, Workloads, WorkloadUse
from snoopcollapse.trials.precompile.timing import workload_seconds
from snoopcollapse.trials.script_run import Rerun, ScriptRun
from snoopcollapse.trials.startup import signatures

# A workload stays if it gives its cost back within this many runs of the script, or if it takes less than this
# many seconds.
RUNS_TO_PAY, _LEAST_COST = 4, 0.3
# A package that cannot be switched is named if it takes at least this share of what is left, and this many
# seconds.
_NOTABLE_SHARE, _NOTABLE = 0.1, 2


@dataclass
class _Compiling:
    """Times how long a script's calls into its packages take to compile.

    The script had its `run` in the depot `first`.
    """

    run: ScriptRun
    first: Path

    def __post_init__(self) -> None:
        self.signatures = list(signatures.seconds_in(self.run.compiled))

    def in_(self, depot: Depot, how: str) -> dict[str, float]:
        loads = moved(self.run.loads, environment_in(self.first), environment_in(depot.folder))
        seconds = depot.project.ask(
            TimeSignatures(loads, self.signatures), f"Compiling the script's calls {how}"
        )
        return dict(zip(self.signatures, seconds, strict=True))


def _spared(depot: Depot, saved: Sequence[CompiledSignature]) -> dict[PackageKey, float]:
    """Return the seconds that each workload spares the script.

    Each of the `saved` signatures has the seconds that all workloads spare it. That saving goes to the workloads
    of the packages that it names, or else to those of their dependencies.
    """
    below: dict[str, set[PackageKey]] = {}
    for package in depot.loading.order.values():
        own = {package.key}.intersection(depot.with_workload)
        names = (need.name for need in package.needs)
        below[package.name] = own or set[PackageKey]().union(*(below.get(name, ()) for name in names))
    spared = dict.fromkeys(depot.with_workload, 0.0)
    for _, seconds, packages in saved:
        named = below.keys() & packages
        own = {key for key in spared if key.name in named}
        owners = own or set[PackageKey]().union(*(below[name] for name in named))
        for key in owners:
            spared[key] += seconds / len(owners)
    return spared


def _unswitchable(depot: Depot) -> tuple[str, ...]:
    least = max(_NOTABLE_SHARE * depot.cpu_seconds, _NOTABLE)
    slow = (key for key, worker in depot.workers.items() if worker.cpu_seconds >= least)
    return tuple(depot.loading.packages[key].name for key in slow if key not in depot.with_workload)


def _rerun(run: ScriptRun, depot: Depot, how: str) -> Rerun:
    return replace(run, user=depot.project).again([run.request.script], f"Running the script {how} the patch")


def _uses(whole: Depot, without: Depot, saved: Sequence[CompiledSignature]) -> dict[PackageKey, WorkloadUse]:
    spared = _spared(whole, saved)
    return {
        key: WorkloadUse(
            whole.loading.packages[key].name,
            round(cost, 2),
            round(max(spared[key], 0), 2),
            is_switched_off=cost >= _LEAST_COST and spared[key] <= cost / RUNS_TO_PAY,
        )
        for key, cost in workload_seconds(whole, without).items()
    }


def choose(run: ScriptRun, first: Path, whole: Depot, without: Depot, rerun: bool) -> Workloads:
    """Choose the workloads to switch off, and measure what that gives.

    The script had its `run` with no workloads, in the depot `first`. The depot `whole` has them all, and `without`
    has none.
    """
    compiling = _Compiling(run, first)
    with_all = compiling.in_(whole, "with every workload") if whole.with_workload else {}
    with_none = compiling.in_(without, "with no workload") if whole.with_workload else {}
    named = {each.code: each.packages for stretch in run.compiled for each in stretch.signatures}
    saved = [CompiledSignature(code, with_none[code] - with_all[code], named[code]) for code in with_all]
    uses = _uses(whole, without, saved)
    chosen = [key for key, use in uses.items() if use.is_switched_off]
    if not chosen:
        patched, with_some = whole, with_all
    elif len(chosen) == len(uses):
        patched, with_some = without, with_none
    else:
        patched = whole.without_workloads(chosen, first.with_name("patched"))
        with_some = compiling.in_(patched, "with the patch")

    rest = max(run.time.total - sum(with_none.values()), 0)
    before, after, same_output = rest + sum(with_all.values()), rest + sum(with_some.values()), None
    if chosen and run.may_run_again(rerun, "twice, to time it with and without the patch"):
        old, new = _rerun(run, whole, "without"), _rerun(run, patched, "with")
        before, after = old.seconds, new.seconds
        same_output = (old.checksum, old.exit_code) == (new.checksum, new.exit_code)

    project = whole.loading.caches.project
    return Workloads(
        script=run.request.script,
        uses=tuple(sorted(uses.values(), key=lambda use: -use.cpu_seconds)),
        before=FirstResult(round(whole.cpu_seconds, 2), round(before, 2)),
        after=FirstResult(round(patched.cpu_seconds, 2), round(after, 2)),
        measured=same_output is not None,
        same_output=same_output,
        unswitchable=_unswitchable(patched),
        patch=preferences.switching_off(Path(project), chosen) if chosen and project else "",
    )
