"""The command line in a process that is forked from one with its imports done. Those are half of most commands."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_IMPORTED = ["snoopcollapse.cli", "snoopcollapse.api.audit", "snoopcollapse.render.html", "typer._adapters"]


def can_run(env, options):
    """Not if it needs what a Python takes only as it starts: its input, its locale and its own variables."""
    is_for_python = any(name.startswith(("PYTHON", "LC_", "LANG", "_")) for name in env)
    return sys.platform == "linux" and not is_for_python and options.keys() <= {"cwd"}


def _main(arguments, env, cwd, pipes):
    from snoopcollapse.cli import main

    for descriptor, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), descriptor)
        pipe.close()
    sys.stdout, sys.stderr = (open(n, "w", encoding="utf-8", closefd=False) for n in (1, 2))  # noqa: SIM115
    sys.stderr.reconfigure(line_buffering=True)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["snoopcollapse", *arguments]
    main()


def _read(pipe):
    with pipe, open(pipe.fileno(), encoding="utf-8", closefd=False) as stream:
        return stream.read()


def run(arguments, env, timeout, cwd=None):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED)
    readers, writers = zip(context.Pipe(duplex=False), context.Pipe(duplex=False), strict=True)
    child = context.Process(target=_main, args=(arguments, env, cwd or Path.cwd(), writers))
    child.start()
    for writer in writers:
        writer.close()
    with ThreadPoolExecutor() as pool:
        printed = pool.map(_read, readers)
        child.join(timeout)
        if child.is_alive():
            child.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, child.exitcode, *printed)
