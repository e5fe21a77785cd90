"""`precompile`, and its result as an object that displays itself. The plain data is in `.data`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from snoopcollapse.api.entry import runner
from snoopcollapse.api.settings import PathLike, request_for
from snoopcollapse.api.trials import Result
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import precompiling
from snoopcollapse.trials.precompile.results import Precompiling


class Precompilation(Result):
    """Why packages precompile, and how long that takes. For a script, `patch` switches off the workloads that it can spare."""

    data: Precompiling

    def __init__(self, data: Precompiling, everything: bool = False) -> None:
        self.data, self.causes, self.stale, self.time = data, data.causes, data.stale, data.time
        self.patch, self._everything = data.workloads.patch if data.workloads else "", everything

    def _blocks(self, reader: Reader) -> Iterable[Block]:
        return precompiling.whole(self.data, replace(reader, everything=self._everything))


def precompile(
    *packages: PathLike | Sequence[str],
    time: bool = False,
    rerun: bool = False,
    project: PathLike | None = None,
    julia: PathLike | None = None,
    julia_flags: str | Sequence[str] = (),
    timeout: float | None = None,
    progress: bool = True,
) -> Precompilation:
    """Say why loading `packages`, or else the whole project, would precompile. That only reads the cache files.

    If `time` is true, they are precompiled in a scratch depot, and the result says where that time goes.

    You can give a script and its arguments in place of packages. The result then also names the precompile workloads
    that the script does not need. The script runs only once unless `rerun` is true.
    """
    from snoopcollapse.trials.precompile import job

    settings = {"time": time, "julia": julia, "julia_flags": julia_flags, "timeout": timeout}
    request = request_for(
        packages, settings | {"all_deps": not packages} | ({"project": project} if project else {})
    )
    with runner(request.timeout, progress) as running:
        return Precompilation(job.explain(request, running, rerun))
