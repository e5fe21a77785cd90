"""Timing a command, and the peak memory of all its processes together."""

import compileall
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from unittest import mock

import psutil

import snoopcollapse
from snoopcollapse.files import cache_folder

SNOOPCOLLAPSE = [sys.executable, "-m", "snoopcollapse"]


@dataclass
class Measured:
    seconds: float = 0
    peak_bytes: int = 0
    lines: int = 0
    output_bytes: int = 0
    finished: bool = True
    # Each line of stderr, and when it came.
    messages: list[tuple[float, str]] = field(default_factory=list)

    def when(self, words: str) -> float | None:
        return next((at for at, line in self.messages if words in line), None)


def measure(command: Sequence[object], limit: float | None = None, limit_from: str = "") -> Measured:
    """Run `command`; stop it `limit` seconds after it prints `limit_from` on stderr."""
    result, began = Measured(), time.perf_counter()

    def listen(stream: IO[bytes]) -> None:
        result.messages.extend(
            (time.perf_counter() - began, line.decode(errors="replace")) for line in stream
        )
        result.seconds = time.perf_counter() - began

    with tempfile.TemporaryFile() as output:
        child = psutil.Popen([str(word) for word in command], stdout=output, stderr=subprocess.PIPE)
        listener = threading.Thread(target=listen, args=(child.stderr,))
        listener.start()
        while listener.is_alive():
            with contextlib.suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                result.peak_bytes = max(
                    result.peak_bytes, sum(process.memory_info().rss for process in family)
                )
            start = result.when(limit_from)
            if limit is not None and start is not None and time.perf_counter() - began > start + limit:
                result.finished = False
                child.kill()
            listener.join(0.02)
        if child.wait() and result.finished:
            sys.exit(f"{command} failed:\n" + "".join(line for _, line in result.messages[-20:]))
        result.output_bytes = output.tell()
        output.seek(0)
        result.lines = sum(1 for _ in output)
    return result


@contextlib.contextmanager
def own_cache() -> Iterator[Path]:
    """Give the commands an empty cache folder, and compile our Python first, as pip does."""
    compileall.compile_dir(Path(snoopcollapse.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, SNOOPCOLLAPSE_CACHE=folder):
        yield Path(folder)


def forget_kept_work() -> None:
    """Remove the reports and the findings that earlier runs have kept."""
    for kind in ("reports", "sites"):
        shutil.rmtree(cache_folder(kind))


def fastest(command: Sequence[object], runs: int) -> Measured:
    """Return the quickest of some runs. None finds a report or call sites that an earlier one has kept."""
    results = []
    for _ in range(runs):
        forget_kept_work()
        results.append(measure(command))
    return min(results, key=lambda result: result.seconds)


def median(results: Sequence[Measured]) -> float:
    return statistics.median(result.seconds for result in results)


def mebibytes(count: int) -> str:
    return f"{count / 2**20:,.0f} MiB"
