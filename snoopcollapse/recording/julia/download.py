"""Fetch Julia: `python -m snoopcollapse.recording.julia.download SOURCE VERSION FOLDER`.

This runs as a process of its own, so that it can be interrupted and has its own event loop.
"""

import asyncio
import socket
import sys
from pathlib import Path


def official(version: str, folder: Path) -> None:
    from juliapkg.compat import Compat
    from juliapkg.install_julia import best_julia_version, install_julia

    socket.setdefaulttimeout(30)
    _, release = best_julia_version(Compat.parse(("=" if version.count(".") == 2 else "~") + version))
    install_julia(release, str(folder))


async def conda_forge(version: str, folder: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [f"julia {version}.*"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, folder, show_progress=False)


def main(source: str, version: str, folder: str) -> int:
    try:
        if source == "official":
            official(version, Path(folder))
        else:
            asyncio.run(conda_forge(version, Path(folder)))
    except Exception as error:  # both libraries raise bare Exceptions
        print(" ".join(str(error).split())[:300], flush=True)
        return 1
    Path(folder, "complete").touch()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
