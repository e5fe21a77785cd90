"""The settings that `analyze`, `fix` and `heal` share, and the request that they make."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from snoopcollapse.errors import InputError
from snoopcollapse.recording.options import DECLARED, checked
from snoopcollapse.recording.projects.names import project_file, wanted
from snoopcollapse.recording.projects.scripts import project_of, script_in
from snoopcollapse.recording.request import (
    AUDIT_OPTIONS,
    REPL,
    LiveRequest,
    Request,
    ScriptRequest,
    for_packages,
    julia_code,
    package_names,
)

PathLike = str | os.PathLike[str]


# These are the keywords of a recording, which `recording/options.py` declares.
Settings = dict[str, Any]

Function = TypeVar("Function", bound=Callable[..., Any])


def lists_settings(function: Function) -> Function:
    """Have `help` and a notebook's hints show the keywords that `**settings` takes."""
    signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    own = [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    shared = [inspect.Parameter(name, keyword, default=option.default) for name, option in DECLARED.items()]
    vars(function)["__signature__"] = signature.replace(parameters=own + shared)
    return function


def expect(kind: type | UnionType, words: str, **values: object) -> None:
    """Refuse an argument of the wrong type, which would otherwise match nothing or fail far from here."""
    for name, value in values.items():
        if not isinstance(value, kind):
            raise InputError(
                f"`{name}` must be {words}, not {type(value).__name__}.", "See the function's help."
            )


def words(given: object, name: str) -> list[str]:
    """Return one string or path, or several, as a list of strings."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for item in items:
        expect(str | os.PathLike, "a string or a list of strings", **{name: item})
    return [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]


def names(given: str | Sequence[str], name: str) -> tuple[str, ...]:
    return package_names(words(given, name))


def _resolved(values: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with their files of code read, and with the names of packages as Julia has them."""
    for name in values.keys() & {"code", "workload"}:
        values[name], values[f"{name}_file"] = julia_code(values[name])
    return values | {name: package_names(values[name]) for name in values.keys() & {"preload", "mine"}}


def request_for(packages: Iterable[PathLike | Sequence[str]], settings: Settings) -> Request:
    values = _resolved(checked(settings))
    given = [word for item in packages for word in words(item, "packages")]
    if values.get("repl"):
        values["preload"] = tuple(dict.fromkeys([*REPL, *values.get("preload", ())]))
    if script := script_in(given):
        return ScriptRequest(script=script, arguments=tuple(given[1:]), words=(script,), **values)
    if values.get("all_deps") and "project" not in values and project_file(Path()):
        values["project"] = "."
    named = wanted(given, values.get("code"), values.get("project"))
    return for_packages(
        packages=named.names,
        folders=named.folders,
        versions=named.versions,
        words=tuple(given) or named.names,
        **values,
    )


def example_request(packages: Iterable[PathLike | Sequence[str]], settings: Settings) -> Request:
    """Make the request for `fix --precompile`.

    A script is here only the workload of the packages that it loads, in its own project, so that those can be
    audited.
    """
    audit = {name: value for name, value in settings.items() if name in AUDIT_OPTIONS}
    request = request_for(packages, {name: value for name, value in settings.items() if name not in audit})
    if isinstance(request, ScriptRequest):
        project = project_of(request.script) if request.project is None else request.project
        request = replace(request, project=project).as_workload()
    return for_packages(**vars(request) | checked(audit))


def live_request(code: str | None, settings: Settings) -> Request:
    return LiveRequest(code=code, **_resolved(checked(settings, live=True)))
