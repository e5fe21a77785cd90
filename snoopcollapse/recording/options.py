"""The options of a recording. Each is declared here alone.

The command line, the Python functions and the cell magic all take theirs from this class.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import msgspec

from snoopcollapse.errors import InputError
from snoopcollapse.text import near

Engine = Literal["process", "juliacall"]

DEFAULT_SITE_SECONDS = 30.0

WHAT_TO_RECORD, AUDITING, HOW_TO_RECORD = "More to record", "Auditing", "How to record"


@dataclass(frozen=True)
class Flag:
    """How an option is spelled and explained."""

    help: str
    value: str | None = None
    names: tuple[str, ...] = ()
    # Whether a recording in the notebook's own Julia takes it too.
    live: bool = False
    keyword: str | None = None  # where it is not the attribute's name
    is_repeated: bool = False  # a command that we suggest has it too
    # The heading that it has in --help. An everyday option has none.
    panel: str | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    code: Annotated[
        str | None,
        Flag(
            "Julia code or a .jl file to record, after the packages.",
            "CODE|FILE",
            ("--eval", "-e"),
            is_repeated=True,
            panel=WHAT_TO_RECORD,
        ),
    ] = None
    preload: Annotated[
        tuple[str, ...],
        Flag("Load this before recording. Repeatable.", "PKG", is_repeated=True, panel=WHAT_TO_RECORD),
    ] = ()
    workload: Annotated[
        str | None,
        Flag(
            "Run this code or .jl file after loading, and say what the invalidations cost it.",
            "CODE|FILE",
            live=True,
            is_repeated=True,
        ),
    ] = None
    project: Annotated[
        str | None, Flag("The Julia project. Default: Julia's active one.", "DIR", is_repeated=True)
    ] = None
    julia: Annotated[
        str | None,
        Flag(
            "A path, a version or a juliaup channel. Default: julia on PATH, else one is fetched.",
            "EXE|VERSION",
            is_repeated=True,
        ),
    ] = None
    engine: Annotated[
        Engine,
        Flag(
            "Where to record: a fresh julia process, or juliacall as Python programs use it.",
            panel=HOW_TO_RECORD,
        ),
    ] = "process"
    timeout: Annotated[
        float | None, Flag("Stop after this many seconds, precompiling included.", "S", panel=HOW_TO_RECORD)
    ] = None
    site_seconds: Annotated[
        float,
        Flag(
            "Seconds for finding call sites: 0 for none, inf for no limit.",
            "S",
            live=True,
            keyword="sites",
            panel=HOW_TO_RECORD,
        ),
    ] = DEFAULT_SITE_SECONDS
    log: Annotated[
        bool,
        Flag(
            "From Julia 1.12 on: use Julia's slow load-time log, and not the package images.",
            live=True,
            panel=HOW_TO_RECORD,
        ),
    ] = False
    mine: Annotated[
        tuple[str, ...],
        Flag(
            "A package that you can edit. Repeatable. Default: the project's own and the dev'ed ones, else those named.",
            "PKG",
            live=True,
        ),
    ] = ()
    repl: Annotated[
        bool,
        Flag(
            "Load the REPL first, as in a terminal, where more is invalidated.",
            is_repeated=True,
            panel=WHAT_TO_RECORD,
        ),
    ] = False
    all_deps: Annotated[
        bool, Flag("Load all of the project's dependencies.", is_repeated=True, panel=WHAT_TO_RECORD)
    ] = False
    time: Annotated[bool, Flag("Time the load by package, in a second process.", panel=WHAT_TO_RECORD)] = (
        False
    )
    audit: Annotated[
        bool, Flag("Record what other packages would invalidate in these, as `audit` does.", panel=AUDITING)
    ] = False
    against: Annotated[
        str | None,
        Flag("Audit against this project's packages, not the built-in census.", "PROJECT", panel=AUDITING),
    ] = None
    census: Annotated[
        str | None, Flag("Audit against this file, from `snoopcollapse census`.", "FILE", panel=AUDITING)
    ] = None
    test_env: Annotated[
        bool,
        Flag("Let the packages that the tests use be loaded too.", is_repeated=True, panel=WHAT_TO_RECORD),
    ] = False
    julia_flags: Annotated[
        tuple[str, ...],
        Flag(
            "A flag for Julia, as in --julia-flag=--threads=4. Repeatable.",
            "FLAG",
            ("--julia-flag",),
            is_repeated=True,
            panel=HOW_TO_RECORD,
        ),
    ] = ()


class Declared(NamedTuple):
    attribute: str
    type: Any
    default: Any
    flag: Flag

    @property
    def names(self) -> tuple[str, ...]:
        """The option's flags on the command line."""
        return self.flag.names or (f"--{(self.flag.keyword or self.attribute).replace('_', '-')}",)

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) is tuple


def _declared() -> dict[str, Declared]:
    hints = {name: get_args(hint) for name, hint in get_type_hints(Options, include_extras=True).items()}
    return {
        flag.keyword or name: Declared(name, type_, getattr(Options, name), flag)
        for name, (type_, flag) in hints.items()
    }


# This has every option by its keyword.
DECLARED = _declared()


def _plain(value: object) -> object:
    """Convert a path, any kind of number or any iterable into a plain string, float or list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    return (
        [_plain(item) for item in value]
        if isinstance(value, Iterable) and not isinstance(value, str)
        else value
    )


def checked(keywords: Mapping[str, object], live: bool = False) -> dict[str, Any]:
    """Check the keywords of a Python call, and return their values by the names of their attributes in `Options`."""
    known, values = [keyword for keyword, option in DECLARED.items() if option.flag.live or not live], {}
    for keyword, given in keywords.items():
        if keyword not in known:
            raise InputError(
                f"There is no setting `{keyword}`.",
                f"{near(keyword, known)}The settings are {', '.join(known)}.",
            )
        option, value = DECLARED[keyword], _plain(given)
        if option.is_list and isinstance(value, str):
            value = [value]
        try:
            values[option.attribute] = msgspec.convert(value, option.type)
        except msgspec.ValidationError as error:
            raise InputError(
                f"The setting `{keyword}` has the wrong type. {error}.", option.flag.help
            ) from error
    return values
