"""End a job's processes. This file is also the guard that does so if snoopcollapse itself is killed.

`python -S guard.py MARK` reads process numbers until its input closes, which happens however its parent ends. A
guard starts beside every Julia, so until then it imports next to nothing.
"""

import contextlib
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    import psutil

MARK = "SNOOPCOLLAPSE_JOB"


def descendants(process: "psutil.Process") -> list["psutil.Process"]:
    import psutil

    try:
        return process.children(recursive=True)
    except (psutil.Error, OSError):
        return []


def _is_marked(process: "psutil.Process", mark: str) -> bool:
    try:
        return process.environ().get(MARK) == mark
    except Exception:  # on macOS that includes SystemError
        return False


def end_all(mark: str, known: "Iterable[psutil.Process]") -> None:
    """Kill the known processes, their descendants, and all that have the mark in their environment.

    Julia detaches its precompile workers, so a process group would miss them. Going by parents finds them where
    environments cannot be read, and the mark finds those whose parent has gone.
    """
    import psutil

    found = {process for process in known if process.is_running()}
    for _ in range(5):  # one may start another while we look
        found.update(process for process in psutil.process_iter() if _is_marked(process, mark))
        found.update([child for process in found for child in descendants(process)])
        if not found:
            return
        for process in found:
            with contextlib.suppress(psutil.Error, OSError):
                process.kill()
        psutil.wait_procs(found, timeout=0.3)
        found = set()


def main(mark: str) -> None:
    told = [line.split() for line in sys.stdin]
    import site

    site.main()
    import psutil

    known = []
    for number, created in told:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(int(number))
            known += (
                [process] if abs(process.create_time() - float(created)) < 1 else []
            )  # numbers are used again
    end_all(mark, known)


if __name__ == "__main__":
    main(sys.argv[1])
