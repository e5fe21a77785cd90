"""The settings that `analyze`, `fix` and `heal` share, and the request that they make."""

import os
from collections.abc import Iterable, Sequence
from numbers import Real
from types import UnionType
from typing import TypedDict

from snoopcollapse.errors import InputError
from snoopcollapse.recording.projects import wanted
from snoopcollapse.recording.request import DEFAULT_SITE_SECONDS, Engine, Request, julia_code, package_names

PathLike = str | os.PathLike[str]


class Settings(TypedDict, total=False):
    code: PathLike | None
    preload: str | Sequence[str]
    workload: PathLike | None
    project: PathLike | None
    julia: PathLike | None
    engine: Engine
    timeout: float | None
    sites: float
    log: bool
    mine: str | Sequence[str]
    test_env: bool
    julia_flags: str | Sequence[str]


def expect(kind: type | UnionType, words: str, **values: object) -> None:
    """Refuse an argument of the wrong type, which would otherwise match nothing or fail far from here."""
    for name, value in values.items():
        if not isinstance(value, kind):
            raise InputError(
                f"`{name}` must be {words}, not {type(value).__name__}.", "See the function's help."
            )


def words(given: object, name: str) -> list[str]:
    """One string or path, or several."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for item in items:
        expect(str | os.PathLike, "a string or a list of strings", **{name: item})
    return [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]


def names(given: str | Sequence[str], name: str) -> tuple[str, ...]:
    return package_names(words(given, name))


def request_for(packages: Iterable[str | Sequence[str]], settings: Settings) -> Request:
    if unknown := sorted(settings.keys() - Settings.__optional_keys__):
        raise InputError(f"There is no setting `{unknown[0]}`.", "The settings are those of `analyze`.")

    def text(name: str, value: PathLike | None) -> str | None:
        expect(str | os.PathLike | None, "a string or a path", **{name: value})
        return None if value is None else os.fspath(value)

    timeout, sites = settings.get("timeout"), settings.get("sites", DEFAULT_SITE_SECONDS)
    expect(Real, "a number of seconds", timeout=1 if timeout is None else timeout, sites=sites)
    code, code_file = julia_code(text("code", settings.get("code")))
    workload, workload_file = julia_code(text("workload", settings.get("workload")))
    project = text("project", settings.get("project"))
    named = wanted([word for given in packages for word in words(given, "packages")], code, project)
    return Request(
        packages=named.names,
        folders=named.folders,
        versions=named.versions,
        test_env=settings.get("test_env", False),
        julia_flags=tuple(words(settings.get("julia_flags", ()), "julia_flags")),
        code=code,
        code_file=code_file,
        preload=names(settings.get("preload", ()), "preload"),
        workload=workload,
        workload_file=workload_file,
        project=project,
        julia=text("julia", settings.get("julia")),
        engine=settings.get("engine", "process"),
        timeout=timeout,
        site_seconds=sites,
        log=settings.get("log", False),
        mine=names(settings.get("mine", ()), "mine"),
    )
