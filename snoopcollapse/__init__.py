"""See why a Julia script or package is slow to start, and fix it.

Importing this package never starts Julia.
"""

from snoopcollapse.api.caches import Precompilation, precompile
from snoopcollapse.api.entry import analyze, audit, diff, load
from snoopcollapse.api.live import Recording, snoop
from snoopcollapse.api.plan import Plan, Step
from snoopcollapse.api.trials import Patch, Startup, fix, heal
from snoopcollapse.api.views import Diff, Group, Groups, Report
from snoopcollapse.errors import InputError, Interrupted, JuliaError, SnoopCollapseError
from snoopcollapse.magic import load_ipython_extension

__all__ = [
    "Diff",
    "Group",
    "Groups",
    "InputError",
    "Interrupted",
    "JuliaError",
    "Patch",
    "Plan",
    "Precompilation",
    "Recording",
    "Report",
    "SnoopCollapseError",
    "Startup",
    "Step",
    "analyze",
    "audit",
    "diff",
    "fix",
    "heal",
    "load",
    "load_ipython_extension",
    "precompile",
    "snoop",
]
