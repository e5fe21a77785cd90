"""Limit the memory that reading a file may take."""

import functools
import math
import os

from snoopcollapse.errors import InputError

_VARIABLE, _GIB = "SNOOPCOLLAPSE_MEMORY", 2**30


@functools.cache
def _machine() -> int:
    import psutil

    return psutil.virtual_memory().total + psutil.swap_memory().total


def _cap(given: str) -> float:
    try:
        cap = float(given) * _GIB
    except ValueError:
        cap = math.nan
    if not cap > 0:
        raise InputError(f"{_VARIABLE} is {given}.", "Set it to a number of GiB above 0, or unset it.")
    return cap


def require_memory(name: str, needed: int) -> None:
    """Refuse a file that needs more memory than the limit.

    By default the limit is all that the machine has, so no file that could open here is refused.
    """
    given = os.environ.get(_VARIABLE)
    if not given and needed < _GIB // 4:
        return
    if needed > (cap := _cap(given) if given else _machine()):
        raise InputError(
            f"{name} needs {needed / _GIB:.2g} GiB of memory or more to read, and "
            f"{f'{_VARIABLE} allows' if given else 'this machine has'} {cap / _GIB:.2g} GiB.",
            f"Check that it is the right file. Use a machine with more, or set {_VARIABLE} to the GiB to allow.",
        )
