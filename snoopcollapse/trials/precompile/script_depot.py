"""Set up the depots for a script's one run.

New caches go to a scratch folder, and everything else goes to the user's depot.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from snoopcollapse.recording.protocol.caches import Caches

# Julia looks for these folders in every depot. Scratch spaces, logs and whatever else packages keep are in the
# first depot alone.
_SEARCHED = {"artifacts", "compiled", "environments", "packages", "registries"}


def _link(link: Path, target: Path) -> None:
    if sys.platform == "win32":  # where only a junction needs no privilege
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)


def _link_folders(depot: Path, into: Path, left_out: set[str]) -> set[str]:
    """Fill `into` with links to the folders of `depot`, and return their names."""
    into.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in depot.glob("*") if path.is_dir()} - left_out
    for name in names:
        _link(into / name, depot.absolute() / name)
    return names


@contextmanager
def standing_for(depot: Path, first: Path) -> Iterator[None]:
    """Let the scratch depot `first` stand for the user's first `depot`, which gets whatever is written there
    except caches.
    """
    linked = _link_folders(depot, first, _SEARCHED)
    try:
        yield
    finally:
        for path in first.iterdir():
            if path.name not in {*linked, "compiled"}:
                depot.mkdir(parents=True, exist_ok=True)
                if path.is_dir():
                    shutil.copytree(path, depot / path.name, symlinks=True, dirs_exist_ok=True)
                else:
                    shutil.copy2(path, depot)


def depots_behind(caches: Caches, scratch: Path) -> dict[str, str]:
    """Return the depots to stack behind the scratch one, each with the user's depot that it stands for.

    Some Julias do not notice that a preference has become `false`, and would use the user's caches, which have
    the workloads. Such a Julia gets depots that link to everything except those caches.
    """
    found = {}
    for number, depot in enumerate(caches.depots):
        if caches.overlooks_false and depot != caches.bundled_depot:
            _link_folders(Path(depot), view := scratch / f"depot-{number}", {"compiled"})
            found[str(view)] = str(depot)
        else:
            found[str(depot)] = str(depot)
    return found
