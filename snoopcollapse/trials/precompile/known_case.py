"""The self-check of `precompile`: a case with a known answer, for a Julia that the tests do not run on."""

import dataclasses
import shutil

from snoopcollapse.files import bundled, scratch_folder
from snoopcollapse.recording import selfcheck
from snoopcollapse.trials.precompile import causes
from snoopcollapse.trials.precompile.depot import Depot
from snoopcollapse.trials.precompile.loading import read
from snoopcollapse.trials.project import Project


def fault_of(user: Project) -> str | None:
    """Run the known case, and return what went wrong, or None.

    It precompiles a package, and then edits it and changes its preference. The cache's header must show just that.
    """
    with scratch_folder() as scratch:
        home = shutil.copytree(
            bundled("julia") / "selfcheck", scratch / "project", copy_function=shutil.copyfile
        )
        home.chmod(0o700)  # an installed folder can be read-only
        project = dataclasses.replace(user, environment=selfcheck.case_environment(home))
        depot = Depot.from_empty(project, read(project, ["CheckAlone"]), scratch / "depot")
        with (home / "CheckAlone" / "src" / "CheckAlone.jl").open("a") as source:
            source.write("# edited\n")
        (home / "LocalPreferences.toml").write_text("[CheckAlone]\nlevel = 2\n", "utf-8")
        found = causes.of_next_load(read(depot.project, ["CheckAlone"]), user.julia.version, {})
    if not any(len(files) == 1 for files in depot.files.values()):
        return "It did not find the new cache."
    kinds = {cause.kind for cause in found}
    if "file" not in kinds:
        return "It did not find the edited file."
    if not any("level changed from unset to 2" in cause.detail for cause in found):
        return "It did not find the changed preference."
    return None if len(found) == 2 else "It found a change that was not made."
