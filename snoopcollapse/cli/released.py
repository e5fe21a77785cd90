"""Names that `cli/options.py` was released with, made from the one declaration of the options."""

from typing import Any

from snoopcollapse.api.settings import Settings
from snoopcollapse.flags import as_settings, flag

_KEYWORDS = "code preload workload project julia engine sites log timeout mine test_env julia_flags"

Code, Preload, Workload, Project, WhichJulia, WhichEngine, Sites, Log, Timeout, Mine, TestEnv, JuliaFlags = (
    map(flag, _KEYWORDS.split())
)


def settings(*values: Any, **named: Any) -> Settings:
    return as_settings(dict(zip(_KEYWORDS.split(), values, strict=False)) | named)
